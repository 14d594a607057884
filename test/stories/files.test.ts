import { rmSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REFUSED } from '../support/refusal.ts';
import { gitRepo, teamRepo, until } from '../support/repo.ts';
import { createStory, storyAt } from '../support/story.ts';

const FILE = 'implementations/stories/001-add-a-greeting.md';
const edit = (repo, from, to) => repo.write({ [FILE]: repo.read(FILE).replace(from, to) });

test('a hand edit revises the story; one that cannot be used is kept, and reported until it is mended', async () => {
  const repo = await teamRepo();
  await storyAt(repo, 'pr-open');
  const links = [...repo.read(FILE).matchAll(/\[\[(.*?)\]\]/g)].map(([, link]) => `implementations/${link}.md`);
  expect(links.filter((link) => repo.has(link))).toHaveLength(3);
  expect(await repo.quintet('story', 'show', '1')).toMatch(
    /stage: pr-open.*Evidence: Saw: A greeting.*Write the file/s,
  );

  edit(repo, '1. A greeting file exists', '- It greets in French');
  await repo.quintet('clerk', '--once');
  expect(repo.lines('story-revised')).toMatchObject([
    { from: 'human', payload: { acceptance: ['It greets in French'] } },
  ]);
  expect(repo.read(FILE)).toMatch(/stage: planning.*- It greets in French/s);

  const good = repo.read(FILE);
  edit(repo, 'lane: full', 'lane: [oops');
  const broken = repo.read(FILE);
  await repo.send('manager', 'story-revised', { body: 'Greet everyone.' }, { story: '001' });
  await repo.quintet('clerk', '--once');
  expect(repo.read(FILE)).toBe(broken);
  expect((await repo.status()).needsYou).toMatchObject([{ text: expect.stringMatching(/001-add.*not valid YAML/) }]);

  repo.start(['clerk']);
  repo.write({ [FILE]: good.replace('# Add a greeting', '# Say hello') });
  await until(() => /# Say hello\n\nGreet everyone./.test(repo.read(FILE)));
  expect((await repo.status()).needsYou).toEqual([]);
  edit(repo, 'priority: 0', 'priority: 3');
  await repo.untilLine('story-revised', ({ payload }) => payload.priority === 3);
  rmSync(repo.path(FILE));
  await until(() => repo.has(FILE));
  expect(repo.lines('story-revised')).toHaveLength(4);
});

test('a new clerk finds what changed while none ran: an edit of the same size and date, and a deleted plan', async () => {
  const repo = await teamRepo();
  await storyAt(repo, 'pr-open');
  const plan = FILE.replace('stories', 'plans');
  rmSync(repo.path(plan));
  await repo.quintet('clerk', '--once');
  expect(repo.read(plan)).toMatch('Write the file');

  const { atime, mtime } = statSync(repo.path(FILE));
  edit(repo, 'A greeting file exists', 'A farewell file exists');
  utimesSync(repo.path(FILE), atime, mtime);
  expect(await repo.run(['merge', '1'])).toMatchObject({ exitCode: REFUSED });
  expect(repo.lines('story-revised')).toMatchObject([{ payload: { acceptance: ['A farewell file exists'] } }]);
});

test('the backlog is listed by priority, and nothing in it starts before its release', async () => {
  const repo = await teamRepo();
  for (const priority of [1, 5]) await createStory(repo, { backlog: true, priority });
  expect((await repo.json('story', 'list', 'backlog')).map(({ id }) => id)).toEqual(['002', '001']);
  expect(await repo.next('senior-developer')).toBeNull();
  await repo.quintet('story', 'release', '1', '2');
  expect((await repo.next('senior-developer')).story).toBe('002');
});

test('init in claude-wow’s repository changes no byte, and offers what is still open', async () => {
  const story = (status, title) =>
    `<!-- status: ${status} -->\n<!-- team: a -->\n\n# ${title}\n\n## Context\n\nWhy.\n\n## Acceptance criteria\n\n- It works\n\n## Non-goals\n\n- More\n`;
  const files = {
    'implementations/stories/011-old.md': story('done', 'Old'),
    'implementations/stories/012-open.md': story('in-progress', 'Open'),
    'implementations/plans/012-open.md': 'The plan.\n',
    'implementations/backlog/001-idea.md':
      '<!-- status: accepted -->\n<!-- size: small -->\n\n# Idea\n\n## What\n\nA thing.\n',
    'implementations/backlog/002-gone.md': story('dismissed', 'Gone'),
    'implementations/learnings/tester.md': '- Seed the database first.\n',
  };
  const oldLine =
    '{"ts":"2026-05-01T10:00:00Z","from":"manager-20260501T100000-a1b2c3","to":"senior-developer-*","type":"story-created","payload":"an old line"}\n';
  const repo = gitRepo({ files });
  repo.write({ 'implementations/.message-bus.jsonl': oldLine });
  repo.git('branch', 'feat/012-open');
  expect(await repo.quintet('init')).toMatch('1 open story, 1 backlog item, the learnings of 1 role');
  expect(repo.git('status', '--short', '--untracked-files=all')).toBe('?? implementations/quintet.json');
  expect(repo.has('implementations/Quintet.md')).toBe(true);
  expect(await repo.quintet('log')).toMatch('an old line');
  expect(await repo.next('senior-developer')).toBeNull();
  expect(await repo.quintet('import', '--dry-run')).toMatch(/Would file .*012-open.md/);
  expect(repo.busText()).toBe(oldLine);

  await repo.quintet('import');
  expect(await repo.quintet('import')).toBe('Nothing is left to import.');
  expect(await repo.json('story', 'list')).toMatchObject([
    { id: '013', title: 'Open', stage: 'backlog' },
    { id: '014', title: 'Idea', points: 2 },
  ]);
  expect(await repo.json('story', 'show', '13')).toMatchObject({
    acceptance: ['It works'],
    body: expect.stringMatching(/^## Context.*feat\/012-open/s),
  });
  expect(repo.read('implementations/prompts/tester.md')).toMatch('Seed the database first.');
  await repo.quintet('clerk', '--once');
  for (const [path, text] of Object.entries(files)) expect(repo.read(path)).toBe(text);
  expect(repo.busText().startsWith(oldLine)).toBe(true);
});
