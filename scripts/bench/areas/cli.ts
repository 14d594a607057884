import { type Area, type Bench, count, ms, quintetBin, sideBySide, times } from '../harness.ts';
import { projectWithLog } from '../history.ts';
import type { Project } from '../project.ts';

const story = JSON.stringify({ title: 'Add a command', body: 'People want it.', acceptance: ['It works'] });

/** The reading commands come first, so that they are measured on the log as it was made. */
const COMMANDS: Record<string, string[]> = {
  '--help': ['--help'],
  status: ['status'],
  'status --json': ['status', '--json'],
  inbox: ['inbox', '--as', 'tester', '--json'],
  'next (nothing due)': ['next', '--as', 'tester', '--json'],
  'send note': ['send', 'note', '--as', 'human', '--to', 'slacker', '--payload', '{"text":"Hello"}'],
  'send story-created': ['send', 'story-created', '--as', 'manager', '--payload', story],
  'next (a plan is due)': ['next', '--as', 'senior-developer', '--json'],
};

function node(project: Project, args: string[], input?: string): () => unknown {
  return () => project.node(args, input);
}

function reportAgainstNode(
  bench: Bench,
  what: string,
  { time, bare }: Record<'time' | 'bare', number>,
  limit: number,
): void {
  const comparedWith = `bare Node ${ms(bare)} (${times(time / bare)})`;
  bench.report({
    what,
    measured: ms(time),
    comparedWith,
    target: `${times(limit)} bare Node`,
    met: time <= limit * bare,
  });
}

async function measureIdleHook(bench: Bench, project: Project): Promise<void> {
  const event = { hook_event_name: 'PreToolUse', cwd: project.root, tool_name: 'Bash', tool_input: { command: 'ls' } };
  const runs = [node(project, ['-e', '0']), node(project, [quintetBin, 'hook'], JSON.stringify(event))];
  const [bare = 0, time = 0] = await sideBySide(bench.samples(30), runs);
  reportAgainstNode(bench, 'hook, with no role', { time, bare }, 1.6);
}

export const measure: Area = async (bench) => {
  const empty = await projectWithLog(bench, 0);
  await measureIdleHook(bench, empty);
  const long: Project[] = [];
  for (const lines of bench.options.sizes) long.push(await projectWithLog(bench, lines));
  for (const [name, args] of Object.entries(COMMANDS)) {
    const runs = [empty, ...long].map((project) => node(project, [quintetBin, ...args]));
    const [bare = 0, onEmpty = 0, ...onLong] = await sideBySide(bench.samples(15), [node(empty, ['-e', '0']), ...runs]);
    reportAgainstNode(bench, `${name}, empty log`, { time: onEmpty, bare }, 3);
    for (const [at, time] of onLong.entries()) {
      bench.report({
        what: `${name}, ${count(bench.options.sizes[at] ?? 0)} lines`,
        measured: ms(time),
        comparedWith: `${times(time / onEmpty)} the empty log, ${times(time / bare)} bare Node`,
        target: '1.5× the empty log',
        met: time <= 1.5 * onEmpty,
      });
    }
  }
};
