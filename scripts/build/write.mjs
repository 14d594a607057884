import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function removeAllBut(folder, keep) {
  for (const name of readdirSync(folder)) {
    if (!keep.includes(name) && !name.endsWith('.tmp')) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

/**
 * Makes dist/ hold `files` ({ name: text }), written in order and each at one stroke. Builds of one source agree on
 * every byte, so any number may run at once, and a command can start as soon as its entry, which comes last, is there.
 */
export function writeDist(root, buildId, files) {
  const dist = join(root, 'dist');
  mkdirSync(join(dist, 'cache'), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    const path = join(dist, name);
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    writeFileSync(`${path}.${process.pid}.tmp`, text);
    renameSync(`${path}.${process.pid}.tmp`, path);
  }
  removeAllBut(dist, ['cache', ...Object.keys(files)]);
  removeAllBut(join(dist, 'cache'), [buildId]);
}
