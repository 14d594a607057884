import { defineConfig } from 'vitest/config';
import { PATIENCE_MS } from './scripts/support/machine.ts';

/** The files that do more when `soaking`. A name after `npm run soak --` picks among them. */
const SOAKS = ['faults/*.test.ts', 'agents/real.test.ts', 'claude/outages.test.ts'];

export default defineConfig(({ mode }) => ({
  define: { BUILD_ID: JSON.stringify('test') },
  test: {
    include: mode === 'soak' ? SOAKS : ['**/*.test.ts'],
    dir: 'test',
    tags: [{ name: 'slow' }],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 3 * PATIENCE_MS,
    hookTimeout: 2 * PATIENCE_MS,
    expect: { poll: { timeout: PATIENCE_MS } },
    // Tests mostly wait for processes, so there are more workers than cores. Each worker loads the source only once.
    maxWorkers: 6,
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
  },
}));
