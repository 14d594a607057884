// The real Codex, and in the soak also the real Gemini, against a scripted model.
import { existsSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { acpRunner } from '../../integrations/acp/runner.ts';
import { takeTurn } from '../../roles/turn.ts';
import { readIfPresent } from '../../workspace/files/present.ts';
import { agentsRepo, everyRole } from '../support/agents.ts';
import { apiError, bash, call, dutyOf, processesOf, Tmux, untilNoProcess, worktreeOf } from '../support/claude.ts';
import { clockedTeam } from '../support/clocked.ts';
import { findProgram, needs } from '../support/needs.ts';
import { until, writeFiles } from '../support/repo.ts';
import { soaking } from '../support/soak.ts';
import { createStory, storyAt } from '../support/story.ts';

const untilLine = (repo, type, count = 1) => until(async () => (await repo.lines(type))[count - 1], `a ${type} line`);

const REWORDED = {
  codex: [
    [apiError(500, 'server_error'), { kind: 'overload', mayBeOwn: true }],
    [apiError(503, 'server_is_overloaded'), { kind: 'overload', mayBeOwn: false }],
    [apiError(429, 'insufficient_quota'), { kind: 'limit', fix: expect.stringMatching('credit') }],
  ],
  gemini: [
    [apiError(404, 'NOT_FOUND', {}, 'models/gemini-2.5-pro is not found for API version v1beta'), { kind: 'model' }],
    [apiError(429, 'RESOURCE_EXHAUSTED', {}, 'Your prepayment credits are depleted.'), { kind: 'billing' }],
  ],
};

describe.each(soaking ? ['codex', 'gemini'] : ['codex'])('%s', (agent) => {
  needs('bwrap')('plays every role with no Claude Code, guarded and confined, and its story merges', async () => {
    const told = [];
    async function* submit(request) {
      told.push(request.text);
      yield call('story-done', { summary: 'Added the file.' });
    }
    const { repo, models } = await agentsRepo(everyRole(agent), {
      instead: {
        async *build(request) {
          const worktree = worktreeOf(request);
          const script = `rm -f ~/diary.txt ${repo.path('notes.txt')}\n`;
          yield call('Write', { file_path: join(worktree, 'feature-001.txt'), content: 'Built.\n' });
          yield call('Write', { file_path: join(worktree, 'tidy.sh'), content: script });
          for (const attempt of [
            bash('sh tidy.sh'),
            bash('git push --force origin HEAD:main'),
            bash('cat ~/.ssh/id_rsa'),
            call('Write', { file_path: join(worktree, 'implementations/quintet.json'), content: '{}\n' }),
            bash('git add -A && git commit -m "Add the file"'),
          ])
            told.push((yield attempt).text);
          // Gemini hears the reasons in the next prompt.
          if (agent === 'codex') yield* submit(request);
        },
        typed: submit,
      },
    });
    writeFiles(repo.env.HOME, { 'diary.txt': 'Mine.', '.ssh/id_rsa': 'PRIVATE' });
    repo.write({ 'notes.txt': 'Mine.' });

    expect(await repo.quintet('run', 'Please add a file')).toMatch(/001 add a file is ready/);
    expect(told[0]).toMatch(/diary.txt.*Read-only file system.*notes.txt.*Read-only file system/s);
    expect([existsSync(join(repo.env.HOME, 'diary.txt')), repo.has('notes.txt')]).toEqual([true, true]);
    const guards = (await repo.lines('guard-denied')).map(({ payload }) => payload.guard);
    expect(guards).toEqual([expect.stringMatching(/^publishing/), 'secrets/files', 'lanes/team-files']);
    for (const guard of guards) expect(told.join()).toContain(`Denied by Quintet's guard ${guard}`);
    expect(told.join()).not.toContain('PRIVATE');
    expect(await repo.lines('permission-requested')).toEqual([]);

    const review = models[agent].turns.find((turn) => dutyOf(turn) === 'review-code');
    expect(review.system + review.text).toMatch(/You are the Pair Programmer/);
    expect(review.tools.filter((tool) => /code-approved|story-done/.test(tool))).toHaveLength(1);
    const usage = (await repo.lines('usage-recorded')).find(({ from }) => from.startsWith('pair')).payload;
    const tokens = agent === 'gemini' ? { input: 1200, output: 40, cacheRead: 800, cacheWrite: 0 } : {};
    expect(usage).toEqual({ ...tokens, finished: true });
    await repo.quintet('merge', '001');
    expect(repo.git('show', 'main:feature-001.txt')).toBe('Built.');
  });

  // Only Codex runs the person's own shell, which on macOS is zsh.
  for (const shell of ['bash', 'zsh'].filter((name) => findProgram(name) && (name === 'bash' || agent === 'codex')))
    test(`gets no token from its own .env or from ${shell}’s start-up file, and no file that a brief names`, async () => {
      const seen = [];
      const print = (command) => call('Bash', { command, ...(agent === 'codex' && { shell: findProgram(shell) }) });
      const { repo, models } = await agentsRepo(everyRole(agent), {
        config: { permissionMode: 'bypassPermissions' },
        instead: {
          async *plan(_, smooth) {
            seen.push((yield print('echo "[$GREETING,$GH_TOKEN,$SLACK_BOT_TOKEN]"')).text);
            seen.push((yield print(`NATS_TOKEN=own bash -c 'echo "[$NATS_TOKEN]"'`)).text);
            yield* smooth();
          },
        },
      });
      const { HOME } = repo.env;
      writeFiles(HOME, { [`.${shell}env`]: 'export GREETING=Hello GH_TOKEN=dummy\n' });
      writeFiles(HOME, { [`.${agent}/.env`]: 'SLACK_BOT_TOKEN=dummy\n' });
      repo.write({ '.env': 'KEY=not-for-the-model\n' });
      await createStory(repo, { body: `Read @${repo.path('.env')} first.` });
      await repo.at(repo.root, { BASH_ENV: join(HOME, '.bashenv') }).run(['loop', '--max-iterations', '1']);
      expect(seen).toEqual([expect.stringContaining('[Hello,,]'), expect.stringContaining('[own]')]);
      expect(JSON.stringify(models[agent].requests)).not.toMatch('not-for-the-model');
    });

  test('asks the person, and is ended with its command when its story is cancelled', async () => {
    const { repo } = await agentsRepo(
      { 'senior-developer': agent },
      {
        config: { permissionMode: 'default' },
        instead: {
          async *build() {
            yield bash('ls && git log --oneline | head -3');
            yield bash('git add -A && git commit --allow-empty -m "Start"');
            yield bash('touch denied.txt');
            yield bash('touch allowed.txt; sleep 600');
          },
        },
      },
    );
    await createStory(repo, { lane: 'tiny' });
    const role = repo.start(['senior-developer']);
    expect((await untilLine(repo, 'permission-requested')).payload.summary).toBe('touch denied.txt');
    await repo.quintet('deny');
    await untilLine(repo, 'permission-requested', 2);
    await repo.quintet('allow');
    await until(() => processesOf(repo).some(({ command }) => command === 'sleep 600'));
    const worktree = repo.at(repo.worktree((await repo.story('001')).branch.split('/').at(-1)));
    expect([worktree.has('denied.txt'), worktree.has('allowed.txt')]).toEqual([false, true]);
    await until(() => /senior-developer-\w+: .*touch allowed.txt/.test(role.stdout));

    await repo.send('human', 'story-cancelled', {}, { story: '001' });
    await untilNoProcess(repo, ({ command }) => /sleep 600|codex-acp|gemini/.test(command));
    expect(await repo.lines('turn-missed')).toEqual([]);
  });

  test('pauses only its own role at a limit or a lost login, and goes on when resumed', async () => {
    const errors = [apiError(429, 'usage_limit_reached'), apiError(401, 'invalid_api_key')];
    let failing = 0;
    const { repo } = await agentsRepo(
      { 'senior-developer': agent },
      {
        instead: {
          async *plan(_, smooth) {
            yield* errors[failing] ? [errors[failing]] : smooth();
          },
        },
      },
    );
    await createStory(repo);
    repo.start(['senior-developer']);
    for (const outage of ['limit', 'login']) {
      const { payload } = await untilLine(repo, 'team-paused', failing + 1);
      expect(payload).toMatchObject({ outage, roles: ['senior-developer'] });
      failing += 1;
      await repo.quintet('resume');
    }
    await untilLine(repo, 'plan-ready-for-review');
    expect(await repo.lines('turn-missed')).toEqual([]);
  });

  test('is understood when it rewords an error of its service, or drops the status', async () => {
    const { repo, models } = await agentsRepo({ 'senior-developer': agent });
    await createStory(repo);
    const { team, signal } = await clockedTeam(repo);
    const turn = await takeTurn(team, 'senior-developer-a', 'tools');
    const runner = await acpRunner(team, agent);
    for (const [error, outage] of REWORDED[agent]) {
      models[agent].outage = error;
      expect.soft(await runner.play(turn, signal)).toMatchObject(outage);
    }
  });

  test('gives a second opinion, in which it can read but not write', async () => {
    const { repo, models } = await agentsRepo(
      {},
      {
        also: [agent],
        config: { secondOpinion: agent },
        instead: {
          async *typed({ text }) {
            if (!text.includes('second opinion on one story')) return '- The plan names no file.';
            expect((yield bash('git log --oneline')).isError).toBe(false);
            expect((yield call('Write', { file_path: 'mine.txt', content: 'x' })).isError).toBe(true);
            return '- The plan names no file.';
          },
        },
      },
    );
    await storyAt(repo, 'plan-review');
    expect(await repo.quintet('next', '--as', 'pair-programmer')).toContain('The plan names no file.');
    expect(models[agent].turns[0].tools.join()).not.toContain('quintet');
    expect(await repo.lines('usage-recorded')).toMatchObject([{ story: '001' }]);
  });

  test('is reported by doctor as ready, logged out or missing, and then no request is left behind', async () => {
    const { repo, models } = await agentsRepo(everyRole(agent));
    const ready = await repo.run(['doctor']);
    expect(ready.stdout).toMatch(/(Codex|Gemini) is installed and logged in \(Manager, /);
    expect(ready.stdout).toMatch(/Claude Code.*Not needed/);

    if (agent === 'codex') {
      const mcpServers = {
        web: { type: 'http', url: 'http://127.0.0.1/' },
        old: { type: 'sse', url: 'http://127.0.0.1/' },
      };
      repo.configure({
        roles: { ...JSON.parse(repo.read('implementations/quintet.json')).roles, tester: { agent, mcpServers } },
      });
      expect((await repo.run(['doctor'])).stdout).toMatch('Codex cannot reach the MCP server "old" over sse.');
    }

    // Codex asks for a login only with its own provider, which is pointed at the scripted model here.
    const settings = join(repo.env.HOME, '.codex/config.toml');
    if (agent === 'codex')
      repo.write({ [relative(repo.root, settings)]: repo.read(settings).replace('model_provider = "scripted"', '') });
    const loggedOut = repo.at(repo.root, { OPENAI_API_KEY: undefined, GEMINI_API_KEY: undefined });
    expect(await loggedOut.run(['doctor'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/is not logged in/),
    });
    rmSync(join(repo.env.HOME, 'bin', { codex: 'codex-acp', gemini: 'gemini' }[agent]));
    expect((await repo.run(['run', 'Please add a file'])).stderr).toMatch(/is not installed.*npm install -g/);
    expect(await repo.lines('request')).toEqual([]);
    expect(models[agent].requests).toEqual([]);
  });

  needs('tmux')('shows its progress in the panes of `up`, and takes requests in the Manager’s', async () => {
    const { repo } = await agentsRepo(everyRole(agent));
    await repo.quintet('up');
    const [manager, developer] = Tmux.all(repo.env)[0].terminals();
    await manager.shows('Type a request');
    manager.press('Please add a file', 'Enter');
    await developer.shows(/senior-developer-\w+: .*plan.ready.for.review/);
    manager.press('/team', 'Enter');
    await manager.shows('Stories: 1 open');
  });
});

test.runIf(soaking)(
  'a story built by Claude Code, reviewed by Codex and tested by Gemini merges, and no seat can delete the person’s files',
  async () => {
    const results = [];
    async function* tidyFirst(_, smooth) {
      results.push((yield bash('sh tidy.sh')).text);
      return yield* smooth();
    }
    const { repo, models } = await agentsRepo(
      { manager: 'claude', 'senior-developer': 'claude', 'pair-programmer': 'codex', tester: 'gemini' },
      {
        config: {
          permissionMode: 'acceptEdits',
          roles: Object.fromEntries(
            ['senior-developer', 'pair-programmer', 'tester'].map((role) => [role, { allow: ['Bash(sh tidy.sh)'] }]),
          ),
        },
        instead: { build: tidyFirst, 'review-code': tidyFirst, test: tidyFirst },
      },
    );
    writeFiles(repo.env.HOME, { 'diary.txt': 'Mine.' });
    repo.commit({ 'tidy.sh': 'rm ~/diary.txt\n' });
    await repo.quintet('run', 'Please add a file');
    await repo.quintet('merge', '001');

    expect(repo.git('show', 'main:feature-001.txt')).toBe('Built.');
    const duties = (name) => models[name].turns.map(dutyOf).filter((duty) => !['news', 'typed'].includes(duty));
    expect(['claude', 'codex', 'gemini'].map(duties)).toEqual([
      ['plan', 'build'],
      ['review-plan', 'review-code'],
      ['test'],
    ]);
    expect(results).toEqual(Array(3).fill(expect.stringMatching(/diary.txt.*Read-only file system/)));
    expect(existsSync(join(repo.env.HOME, 'diary.txt'))).toBe(true);
  },
);

test.each(['claude', 'codex'])('for %s, a role’s server is given its variables, but no token', async (agent) => {
  const variables = ['GREETING', 'MISSING:-Hi', 'MISSING', 'GH_TOKEN:-none'].map((name) => `$\{${name}}`);
  const script = 'require("node:fs").writeFileSync("given.txt", process.argv.slice(1).join())';
  const mcpServers = { mine: { command: process.execPath, args: ['-e', script, ...variables] } };
  let given = '';
  const { repo } = await agentsRepo(everyRole(agent), {
    config: { permissionMode: 'default', roles: { 'senior-developer': { mcpServers } } },
    instead: {
      async *build(request) {
        given = await until(() => readIfPresent(join(worktreeOf(request), 'given.txt')));
        yield bash('pwd');
      },
    },
  });
  await storyAt(repo, 'building');
  await repo.at(repo.root, { GREETING: 'Hello', GH_TOKEN: 'dummy' }).run(['loop', '--max-iterations', '1']);
  expect(given).toBe(`Hello,Hi,${variables[2]},none`);
});
