import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readIfPresent } from './files/present.ts';
import type { Project } from './project.ts';

export const packageRoot = fileURLToPath(new URL('..', import.meta.url));
export const quintetBin = join(packageRoot, 'bin', 'quintet.cjs');

export function shellQuoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A folder in which `quintet` is this very copy, for a role's PATH: it may have been started by npx, or from a clone. */
export function ownBinFolder(project: Project): string {
  const path = project.runPath('bin', 'quintet');
  const script = `#!/bin/sh\nexec ${shellQuoted(process.execPath)} ${shellQuoted(quintetBin)} "$@"\n`;
  if (readIfPresent(path) !== script) {
    if (process.platform === 'win32') writeFileSync(`${path}.cmd`, `@"${process.execPath}" "${quintetBin}" %*\r\n`);
    writeFileSync(path, script, { mode: 0o755 });
  }
  return dirname(path);
}
