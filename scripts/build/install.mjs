import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Installs the dependencies into a fresh clone, including the one that npm makes for `install --global GIT_URL`. */
export function installIfMissing(root) {
  const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  if (Object.keys(devDependencies).every((name) => existsSync(join(root, 'node_modules', name)))) return;
  // The npm that started this script passes its settings down, and they may say "global" or "omit dev".
  const here = '--prefix=. --global=false --location=project --dry-run=false --include=dev --include=optional';
  execSync(`npm install --no-save --no-audit --no-fund ${here}`, { cwd: root, stdio: ['ignore', 2, 2] });
}
