import { execFileSync } from 'node:child_process';
import { type Area, count, ms, quintetBin, sideBySide, times } from '../harness.ts';
import { type Project, projectWithLog } from '../project.ts';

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

function node({ root, env }: Project, args: string[]): () => unknown {
  return () => execFileSync(process.execPath, args, { cwd: root, env, maxBuffer: 2 ** 30 });
}

export const measure: Area = async (bench) => {
  const empty = await projectWithLog(bench, 0);
  const long: Project[] = [];
  for (const lines of bench.options.sizes) long.push(await projectWithLog(bench, lines));
  for (const [name, args] of Object.entries(COMMANDS)) {
    const runs = [empty, ...long].map((project) => node(project, [quintetBin, ...args]));
    const [bare = 0, onEmpty = 0, ...onLong] = await sideBySide(bench.samples(30), [node(empty, ['-e', '0']), ...runs]);
    bench.report({
      what: `${name}, empty log`,
      measured: ms(onEmpty),
      comparedWith: `bare Node ${ms(bare)} (${times(onEmpty / bare)})`,
      target: '3× bare Node',
      met: onEmpty <= 3 * bare,
    });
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
