import { setTimeout as sleep } from 'node:timers/promises';
import { scriptedTeam } from '../support/scripted-team.ts';
import { Tmux } from '../support/tmux.ts';
import { seatOf, served, withClaude } from './claude.ts';
import { type Bench, count, ms, sideBySide, timed } from './harness.ts';
import { projectWithLog } from './history.ts';

/** A prompt is held until Claude Code has had its tools for a second. */
const SETTLE_MS = 3000;
const CALL = { tool_name: 'Bash', tool_input: { command: 'git log --oneline | head' } };

const EVENTS: Record<string, object> = {
  SessionStart: { source: 'compact' },
  UserPromptSubmit: { prompt: 'What is next?' },
  PreToolUse: CALL,
  PostToolBatch: {},
  CwdChanged: {},
  Stop: { last_assistant_message: 'Nothing.' },
  StopFailure: { error: 'server_error' },
  FileChanged: {},
  SessionEnd: { reason: 'clear' },
};

/** Opens the team in tmux, and times each hook event at the Manager's launcher. */
export async function measureEvents(bench: Bench, lines: number): Promise<void> {
  const project = await projectWithLog(bench, lines);
  const { bus } = await project.open(bench);
  await withClaude(bench, project, scriptedTeam());
  const report = (what: string, time = Number.NaN): void =>
    bench.report({ what: `${what}, ${count(lines)} lines`, measured: ms(time) });
  const up = await timed(async () => {
    await project.quintet('up');
    for (const terminal of Tmux.all(project.env).flatMap((server) => server.terminals())) await terminal.shows(/❯/);
  });
  report('`up`, to four prompts', up);
  const seat = await seatOf(project, 'manager');
  await sleep(SETTLE_MS);
  const post = (name: string, fields: object): Promise<string> =>
    served(seat, JSON.stringify({ hook_event_name: name, cwd: project.root, ...fields }));
  const allow = async (): Promise<unknown> => {
    const asked = await bus.until((state) => state.permissions[0], AbortSignal.timeout(10_000));
    return bus.send({
      from: 'human',
      type: 'permission-answered',
      payload: { permission: asked?.id ?? '', allow: true },
    });
  };
  const actions: Record<string, () => unknown> = {
    ...Object.fromEntries(Object.entries(EVENTS).map(([name, fields]) => [name, () => post(name, fields)])),
    'PermissionRequest, allowed at once': () => Promise.all([post('PermissionRequest', CALL), allow()]),
    'a typed `/team`': () => post('UserPromptSubmit', { prompt: '/team' }),
    'the status line': () => served(seat, JSON.stringify({ session_id: 'bench' }), 'status'),
  };
  const medians = await sideBySide(bench.samples(50), Object.values(actions));
  for (const [at, what] of Object.keys(actions).entries()) report(what, medians[at]);
  report('`down`', await timed(() => project.quintet('down')));
}
