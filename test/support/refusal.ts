import { expect } from 'vitest';

export const BAD_INPUT = 2;
export const REFUSED = 3;

/** Runs a command that must fail with this exit code, explain itself on stderr alone, and store nothing. */
export async function expectRefusal(repo, exitCode, message, command) {
  const before = repo.busText();
  const result = await command();
  expect({ exitCode: result.exitCode, stdout: result.stdout, stderr: result.stderr }).toEqual({
    exitCode,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(result.stderr).not.toMatch(/^\s+at .*:\d+:\d+/m);
  expect(repo.busText()).toBe(before);
}
