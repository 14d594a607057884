import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { playedRepo } from '../support/players.ts';
import { quintetBin } from '../support/repo.ts';
import { tmuxFor } from '../support/terminal.ts';

/** A team whose base has not been tried. */
async function untriedRepo(config) {
  const { repo } = await playedRepo({ config });
  rmSync(repo.path('.git/quintet/base-tried'));
  return repo;
}

const RED = `node -e "console.log('no database'); process.exit(1)"`;

test('init --check says what fails on the base and why, and remembers a green run', async () => {
  const repo = await untriedRepo({ setup: [RED] });
  const tried = () => repo.run(['init', '--check']);
  expect(await tried()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/set-up command .* failed .*no database/),
  });
  repo.configure({ setup: [], checks: [RED] });
  expect(await tried()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/fails on main[\s\S]*\nno database/),
  });
  repo.configure({ setup: ['git --version'], checks: ['git status'] });
  const green = /running git --version\n +running git status\nThe set-up and the checks pass on main/;
  expect(await tried()).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(green) });
  expect(await tried()).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining('running') });
});

test('run tries the base before its first story, and only then', async () => {
  const repo = await untriedRepo({});
  const { exitCode, stderr, stdout } = await repo.run(['run', 'Add a greeting', '--json']);
  expect([exitCode, JSON.parse(stdout).ok]).toEqual([0, true]);
  expect(stderr).toMatch(/^Trying the set-up and the checks on main.*\n.*running.*\nThe set-up and the checks pass/);
  expect((await repo.run(['run'])).stderr).not.toContain('Trying');
});

needs('tmux')('at a terminal, a red base stops run before any turn unless the person goes on', async () => {
  const repo = await untriedRepo({ checks: [RED] });
  const tmux = tmuxFor(repo);
  const answer = async (key) => {
    const terminal = tmux.open([process.execPath, quintetBin, 'run', 'Add a greeting'], repo.root);
    await terminal.shows(/no database[\s\S]*all the same\?/);
    terminal.press(key, 'Enter');
    return terminal;
  };
  await (await answer('n')).shows(/no token was spent[\s\S]*status 3/);
  expect(repo.lines('request')).toEqual([]);
  await answer('y');
  await repo.untilLine('story-created');
});
