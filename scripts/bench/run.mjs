// Builds Quintet, then compiles and runs the benchmarks, which are TypeScript.
import { fileURLToPath } from 'node:url';
import { buildId } from '../build.mjs';

const { build } = await import('esbuild');
await build({
  absWorkingDir: fileURLToPath(new URL('../..', import.meta.url)),
  entryPoints: ['scripts/bench/main.ts'],
  outfile: '.bench/main.mjs',
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  loader: { '.md': 'text' },
  define: { BUILD_ID: JSON.stringify(buildId) },
});
await import('../../.bench/main.mjs');
