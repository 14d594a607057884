import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { environmentFor } from '../../scripts/support/machine.ts';

export { until, writeFiles } from '../../scripts/support/machine.ts';

export const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
export const quintetBin = join(packageRoot, 'bin', 'quintet.cjs');

/** A new empty folder, removed when the test ends. Clean-ups run in reverse, so later processes stop first. */
export function scratchDir() {
  const dir = realpathSync.native(mkdtempSync(join(tmpdir(), 'quintet-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 10 }));
  return dir;
}

/** An environment built from nothing, with `home` as its HOME and this build's `quintet` on its PATH. */
export const bareEnv = (home) => environmentFor(home, quintetBin);
