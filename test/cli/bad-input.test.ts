import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BAD_INPUT, expectRefusal, REFUSED } from '../support/refusal.ts';
import { CONFIG, gitRepo, scratchFolder, teamRepo } from '../support/repo.ts';
import { createStory, DEVELOPER, STORY, storyAt } from '../support/story.ts';

const create = (payload) => ['send', 'story-created', '--as', 'manager', '--payload', JSON.stringify(payload)];
const hello = ['--payload', '{"text":"Hello"}'];

test('a wrong call, payload or address exits 2, names the cause and stores nothing', async () => {
  const repo = await teamRepo();
  await createStory(repo);
  const calls = [
    [['stauts'], /status/],
    [['status', '--jsno'], /--jsno/],
    [['note', 'developer', 'Hello'], /"senior-developer"/],
    [['note', 'reviewer', 'Hello'], /"pair-programmer"/],
    [['sprint', 'start', 'exports'], /no sprint under implementations/],
    [['story', 'add', 'Fix the login'], /quintet run/],
    [['send', 'story-craeted', '--as', 'manager'], /story-created/],
    [['send', 'note', '--to', 'tester', ...hello], /--as/],
    [['send', 'note', '--as', 'manager', ...hello], /--to/],
    [['send', 'note', '--as', 'tseter', '--to', 'manager', ...hello], /tester/],
    [['send', 'note', '--as', 'clerk', '--to', 'manager', ...hello], /clerk/],
    [['send', 'note', '--as', 'manager', '--to', 'tester', '--story', '007', ...hello], /007/],
    [['send', 'story-created', '--as', 'manager', '--payload', '{"title":'], /JSON/],
    [create([]), /object/],
    [create({ ...STORY, title: undefined }), /title/],
    [create({ ...STORY, title: '  ' }), /title/],
    [create({ ...STORY, acceptance: [] }), /acceptance/],
    [create({ ...STORY, acceptance: 'It works' }), /acceptance/],
    [create({ ...STORY, lane: 'fast' }), /tiny/],
    [create({ ...STORY, dependson: ['001'] }), /dependson/],
    [create({ ...STORY, depends_on: ['009'] }), /009/],
    [['send', 'story-done', '--as', DEVELOPER, '--payload', '{"summary":"Done.","commit":"abc"}'], /commit/],
    [['next', '--as', 'nobody'], /nobody/],
    [['merge', '009'], /009/],
    [['merge'], /id|story/i],
  ];
  for (const [args, message] of calls) await expectRefusal(repo, BAD_INPUT, message, () => repo.run(args));
});

test('a text past the limit is refused', async () => {
  const repo = await teamRepo();
  const huge = { text: 'x'.repeat(5_000_000) };
  await expectRefusal(repo, BAD_INPUT, /too large/, () => repo.trySend('manager', 'note', huge, { to: 'tester' }));
});

test('a wrong config is named with its cause, and is never overwritten', async () => {
  const repo = await teamRepo();
  const configs = [
    ['{"checks": ["npm test"', /quintet\.json/],
    ['{"cheks": []}', /cheks[\s\S]*checks/],
    ['{"budgets": {"reviewRound": 2}}', /reviewRounds/],
    ['{"roles": {"testr": {}}}', /testr[\s\S]*tester/],
    ['{"checks": "npm test"}', /checks/],
    ['{"roles": {"tester": {"command": "node x.js"}}}', /command: must be a program and its arguments/],
    ['{"checks": [" "]}', /checks/],
    ['{"base": "mian"}', /mian/],
    ['{"base": "main/x"}', /main\/x/],
    ['{"forge": "gitlab"}', /github/],
  ];
  for (const [text, message] of configs) {
    repo.write({ [CONFIG]: text });
    await expectRefusal(repo, BAD_INPUT, message, () => repo.run(create(STORY)));
  }
  await repo.run(['init']);
  expect(repo.read(CONFIG)).toBe(configs.at(-1)[0]);
});

test('a newcomer’s first guesses lead somewhere', async () => {
  const repo = gitRepo();
  expect(await repo.quintet('status')).toMatch(/not set up here.*quintet init/s);
  expect(await repo.quintet('stop')).toBe(await repo.quintet('down'));
  expect(await repo.quintet('start', '--help')).toMatch('Open the team');
});

test('a config saved on Windows reads the same', async () => {
  const repo = await teamRepo();
  repo.write({ [CONFIG]: `\uFEFF${repo.read(CONFIG).replaceAll('\n', '\r\n')}` });
  expect((await storyAt(repo, 'code-review', { lane: 'tiny' })).stage).toBe('code-review');
});

test.each([
  ['outside a repository', () => {}, /git init/],
  ['before the first commit', (folder) => folder.git('init'), /commit/],
])('%s, a command says what to do first and writes nothing', async (_, prepare, message) => {
  const folder = scratchFolder();
  prepare(folder);
  for (const args of [['init'], create(STORY), ['run', 'Add a greeting']]) {
    await expectRefusal(folder, BAD_INPUT, message, () => folder.run(args));
  }
  expect(readdirSync(folder.root).filter((name) => name !== '.git')).toEqual([]);
});

test('init finds the base and the commands, and keeps what is already there', async () => {
  const manifest = { scripts: { test: 'node --test' }, dependencies: { a: '1' } };
  const repo = gitRepo({ branch: 'trunk', files: { 'package.json': manifest, 'package-lock.json': {} } });
  await repo.quintet('init');
  expect(JSON.parse(repo.read(CONFIG))).toMatchObject({ base: 'trunk', checks: ['npm test'], setup: ['npm ci'] });
  repo.write({ [CONFIG]: '{ "checks": ["make"] }' });
  await repo.quintet('init');
  expect(repo.read(CONFIG)).toBe('{ "checks": ["make"] }');
  expect(repo.git('status', '--porcelain', '--', ':!implementations')).toBe('');
});

test("neither a role's process nor a Claude Code tool shell can act as the person", async () => {
  const repo = await teamRepo();
  await storyAt(repo, 'pr-open', { lane: 'tiny' });
  const role = repo.at(repo.root, { QUINTET_AGENT: 'senior-developer-k3x9' });
  const toolShell = repo.at(repo.root, { CLAUDECODE: '1' });
  for (const shell of [role, toolShell]) {
    await expectRefusal(repo, REFUSED, /person/, () => shell.run(['merge', '001']));
    await expectRefusal(repo, REFUSED, /./, () => shell.trySend('human', 'note', { text: 'Yes' }, { to: 'manager' }));
  }
  await expectRefusal(repo, REFUSED, /senior-developer-k3x9/, () => role.run(['next', '--as', 'tester']));
  const own = JSON.parse(await role.quintet('send', 'note', '--to', 'manager', '--payload', '{"text":"/merge 1"}'));
  expect(own.from).toBe('senior-developer-k3x9');
  await repo.quintet('clerk', '--once');
  expect((await repo.story()).stage).toBe('pr-open');
});
