import { storyId } from '../../../bus/protocol/line.ts';
import { until } from '../../support/machine.ts';
import type { Model, ModelRequest } from '../../support/model.ts';
import { dutyOf, scriptedTeam } from '../../support/scripted-team.ts';
import { Tmux } from '../../support/tmux.ts';
import { withClaude } from '../claude.ts';
import { type Area, type Bench, count, median, ms, rounded, times } from '../harness.ts';
import { Project } from '../project.ts';

/** The line that wakes a role for each duty, and whether the role must first move to another worktree. */
const WAKES = [
  { duty: 'plan', line: 'story-created', moves: true },
  { duty: 'review-plan', line: 'plan-ready-for-review', moves: true },
  { duty: 'build', line: 'plan-approved', moves: false },
  { duty: 'review-code', line: 'story-done', moves: false },
  { duty: 'test', line: 'code-approved', moves: true },
  { duty: 'news', line: 'pr-created', moves: false },
];

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const bytesOf = (requests: ModelRequest[]): number => sum(requests.map(({ bytes }) => bytes));
const isManager = ({ system }: ModelRequest): boolean => system.includes('You are the Manager');

/** A request in the order in which the prompt cache reads it, less Claude Code's billing header and its cache marks. */
function promptOf({ body: { model, tools, system, messages } }: ModelRequest): string {
  const blocks = messages.map(({ role, content }) => [
    role,
    typeof content === 'string' ? [{ type: 'text', text: content }] : content,
  ]);
  return JSON.stringify([model, tools, system?.slice(1), blocks], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length += 1;
  return length;
}

/** The share of all that was sent which repeats the start of an earlier request. */
function repeatedShare(requests: ModelRequest[]): number {
  const prompts = requests.map(promptOf);
  const repeated = prompts.map((prompt, at) =>
    Math.max(0, ...prompts.slice(0, at).map((earlier) => sharedLength(prompt, earlier))),
  );
  return sum(repeated) / sum(prompts.map(({ length }) => length));
}

type Play = (request: string, id: string) => Promise<unknown>;

async function inTerminals(project: Project): Promise<Play> {
  await project.quintet('up');
  const [manager] = Tmux.all(project.env).flatMap((server) => server.terminals());
  if (!manager) throw new Error('This benchmark needs tmux.');
  const untilLines = (type: string, id: string): Promise<boolean> =>
    until(
      () => project.lines().filter((line) => line.type === type).length >= Number(id),
      () => `${type} for ${id}, at\n${manager.screen()}`,
    );
  return async (request, id) => {
    await manager.type(request);
    await untilLines('seen', id);
    await manager.type(`/merge ${id}`);
    await untilLines('story-tidied', id);
  };
}

async function headless(project: Project): Promise<Play> {
  return async (request, id) => {
    await project.quintet('run', request);
    await project.quintet('merge', id);
  };
}

function reportWaking(bench: Bench, way: string, project: Project, model: Model): void {
  const lines = project.lines();
  for (const moves of [false, true]) {
    const waits = WAKES.filter((wake) => wake.moves === moves).flatMap(({ duty, line }) =>
      lines
        .filter(({ type }) => type === line)
        .map(({ ts }) => Date.parse(ts))
        .map((at) => (model.turns.find((turn) => turn.at >= at && dutyOf(turn) === duty)?.at ?? Number.NaN) - at),
    );
    const wait = median(waits);
    bench.report({
      what: `${way}: append to the model request, ${moves ? 'in a new worktree' : 'in the same folder'}, p50`,
      measured: ms(wait),
      ...(way === 'terminals' && { target: '150 ms', met: wait <= 150 }),
    });
  }
}

async function measureSprint(bench: Bench, way: string, start: (project: Project) => Promise<Play>): Promise<void> {
  const project = await Project.create(bench);
  const model = await withClaude(bench, project, scriptedTeam());
  const play = await start(project);
  const stories: ModelRequest[][] = [];
  for (let number = 1; number <= (bench.options.quick ? 2 : 10); number++) {
    const before = model.requests.length;
    await play(`Please add feature ${storyId(number)}`, storyId(number));
    stories.push(model.requests.slice(before));
  }
  await project.quintet('down');
  for (const error of model.errors) throw error;

  // The turn in which the Manager hears the person's request is not a wake-up.
  const wakeUps = model.turns.length / stories.length - 1;
  const perStory = (total: number): string => count(Math.round(total / stories.length));
  bench.report({ what: `${way}: wake-ups a story`, measured: rounded(wakeUps), target: '6', met: wakeUps <= 6 });
  bench.report({ what: `${way}: requests a story`, measured: rounded(model.requests.length / stories.length) });
  bench.report({ what: `${way}: bytes sent a story`, measured: perStory(bytesOf(model.requests)) });
  bench.report({
    what: `${way}: share that repeats an earlier request’s start`,
    measured: `${rounded(100 * repeatedShare(model.requests))}%`,
  });
  for (const manager of [false, true]) {
    const [first = 0, last = 0] = [stories[0], stories.at(-1)].map((story = []) =>
      bytesOf(story.filter((request) => isManager(request) === manager)),
    );
    bench.report({
      what: `${way}: the ${manager ? 'Manager’s' : 'workers’'} bytes, story ${stories.length}`,
      measured: count(last),
      comparedWith: `${times(last / first)} story 1`,
      ...(!manager && { target: '1.1× story 1', met: last <= 1.1 * first }),
    });
  }
  reportWaking(bench, way, project, model);
}

export const measure: Area = async (bench) => {
  await measureSprint(bench, 'terminals', inTerminals);
  await measureSprint(bench, 'headless', headless);
};
