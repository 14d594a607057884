import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as z from 'zod';
import { readSeat } from '../../../roles/claude/seat.ts';
import { findProgram, until } from '../../support/machine.ts';
import { scriptedTeam, worktreeOf } from '../../support/scripted-team.ts';
import { withClaude } from '../claude.ts';
import { type Area, type Bench, count, ms, quintetBin, sideBySide, timed, times } from '../harness.ts';
import { follow, type Project, projectWithLog } from '../project.ts';

const COMMAND = 'git add -A && git commit -m "Add the flag" && npm test 2>&1 | tail -n 20';
const STORY = { title: 'Add a command', body: 'People want it.', acceptance: ['It works'] };

const hookList = z.array(
  z.object({ matcher: z.string().default(''), hooks: z.array(z.object({ command: z.string() })) }),
);
const peerHooks = z.object({ hooks: z.object({ PreToolUse: hookList, PostToolUse: hookList }) });

/** Runs, one after another, the hooks that claude-wow has for one Bash call. */
function peerCall(checkout: string, { root, env }: Project, input: string): () => void {
  const { hooks } = peerHooks.parse(JSON.parse(readFileSync(join(checkout, 'hooks/hooks.json'), 'utf8')));
  const matching = [...hooks.PreToolUse, ...hooks.PostToolUse].filter(({ matcher }) =>
    new RegExp(matcher).test('Bash'),
  );
  const PATH = `${dirname(findProgram('jq') ?? '.')}:${env.PATH}`;
  const options = { cwd: root, input, env: { ...env, PATH, CLAUDE_PLUGIN_ROOT: checkout, CLAUDE_PROJECT_DIR: root } };
  return () => {
    for (const { command } of matching.flatMap((entry) => entry.hooks)) execFileSync('sh', ['-c', command], options);
  };
}

/** Starts a real headless developer and holds it in its build, so that its launcher is serving hooks. */
async function holdDeveloper(bench: Bench, project: Project): Promise<{ seatPath: string; worktree: string }> {
  const held = async function* (): AsyncGenerator<never, undefined> {
    yield await new Promise<never>(() => {});
  };
  const model = await withClaude(bench, project, scriptedTeam({ build: held }));
  await project.quintet(
    'send',
    'story-created',
    '--as',
    'manager',
    '--payload',
    JSON.stringify({ ...STORY, lane: 'tiny' }),
  );
  follow(bench, project, process.execPath, [quintetBin, 'loop']);
  const worktree = worktreeOf(await until(() => model.turns[0]));
  const launches = join(project.root, 'implementations', '.run', 'claude');
  return { seatPath: join(launches, readdirSync(launches)[0] ?? '', 'private', 'seat'), worktree };
}

async function measureHooks(bench: Bench, project: Project, size: string): Promise<void> {
  const { seatPath, worktree: cwd } = await holdDeveloper(bench, project);
  const seat = await until(() => readSeat(seatPath));
  const event = (name: string, command = COMMAND): string =>
    JSON.stringify({ hook_event_name: name, cwd, tool_name: 'Bash', tool_input: { command } });
  // As Claude Code does, over a connection that stays open.
  const serve = async (body: string): Promise<string> =>
    (await fetch(`${seat.url}/hook`, { method: 'POST', body })).text();
  if (!(await serve(event('PreToolUse', 'git push'))).includes('deny')) throw new Error('The guards are not on.');
  const input = event('PreToolUse');
  const [served = 0] = await sideBySide(bench.samples(300), [
    async () => [await serve(input), await serve(event('PostToolBatch'))],
  ]);
  const node =
    (args: string[], env = {}) =>
    () =>
      execFileSync(process.execPath, args, { cwd, input, env: { ...project.env, ...env } });
  const [bare = 0, forwarded = 0, alone = 0, peer] = await sideBySide(bench.samples(30), [
    node(['-e', '0']),
    node([quintetBin, 'hook', '--seat', seatPath]),
    node([quintetBin, 'hook'], { QUINTET_AGENT: seat.agent }),
    ...(bench.options.peer ? [peerCall(bench.options.peer, project, input)] : []),
  ]);
  bench.report({
    what: `served hooks on one Bash call, ${size}`,
    measured: ms(served),
    comparedWith: peer === undefined ? undefined : `claude-wow, with no role, ${ms(peer)} (${times(peer / served)})`,
    target: '5 ms',
    met: served <= 5,
  });
  for (const [what, time] of Object.entries({
    'the plugin’s hook process': forwarded,
    'a hook process with no server': alone,
  })) {
    const comparedWith = `bare Node ${ms(bare)} (${times(time / bare)})`;
    bench.report({
      what: `${what}, ${size}`,
      measured: ms(time),
      comparedWith,
      target: '1.6× bare Node',
      met: time <= 1.6 * bare,
    });
  }
}

async function measureTools(bench: Bench, { root, env }: Project, size: string): Promise<void> {
  const client = new Client({ name: 'bench', version: '1' });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [quintetBin, 'mcp', '--as', 'manager'],
    cwd: root,
    env,
  });
  bench.defer(() => client.close());
  const start = await timed(() => client.connect(transport).then(() => client.listTools()));
  bench.report({ what: `the MCP server’s start, to its list of tools, ${size}`, measured: ms(start) });
  const tools = { status: {}, note: { to: 'human', text: 'Hello' }, 'story-created': STORY };
  for (const [name, input] of Object.entries(tools)) {
    const call = async (): Promise<void> => {
      if ((await client.callTool({ name, arguments: input })).isError) throw new Error(`${name} was refused.`);
    };
    const [time = 0] = await sideBySide(bench.samples(30), [call]);
    bench.report({ what: `the ${name} tool, ${size}`, measured: ms(time) });
  }
}

export const measure: Area = async (bench) => {
  for (const lines of bench.options.sizes) {
    const project = await projectWithLog(bench, lines);
    await measureHooks(bench, project, `${count(lines)} lines`);
    await project.quintet('down');
    await measureTools(bench, project, `${count(lines)} lines`);
  }
};
