import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const otherNames: Record<string, string[]> = {
  chromium: ['chromium-browser', 'google-chrome', 'google-chrome-stable', 'Google Chrome', 'chrome'],
};

/** The full path of a program on the PATH, or undefined. Debian installs servers in /usr/sbin. */
export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return [name, ...(otherNames[name] ?? [])]
    .flatMap((file) => folders.flatMap((folder) => endings.map((ending) => join(folder, file + ending))))
    .find((path) => existsSync(path));
}

/** Writes `{ 'relative/path': text }` under a folder. Anything but a string or a Buffer is written as JSON. */
export function writeFiles(dir: string, files: Record<string, unknown>): void {
  for (const [path, content] of Object.entries(files)) {
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), isText ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
}

/**
 * An environment built from nothing, with `home` as its HOME. Its PATH starts with `home/bin`, which holds `quintet`
 * and a `claude` that only fails, so that nothing can start a Claude Code installed on the machine.
 */
export function environmentFor(home: string, quintetBin: string): Record<string, string> {
  const bin = join(home, 'bin');
  const tmp = join(home, 'tmp');
  for (const folder of [bin, tmp]) mkdirSync(folder, { recursive: true });
  const program = (name: string, posix: string, windows: string): void => {
    writeFileSync(join(bin, name), `#!/bin/sh\n${posix}\n`, { mode: 0o755 });
    if (process.platform === 'win32') writeFileSync(join(bin, `${name}.cmd`), `@${windows}\r\n`);
  };
  const quintet = `"${process.execPath}" "${quintetBin}"`;
  program('quintet', `exec ${quintet} "$@"`, `${quintet} %*`);
  program('claude', 'echo "claude: not found" >&2; exit 127', 'exit /b 127');
  // Nor may anything ask the machine's own power manager to stay awake.
  for (const name of ['systemd-inhibit', 'caffeinate']) program(name, 'exit 127', 'exit /b 127');
  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[maintenance]\nauto = false\n' });
  const { SystemRoot, ComSpec = '', PATHEXT = '' } = process.env;
  const system = SystemRoot ? [join(SystemRoot, 'System32')] : ['/usr/bin', '/bin'];
  const tools = [process.execPath, findProgram('git') ?? []].flat().map((path) => dirname(path));
  return {
    PATH: [bin, ...tools, ...system].join(delimiter),
    HOME: home,
    TMPDIR: tmp,
    GIT_CONFIG_NOSYSTEM: '1',
    ...(SystemRoot ? { SystemRoot, ComSpec, PATHEXT, USERPROFILE: home, TEMP: tmp, TMP: tmp } : {}),
  };
}

/** How long a wait lasts before it is taken for a hang. In CI, several teams share a machine of unknown speed. */
export const PATIENCE_MS = process.env.CI ? 240_000 : 90_000;

/** Polls until `condition` returns something truthy, and returns that. `what` names the wait if it times out. */
export async function until<Value>(
  condition: () => Value | Promise<Value>,
  what: string | (() => string) = String(condition),
  timeout = PATIENCE_MS,
): Promise<NonNullable<Value>> {
  const deadline = Date.now() + timeout;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 250)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${typeof what === 'function' ? what() : what}`);
    await sleep(pause);
  }
}
