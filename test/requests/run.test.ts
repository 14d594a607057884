import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { command, playedRepo } from '../support/players.ts';
import { quintetBin, scratchDir, writeFiles } from '../support/repo.ts';
import { createStory } from '../support/story.ts';
import { tmuxFor } from '../support/terminal.ts';

const ASKS = { PLAYER_REQUEST: 'ask' };

test('with no terminal, a question stops run; the answer takes the request, its words and its files on', async () => {
  const { repo, turns } = await playedRepo();
  const desk = scratchDir();
  writeFiles(desk, { 'mock up.png': 'a picture' });
  repo.write({ 'notes/names.csv': 'Ada' });
  const words = 'Greet those in notes/names.csv, and say so in README.md';
  const first = await repo.run(['run', words, '--attach', join(desk, 'mock up.png'), '--json'], { env: ASKS });
  expect([first.exitCode, first.stderr]).toEqual([1, expect.stringMatching(/quintet answer q1[\s\S]*`quintet run`/)]);
  expect(JSON.parse(first.stdout)).toMatchObject({ ok: false, requests: [{ status: 'asked', question: 'q1' }] });

  rmSync(join(desk, 'mock up.png'));
  await repo.quintet('answer', 'q1', 'French, please');
  const second = await repo.run(['run', '--json'], { env: ASKS });
  expect([second.exitCode, JSON.parse(second.stdout)]).toMatchObject([
    0,
    { ok: true, requests: [{ status: 'filed', stories: ['001'] }], stories: [{ id: '001', stage: 'pr-open' }] },
  ]);
  expect(await repo.quintet('story', 'show', '001')).toMatch(/You: French, please[\s\S]*mock_up.png/);
  const briefed = turns().slice(1, -1);
  expect(briefed.map(({ duty }) => duty)).toEqual(['request', 'plan', 'review-plan', 'build', 'review-code', 'test']);
  for (const { brief } of briefed) {
    expect(brief).toContain(`asks: ${words}\n\nThe Manager: In which language?\n\nThe person: French, please`);
    const files = [...brief.matchAll(/^- (\S*\.git.quintet.attachments.*)$/gm)].map(([, path]) =>
      readFileSync(path, 'utf8'),
    );
    expect(files).toEqual(['a picture', 'Ada']);
  }
});

needs('tmux')('at a terminal, run asks there and goes on; Ctrl-D leaves the question for later', async () => {
  const { repo } = await playedRepo();
  const tmux = tmuxFor(repo, ASKS);
  const left = tmux.open([process.execPath, quintetBin, 'run', 'Add', 'a', '--json', 'greeting'], repo.root);
  await left.shows(/In which language\?\s+1\. English\s+2\. French[\s\S]*>/);
  left.press('C-d');
  await left.shows(/quintet answer q1[\s\S]*status 1/);
  const terminal = tmux.open([process.execPath, quintetBin, 'run'], repo.root);
  await terminal.shows(/2\. French[\s\S]*>/);
  terminal.press('2', 'Enter');
  await terminal.shows(/quintet merge 001[\s\S]*status 0/);
  expect(repo.lines('story-created')[0].payload.words.map(({ text }) => text)).toEqual([
    'Add a --json greeting',
    'In which language?',
    'French',
  ]);
});

test('a question in prose keeps the request open, an answer ends it, and silence gives it back', async () => {
  const { repo } = await playedRepo({ config: { budgets: { unansweredTurns: 1 } } });
  repo.write({ 'shot.png': 'A picture' });
  const run = async (says, ...words) => {
    const env = { PLAYER_REQUEST: 'say', PLAYER_SAYS: says };
    const { exitCode, stdout } = await repo.run(['run', '--json', ...words], { env });
    return { exitCode, ...JSON.parse(stdout).requests[0] };
  };
  expect(await run('', 'What is shot.png?')).toMatchObject({ exitCode: 1, status: 'failed' });
  expect(await repo.quintet('status')).toMatch(/could not get through your request: What is shot/);
  expect(await run('Which do you mean?\n\n- this\n- that')).toMatchObject({ exitCode: 1, status: 'asked' });
  await repo.quintet('answer', 'q1', 'This');
  const reply = 'Why? It is a sample. Shall I say more?';
  // As on another machine, the picture is not there.
  rmSync(repo.path('.git/quintet/attachments'), { recursive: true });
  expect(await run(reply)).toMatchObject({
    exitCode: 0,
    reply: expect.stringMatching(/^Why.*more\?\s+I work on .* without what you attached.*shot\.png$/s),
  });
  expect(await repo.run(['run'])).toMatchObject({ exitCode: 2, stderr: expect.stringMatching('Say what you want') });
});

test('loop starts a Manager for a question, and exits 1 where only the person can answer it', async () => {
  const { repo } = await playedRepo();
  const env = { PLAYER_BUILD: 'ask' };
  await createStory(repo, { lane: 'tiny' });
  const answered = await repo.run(['loop', '--json'], { env });
  expect([answered.exitCode, JSON.parse(answered.stdout).stories]).toMatchObject([0, [{ stage: 'pr-open' }]]);

  repo.configure({ roles: { 'senior-developer': { command }, 'pair-programmer': { command }, tester: { command } } });
  await createStory(repo, { lane: 'tiny' });
  const { exitCode, stdout } = await repo.run(['loop'], { env });
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/quintet answer q2[\s\S]*stuck/)]);
});
