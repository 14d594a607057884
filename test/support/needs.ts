import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'vitest';

const otherNames = { chromium: ['chromium-browser', 'google-chrome', 'google-chrome-stable'] };

/** The full path of a program on the PATH, or undefined. Debian installs servers in /usr/sbin. */
export function findProgram(name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return [name, ...(otherNames[name] ?? [])]
    .flatMap((file) => folders.flatMap((folder) => endings.map((ending) => join(folder, file + ending))))
    .find((path) => existsSync(path));
}

/** Programs that have no build for this platform, so that CI cannot have them either. */
const unavailable = process.platform === 'win32' ? ['tmux'] : [];

/**
 * Declares a test that needs programs: `needs('tmux')('opens four terminals', async () => {})`.
 * Without one of them the test is skipped under its name, except in CI, where it fails.
 */
export function needs(...programs) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0) return test;
  const reason = `needs ${missing.join(' and ')}`;
  if (process.env.CI && !missing.some((name) => unavailable.includes(name))) {
    return (name, ..._) =>
      test(name, () => {
        throw new Error(`This test ${reason}, which CI must install.`);
      });
  }
  return (name, ...rest) => test.skip(`${name} (${reason})`, ...rest);
}
