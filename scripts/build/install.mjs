import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

/** Installs the dependencies into a fresh clone, including the one that npm makes for `install --global GIT_URL`. */
export function installIfMissing(root) {
  const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  if (Object.keys(devDependencies).every((name) => existsSync(join(root, 'node_modules', name)))) return;
  // The npm that started this script passes its settings down, and they may say "global" or "omit dev".
  const here = '--prefix=. --global=false --location=project --dry-run=false --include=dev --include=optional';
  execSync(`npm install --no-save --no-audit --no-fund ${here}`, { cwd: root, stdio: ['ignore', 2, 2] });
}

/**
 * While it prepares `install --global GIT_URL`, npm links the global package to its temporary clone, then unpacks
 * through that link and deletes the clone. With a folder in the link's place, the installed files stay.
 */
export function unlinkTemporaryClone(root) {
  const prefix = process.env.npm_config_global_prefix;
  if (!prefix || !basename(root).startsWith('git-clone')) return;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'quintet');
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync(root)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}
