import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';

/** Zod's index reaches some fifty translations, which every command would otherwise load. */
const englishOnly = {
  name: 'english-only',
  setup(bundler) {
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

/** esbuild splits only ES modules, and Node caches the compiled code only of scripts. */
async function toScript(chunk, wrapsCommonJs) {
  const { code } = await transform(chunk.text, {
    format: 'cjs',
    target: 'node20',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__fileUrl' },
    minifyWhitespace: true,
    minifySyntax: true,
    logLevel: 'error',
  });
  // A lazily imported CommonJS library gets only a default export from esbuild; its names must be reachable too.
  const after = wrapsCommonJs ? 'module.exports = module.exports.default;' : '';
  const before = code.includes('__fileUrl')
    ? "var __fileUrl = require('node:url').pathToFileURL(__filename).href;"
    : '';
  return `(function (module, require, __filename, __dirname) {${before}${code}${after}})\n`;
}

/**
 * Bundles each of `entries` ({ name: source }) as dist/<name>.cjs. Whatever the source reaches by `await import()`
 * becomes a chunk of its own, which a command that does not use it never reads.
 * Returns the build's id, its files with the entries last, and the source files that went in.
 */
export async function bundlePrograms(root, entries) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: entries,
    outdir: 'dist',
    entryNames: '[name]-[hash]',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    loader: { '.md': 'text' },
    legalComments: 'none',
    // proper-lockfile calls nothing that graceful-fs retries, and loading that would slow every command that writes.
    alias: { 'graceful-fs': 'node:fs' },
    plugins: [englishOnly],
    metafile: true,
    write: false,
  });
  const sourceOf = (name) => metafile.outputs[`dist/${name}`].entryPoint;
  const chunks = await Promise.all(
    outputFiles.map(async (chunk) => {
      const name = basename(chunk.path);
      return [name, await toScript(chunk, metafile.inputs[sourceOf(name)]?.format === 'cjs')];
    }),
  );
  const loader = readFileSync(join(root, 'scripts/build/loader.cjs'), 'utf8');
  const hash = createHash('sha256').update(loader);
  for (const [name, code] of chunks) hash.update(name).update(code);
  const id = hash.digest('hex').slice(0, 12);
  const starters = Object.entries(entries).map(([name, source]) => {
    const [chunk] = chunks.find(([file]) => sourceOf(file) === source);
    const job = name === 'cli' ? "/^[a-z-]{1,20}$/.exec(process.argv[2]) ?? 'other'" : `'${name}'`;
    return [`${name}.cjs`, `${loader}\nmodule.exports = module.exports('${id}', '${chunk}', ${job});\n`];
  });
  return { id, files: Object.fromEntries([...chunks, ...starters]), inputs: Object.keys(metafile.inputs) };
}
