import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { findProgram } from './needs.ts';

export const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
export const quintetBin = join(packageRoot, 'bin', 'quintet.cjs');

/** A new empty folder, removed when the test ends. Clean-ups run in reverse, so later processes stop first. */
export function scratchDir() {
  const dir = realpathSync.native(mkdtempSync(join(tmpdir(), 'quintet-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 10 }));
  return dir;
}

/** Writes `{ 'relative/path': text }` under a folder. Anything but a string or a Buffer is written as JSON. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), isText ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
}

/**
 * An environment built from nothing, with `home` as its HOME. Its PATH starts with `home/bin`, which holds `quintet`
 * and a `claude` that only fails, so that no test can start a Claude Code installed on the machine.
 */
export function bareEnv(home) {
  const bin = join(home, 'bin');
  mkdirSync(bin, { recursive: true });
  mkdirSync(join(home, 'tmp'), { recursive: true });
  const program = (name, posix, windows) => {
    writeFileSync(join(bin, name), `#!/bin/sh\n${posix}\n`, { mode: 0o755 });
    if (process.platform === 'win32') writeFileSync(join(bin, `${name}.cmd`), `@${windows}\r\n`);
  };
  const quintet = `"${process.execPath}" "${quintetBin}"`;
  program('quintet', `exec ${quintet} "$@"`, `${quintet} %*`);
  program('claude', 'echo "claude: not found" >&2; exit 127', 'exit /b 127');
  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[maintenance]\nauto = false\n' });
  const { SystemRoot, ComSpec, PATHEXT } = process.env;
  const system = SystemRoot ? [join(SystemRoot, 'System32')] : ['/usr/bin', '/bin'];
  const tmp = join(home, 'tmp');
  return {
    PATH: [bin, dirname(process.execPath), dirname(findProgram('git')), ...system].join(delimiter),
    HOME: home,
    TMPDIR: tmp,
    GIT_CONFIG_NOSYSTEM: '1',
    ...(SystemRoot && { SystemRoot, ComSpec, PATHEXT, USERPROFILE: home, TEMP: tmp, TMP: tmp }),
  };
}

/** Polls until `condition` returns something truthy, and returns that. `what` (text or a function) names a timeout. */
export async function until(condition, what = String(condition), timeout = 60_000) {
  const deadline = Date.now() + timeout;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 250)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${typeof what === 'function' ? what() : what}`);
    await sleep(pause);
  }
}
