import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { apiError, bash, call, claudeRepo, dutyOf, processesOf, untilNoProcess } from '../support/claude.ts';
import { needs, SLOW } from '../support/needs.ts';
import { quintetBin, until } from '../support/repo.ts';
import { createStory, storyAt } from '../support/story.ts';

test('a note sent mid-build arrives at the next tool call, and the reviewer and tester get it too', async () => {
  const NOTE = 'Reuse the CSV writer';
  const told = [];
  const { repo, model } = await claudeRepo({
    // The check outlasts what Claude Code allows a tool call here.
    config: { checks: ['node -e "setTimeout(() => {}, 2500)"'] },
    instead: {
      async *build(_, smooth) {
        await repo.quintet('note', 'senior-developer', NOTE);
        for (const word of ['one', 'two']) told.push((yield bash(`echo ${word}`)).request.text.includes(NOTE));
        yield* smooth();
      },
      // An answer ends the turn, unless a note came with it.
      async *test() {
        await repo.quintet('note', 'tester', 'Just too late');
        told.push((yield call('story-verified', { evidence: ['Seen'] })).request.text.includes('Just too late'));
      },
    },
  });
  await storyAt(repo, 'building');
  const impatient = {
    MCP_TOOL_TIMEOUT: '1000',
    CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: '1000',
    CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: '1000',
  };
  // Here `claude` is the project's own dependency, and a role's PATH has nothing of the checkout.
  mkdirSync(repo.path('node_modules/.bin'), { recursive: true });
  renameSync(join(repo.env.HOME, 'bin', 'claude'), repo.path('node_modules/.bin/claude'));
  writeFileSync(join(repo.env.HOME, 'bin', 'claude'), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
  const PATH = [repo.path('node_modules/.bin'), repo.env.PATH].join(delimiter);
  await repo.at(repo.root, { ...impatient, PATH }).quintet('loop');
  expect(told).toEqual([true, false, true]);
  expect(model.turns.map((turn) => [dutyOf(turn), turn.text.includes(NOTE)])).toEqual([
    ['build', false],
    ['review-code', true],
    ['test', true],
  ]);
  expect((await repo.story()).stage).toBe('pr-open');
});

test('a long note sent mid-build arrives whole, even with the answer', async () => {
  const marks = (name, length) => Array.from({ length }, (_, at) => `${name}-${at}-end`);
  const [early, late] = [marks('early', 30), marks('late', 60)];
  const note = (all) => repo.quintet('note', 'senior-developer', all.join(` ${'word '.repeat(90)}`));
  const missing = (all, request) => all.filter((mark) => !JSON.stringify(request.body).includes(mark));
  const told = [];
  const { repo, model } = await claudeRepo({
    instead: {
      async *plan() {
        await note(early);
        yield bash('echo one');
        told.push((yield bash('echo two')).request);
        await note(late);
        while ((yield call('plan-ready-for-review', { plan: 'Add the file.' })).isError);
      },
    },
  });
  await createStory(repo);
  await repo.run(['loop', '--max-iterations', '1']);
  expect(missing(early, told[0])).toEqual([]);
  expect(missing(late, model.requests.at(-1))).toEqual([]);
  expect(repo.lines('plan-ready-for-review')).toHaveLength(1);
});

test('a note waits for the role itself: neither a subagent nor an answer from the shell takes it', async () => {
  const marks = Array.from({ length: 60 }, (_, at) => `mark-${at}-end`);
  const { repo, model } = await claudeRepo({
    config: { roles: { 'senior-developer': { tools: ['Agent'], allow: ['Bash'] } } },
    instead: {
      async *plan() {
        yield call('Agent', { description: 'Look', prompt: 'Look around.', run_in_background: false });
        const send = `quintet send plan-ready-for-review --as "$QUINTET_AGENT" --payload '{"plan":"Add the file."}'`;
        while ((yield bash(send)).isError);
      },
      async *typed() {
        await repo.quintet('note', 'senior-developer', marks.join(` ${'word '.repeat(90)}`));
        yield bash('echo one');
      },
    },
  });
  await createStory(repo);
  await repo.run(['loop', '--max-iterations', '1']);
  expect(marks.filter((mark) => !JSON.stringify(model.requests.at(-1).body).includes(mark))).toEqual([]);
  expect(repo.lines('plan-ready-for-review')).toHaveLength(1);
});

test(
  'a role has only its own tools, model and servers, and they are the same bytes in every worktree',
  SLOW,
  async () => {
    const extra = { command: process.execPath, args: [quintetBin, 'mcp'] };
    const { repo, model } = await claudeRepo({
      config: { roles: { 'pair-programmer': { model: 'haiku', tools: ['Grep'] }, tester: { mcpServers: { extra } } } },
    });
    await createStory(repo);
    await createStory(repo);
    await repo.quintet('loop');
    const turnsOf = (...duties) => model.turns.filter((turn) => duties.includes(dutyOf(turn)));
    const [developer, reviewer, tester] = [
      turnsOf('plan', 'build'),
      turnsOf('review-plan', 'review-code'),
      turnsOf('test'),
    ];
    const builtIn = ([{ tools }]) => tools.filter((name) => !/^mcp__|Placeholder|PowerShell/.test(name)).sort();
    expect([developer, reviewer, tester].map(builtIn)).toEqual([
      ['Bash', 'Edit', 'Read', 'Write'],
      ['Bash', 'Grep', 'Read'],
      ['Bash', 'Read', 'Write'],
    ]);
    expect([reviewer[0].body.model, tester[0].body.model]).toEqual([
      expect.stringMatching('haiku'),
      expect.stringMatching('sonnet'),
    ]);
    expect([developer, tester].map(([{ tools }]) => tools.includes('mcp__extra__note'))).toEqual([false, true]);
    for (const turns of [developer, reviewer, tester]) {
      // The first block of the system prompt is a billing header, which the API takes out.
      const prefixes = turns.map(({ body }) => JSON.stringify([body.tools, body.system.slice(1)]));
      expect([prefixes.length > 1, new Set(prefixes).size]).toEqual([true, 1]);
    }
  },
);

needs('ps')(
  'a crash is retried in the same worktree, and a usage limit is a pause that spends no attempt',
  SLOW,
  async () => {
    const turns = [
      async function* () {
        yield bash('echo kept > work.txt; sleep 987');
      },
      async function* () {
        yield apiError(429, 'rate_limit_error', { 'retry-after': '3600' });
      },
      async function* (_, smooth) {
        expect((yield bash('cat work.txt')).text).toBe('kept');
        yield* smooth();
      },
    ];
    const { repo, model } = await claudeRepo({
      config: { roles: { 'senior-developer': { allow: ['Bash'] } } },
      instead: { build: (request, smooth) => turns.shift()(request, smooth) },
    });
    await storyAt(repo, 'building');
    const loop = repo.start(['loop']);
    await until(() => processesOf(repo).some(({ command }) => command === 'sleep 987'));
    process.kill(processesOf(repo).find(({ command }) => command.startsWith('claude')).pid, 'SIGKILL');

    expect((await repo.untilLine('team-paused')).payload.until).toBeGreaterThan(Date.now());
    await untilNoProcess(repo, ({ command }) => /^(sleep|claude)/.test(command));
    expect(model.turns).toHaveLength(2);
    await repo.quintet('resume');
    await loop.exited;
    expect((await repo.story()).stage).toBe('pr-open');
    expect(repo.lines('turn-missed').map(({ payload }) => payload.cause)).toEqual([expect.stringMatching('SIGKILL')]);
  },
);

test('a file that a brief names as @path is not attached behind the guards’ back', async () => {
  const { repo, model } = await claudeRepo();
  repo.write({ '.env': 'KEY=not-for-the-model\n' });
  const body = `Read @${repo.path('.env')} first.`;
  await createStory(repo, { body });
  await repo.run(['loop', '--max-iterations', '1']);
  expect(model.turns[0].text).toContain(body);
  expect(JSON.stringify(model.requests)).not.toMatch('not-for-the-model');
});

const inBackground = (command) => call('Bash', { command, run_in_background: true });

test('a server that a role leaves running does not hold it, and its conversation goes on', async () => {
  const { repo, model } = await claudeRepo({
    config: { roles: { 'senior-developer': { allow: ['Bash'] } } },
    instead: {
      async *plan(_, smooth) {
        yield inBackground('sleep 1000');
        yield* smooth();
      },
    },
  });
  await createStory(repo);
  repo.start(['loop']);
  await repo.untilLine('story-done');
  await untilNoProcess(repo, ({ command }) => command === 'sleep 1000');
  const build = model.turns.find((turn) => dutyOf(turn) === 'build');
  expect(build.body.messages.map(({ role }) => role)).toContain('assistant');
  expect(repo.lines('turn-missed')).toEqual([]);
});

test('a role that has not answered may wait for its command, but only as long as for a check', SLOW, async () => {
  const commands = ['sleep 1000', 'sleep 7'];
  const { repo, model } = await claudeRepo({
    config: { checkTimeout: '8s', roles: { 'senior-developer': { allow: ['Bash'] } } },
    instead: {
      async *plan() {
        yield inBackground(commands.shift());
      },
      // The news that the command has ended.
      async *typed() {
        yield call('plan-ready-for-review', { plan: 'Add one file.' });
      },
    },
  });
  await createStory(repo);
  await repo.run(['loop', '--max-iterations', '2']);
  expect([repo.lines('turn-missed').length, repo.lines('plan-ready-for-review').length]).toEqual([1, 1]);
  // The scripted model counts 20 tokens for each reply.
  const output = repo.lines('usage-recorded').reduce((sum, { payload }) => sum + payload.output, 0);
  expect(output).toBe(20 * model.requests.length);
});

test('the Manager’s answer is not lost to what it says when a background command ends', async () => {
  const { repo } = await claudeRepo({
    config: { roles: { manager: { allow: ['Bash'] } } },
    instead: {
      async *news() {
        yield inBackground('sleep 2');
        return 'It greets people.';
      },
      async *typed() {
        yield bash('true');
        return 'That command has ended.';
      },
    },
  });
  expect(await repo.quintet('run', 'What does this project do?')).toMatch('It greets people.');
});

test('a star in a check allows that check, and no other words in its place', async () => {
  const seen = [];
  const { repo } = await claudeRepo({
    config: { checks: ['node *.check.js'] },
    instead: {
      async *build() {
        for (const command of ['node *.check.js', 'node -p 41+1 a.check.js b']) seen.push((yield bash(command)).text);
      },
    },
  });
  repo.commit({ 'a.check.js': 'console.log("Checked");' });
  await storyAt(repo, 'building');
  await repo.quintet('afk');
  await repo.run(['loop', '--max-iterations', '1']);
  expect(seen).toEqual(['Checked', expect.stringMatching('not allowed now')]);
});

test('a role uses its own server without asking, whatever that is named', async () => {
  const seen = [];
  const server = { command: process.execPath, args: [quintetBin, 'mcp'] };
  const { repo } = await claudeRepo({
    config: { roles: { tester: { mcpServers: { 'my.server': server } } } },
    instead: {
      async *test() {
        seen.push((yield call('mcp__my_server__note', {})).text);
      },
    },
  });
  await storyAt(repo, 'testing');
  await repo.quintet('afk');
  await repo.run(['loop', '--max-iterations', '1']);
  expect(seen).toEqual([expect.not.stringMatching('No such tool')]);
  expect(repo.lines('permission-requested')).toEqual([]);
});
