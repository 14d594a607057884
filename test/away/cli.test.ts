import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning, playedRepo } from '../support/players.ts';
import { jsonLines, teamRepo, until } from '../support/repo.ts';
import { claim, createStory, DEVELOPER, storyAt } from '../support/story.ts';

const COMMAS = { text: 'Which separator?', recommended: 'Commas', reversible: true };

test('afk states its terms, a question is decided with no Manager, and back shows it to be overturned', async () => {
  const repo = await teamRepo({ config: { afk: { grace: '0' } } });
  await createStory(repo);
  await createStory(repo, { depends_on: ['001'] });
  const terms = await repo.quintet('afk', '8h', '--ceiling', '$20');
  for (const part of ['1 of 2 stories would wait for your merge', 'once $20 is spent', 'No team is running'])
    expect(terms).toContain(part);
  if (process.platform !== 'win32') expect(terms).toContain('cannot keep this machine awake');
  await claim(repo, DEVELOPER, 'plan');
  await repo.send(DEVELOPER, 'question', COMMAS);
  await repo.quintet('clerk', '--once');
  expect(await repo.status()).toMatchObject({ questions: [], decided: [{ id: 'q1' }], afk: { ceiling: 20 } });
  expect((await claim(repo, DEVELOPER, 'plan')).brief).toMatch(/Commas.*not their word/);
  expect(
    repo
      .lines()
      .filter(({ from }) => from === 'human')
      .map(({ type }) => type),
  ).toEqual(['afk-started']);

  expect(await repo.quintet('back')).toMatch(/Decided for you\n {2}q1 001 Which separator\?\n +Took: Commas/);
  expect(await repo.quintet('back')).toMatch(/not marked as away.*quintet ratify q1/s);
  await repo.quintet('overturn', 'q1', 'Use', 'tabs');
  const { brief } = await claim(repo, DEVELOPER, 'plan');
  expect(brief).toContain('Answer: Use tabs');
  expect(brief).not.toContain('not their word');
});

test('after the deadline `next` starts nothing, though no clerk has run', async () => {
  const repo = await teamRepo();
  await createStory(repo);
  await repo.quintet('afk', '1ms');
  expect(await repo.next(DEVELOPER)).toBeNull();
  expect(await repo.quintet('why', '1')).toMatch('quintet back');
  expect(await repo.json('back')).toMatchObject({ stopped: { by: 'deadline' }, unfinished: [{ id: '001' }] });
  await claim(repo, DEVELOPER, 'plan');
});

test('a wrong call, or one from a role or a tool shell, stores nothing', async () => {
  const repo = await teamRepo();
  const exitOf = async (args, env) => (await repo.run(args, { env })).exitCode;
  for (const args of [['afk', '8'], ['afk', '--ceiling', '0'], ['ratify'], ['overturn', 'q1', 'Tabs']])
    expect(await exitOf(args)).toBe(2);
  expect(await exitOf(['afk'], { QUINTET_AGENT: 'manager-a' })).toBe(3);
  expect(await exitOf(['back'], { CLAUDECODE: '1' })).toBe(3);
  expect(repo.lines()).toEqual([]);
});

test('the Manager is pointed to an open backlog once the workers run dry, and only once', async () => {
  const { repo } = await playedRepo();
  await createStory(repo, { lane: 'tiny' });
  await createStory(repo, { backlog: true });
  await repo.quintet('afk', '--backlog');
  await repo.quintet('clerk', '--once');
  expect(repo.lines('backlog-offered')).toEqual([]);
  await repo.quintet('loop');
  await repo.quintet('clerk', '--once');
  expect(repo.lines('backlog-offered')).toHaveLength(1);
  expect((await repo.next('manager')).brief).toMatch(/send story-released.*In the backlog: 002/s);
});

test('a loop beside a running clerk waits out the grace of a question, and then ends', async () => {
  const { repo } = await playedRepo({ config: { afk: { grace: '1s' } } });
  await createStory(repo, { lane: 'tiny' });
  repo.start(['clerk']);
  await repo.untilLine('clerk-started');
  await repo.quintet('afk');
  await repo.send(DEVELOPER, 'question', COMMAS, { story: '001' });
  expect(await repo.quintet('loop')).toMatch('quintet merge 001');
});

test.skipIf(process.platform === 'win32')('the clerk keeps the machine awake until the person is back', async () => {
  const repo = await teamRepo();
  const held = join(repo.env.HOME, 'held');
  const script = `#!/bin/sh\nfor seconds; do :; done\necho "[$$,$seconds]" > "${held}"\nexec sleep "$seconds"\n`;
  for (const name of ['systemd-inhibit', 'caffeinate']) writeFileSync(join(repo.env.HOME, 'bin', name), script);
  expect(await repo.quintet('afk', '2h')).toMatch('keeps this machine awake');
  repo.start(['clerk']);
  const [pid, seconds] = await until(() => jsonLines(readFileSync(held, 'utf8')).find((each) => each[1] > 0));
  expect(seconds / 3600).toBeCloseTo(2, 1);
  expect(await isRunning(pid)).toBe(true);
  await repo.quintet('back');
  await until(async () => !(await isRunning(pid)));
});

test('the notify command gets each escalation as JSON until it has taken it, and then no more', async () => {
  const repo = await teamRepo();
  const told = join(repo.env.HOME, 'told');
  await storyAt(repo, 'pr-open', { title: 'Say "$(hello)"' });
  await repo.send('manager', 'question', { ...COMMAS, reversible: false });
  await repo.quintet('afk', '1ms');
  repo.configure({ notify: 'exit 7' });
  expect(await repo.run(['clerk', '--once'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/notify command failed.*exit 7/),
  });
  repo.configure({ notify: [process.execPath, '-e', 'fs.appendFileSync(process.argv[1], fs.readFileSync(0))', told] });
  for (const _ of [1, 2]) await repo.quintet('clerk', '--once');
  expect(jsonLines(readFileSync(told, 'utf8'))).toMatchObject([
    { kind: 'question', id: 'q1', recommended: 'Commas', away: true },
    { kind: 'merge', story: '001', title: 'Say "$(hello)"', next: 'quintet merge 001' },
    { kind: 'digest', text: expect.stringMatching(/Ready to merge\n {2}001/) },
  ]);
  expect((await repo.status()).needsYou.map(({ kind }) => kind)).toEqual(['question', 'merge']);
});
