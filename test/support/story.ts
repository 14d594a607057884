export const DEVELOPER = 'senior-developer';
export const REVIEWER = 'pair-programmer';
export const TESTER = 'tester';

export const STORY = { title: 'Add a greeting', body: 'Greet people.', acceptance: ['A greeting file exists'] };

/** Files a story as the Manager and returns its id. */
export async function createStory(repo, fields = {}) {
  return (await repo.send('manager', 'story-created', { ...STORY, ...fields })).story;
}

/** Claims a role's next duty, which must be this one, and returns `{ duty, story, worktree, brief }`. */
export async function claim(repo, who, duty) {
  const next = await repo.next(who);
  if (next?.duty !== duty) throw new Error(`Expected ${duty} to be due to ${who}, but got ${JSON.stringify(next)}`);
  return next;
}

/** Claims a duty and answers it. Returns the stored line. */
export async function answer(repo, who, duty, type, payload = {}) {
  const { story } = await claim(repo, who, duty);
  return repo.send(who, type, payload, { story });
}

let builds = 0;

/** Claims the build, commits `files` (by default a change to greeting-<story>.txt) and sends `story-done`. */
export async function build(repo, files) {
  const { story, worktree } = await claim(repo, DEVELOPER, 'build');
  repo.at(worktree).commit(files ?? { [`greeting-${story}.txt`]: `Hello ${++builds}\n` });
  return repo.send(DEVELOPER, 'story-done', { summary: 'Added the greeting.' }, { story });
}

const steps = {
  planning: (repo) => answer(repo, DEVELOPER, 'plan', 'plan-ready-for-review', { plan: 'Write the file.' }),
  'plan-review': (repo) => answer(repo, REVIEWER, 'review-plan', 'plan-approved'),
  building: (repo, { files }) => build(repo, files),
  'code-review': (repo) => answer(repo, REVIEWER, 'review-code', 'code-approved'),
  testing: (repo, { acceptance = STORY.acceptance }) =>
    answer(repo, TESTER, 'test', 'story-verified', { evidence: acceptance.map((text) => `Saw: ${text}`) }),
  verified: (repo) => repo.quintet('clerk', '--once'),
  'pr-open': (repo, _, id) => repo.quintet('merge', id),
};

const STAGES = [...Object.keys(steps), 'merged'];

/**
 * Plays every role, approving everything, until story `id` is at `stage`. Its duties must be the first that are due.
 * `files` is what the developer commits; `acceptance` is needed when the story has more than one criterion.
 */
export async function advance(repo, id, stage, options = {}) {
  let now = (await repo.story(id)).stage;
  // Asking `status` after every step would double the processes, so the line that a step stores tells the stage.
  while (now !== stage && steps[now]) {
    const line = await steps[now](repo, options, id);
    now = line?.to === 'clerk' ? 'verified' : STAGES[STAGES.indexOf(now) + 1];
  }
  const story = await repo.story(id);
  if (story.stage !== stage) throw new Error(`Story ${id} stopped at ${story.stage} on its way to ${stage}.`);
  return story;
}

/** Files a story with `fields` and advances it to `stage`. Returns it as `status` shows it. */
export async function storyAt(repo, stage, { files, ...fields } = {}) {
  return advance(repo, await createStory(repo, fields), stage, { files, acceptance: fields.acceptance });
}
