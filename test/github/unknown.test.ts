// What Quintet cannot see, or what GitHub has not answered, is never taken for a yes.
import { expect, test } from 'vitest';
import { answer, blocker, consented, pollAt, questions } from '../support/github/ci.ts';

const QUEUED = [{ event: 'added_to_merge_queue' }];
const REFUSAL = { body: { errors: [{ type: 'UNPROCESSABLE', message: 'Not now' }] } };
const workflow = (on) => ({ '.github/workflows/ci.yml': `on: ${on}\n` });
const onGraphql = (hub, answer) => hub.server.faults.push({ match: /graphql/, times: 1, answer });

async function withQueue() {
  const site = await consented();
  site.hub.queue = true;
  return site;
}

test('a queue takes no merge past checks that the token cannot read, and the person is asked last', async () => {
  const { hub, crew } = await withQueue();
  hub.mayReadChecks = false;
  hub.protection = { checks: [], approvals: 1, strict: false };
  await crew.poll();
  expect(blocker(crew)).toBe('1 required approving review');
  hub.say(1, 'reviews', 'writer', { state: 'APPROVED' });
  for (const state of ['blocked', 'behind']) {
    hub.pull().fields.mergeable_state = state;
    await crew.poll();
    expect([hub.pull().events, questions(crew)]).toEqual([[], [expect.stringContaining('may have failed')]]);
  }
  await answer(crew, 'skip');
  await crew.poll();
  expect(hub.pull().events).toEqual(QUEUED);
});

test('a skipped job hides no check that the token cannot read', async () => {
  const { hub, crew } = await consented();
  hub.mayReadChecks = false;
  hub.ci(1, 'e2e', 'unpaid');
  await crew.poll();
  await answer(crew, 'skip');
  await crew.poll();
  expect(questions(crew)).toEqual([expect.stringContaining('may have failed')]);
});

test('a green job stands for no workflow where the token cannot read Actions', async () => {
  const { hub, crew } = await consented({ files: workflow('pull_request') });
  hub.server.faults.push({ match: /actions\/runs$/, times: 99, answer: { status: 403 } });
  hub.ci(1, 'unit', 'success');
  await pollAt(crew, 36);
  expect(questions(crew)).toEqual([expect.stringContaining('ci.yml cannot be seen')]);
});

test('a branch that is behind hides no failure on the test merge from the queue', async () => {
  const { hub, crew } = await withQueue();
  hub.pull().fields.mergeable_state = 'behind';
  hub.statuses.push({ commit: 'merge1', id: hub.nextId(), context: 'build', state: 'failure' });
  await crew.poll();
  expect([hub.pull().events, crew.story().duty.kind]).toEqual([[], 'build']);
});

test('after a lost entry, a refusal of the merge takes the pull request out of the queue', async () => {
  const { hub, crew, commit } = await withQueue();
  onGraphql(hub, 'lose');
  await crew.poll().catch(() => {});
  await crew.team.bus.offer({ from: 'clerk', type: 'merge-refused', story: '001', payload: { commit, reason: 'No.' } });
  await crew.poll();
  expect(hub.pull().events).toEqual([...QUEUED, { event: 'removed_from_merge_queue' }]);
});

test('the queue itself says whether a refused entry or removal took place', async () => {
  const { hub, crew } = await withQueue();
  hub.pull().events.push(...QUEUED);
  onGraphql(hub, REFUSAL);
  await crew.poll();
  expect(blocker(crew)).toBe('its turn in the merge queue');
  hub.say(1, 'comments', 'owner', { body: 'Wait, this is wrong.' });
  onGraphql(hub, REFUSAL);
  await expect(crew.poll()).rejects.toThrow(/keeps it in the merge queue \(Not now\)/);
  await crew.poll();
  expect(hub.pull().events.at(-1)).toEqual({ event: 'removed_from_merge_queue' });
});

test('a check that fails in the queue takes the pull request out until its second run has passed', async () => {
  const { hub, crew } = await withQueue();
  await crew.poll();
  hub.ci(1, 'e2e', 'failure');
  await crew.poll();
  expect(hub.pull().events.at(-1)).toEqual({ event: 'removed_from_merge_queue' });
  hub.ci(1, 'e2e', 'success');
  await crew.poll();
  expect(hub.pull().events.slice(2)).toEqual(QUEUED);
});

test('a rerun that GitHub fails on is asked for again, costs no round, and holds up nothing else', async () => {
  const { repo, hub, crew } = await withQueue();
  await crew.poll();
  hub.ci(1, 'e2e', 'failure');
  hub.server.faults.push({ match: /rerun/, times: 2, answer: { status: 502 } });
  for (const minutes of [0, 5]) await expect(pollAt(crew, minutes)).rejects.toThrow(/GitHub is failing \(502/);
  expect([hub.pull().events.at(-1), blocker(crew), questions(crew)]).toEqual([
    { event: 'removed_from_merge_queue' },
    'the failed check e2e to pass',
    [],
  ]);
  await crew.poll();
  expect([repo.lines('ci-rerun').length, hub.runs[0].conclusion, crew.story().spent.pull]).toEqual([1, null, 0]);
});

test('a rerun whose reply was lost is not asked for again for the run’s other job', async () => {
  const { hub, crew } = await consented();
  hub.ci(1, 'unit', 'failure', '', { later: { gate: 'failure' } });
  hub.server.faults.push({ match: /rerun/, times: 1, answer: 'lose' });
  await expect(crew.poll()).rejects.toThrow(/cannot be reached/);
  expect([hub.server.calls.filter(({ line }) => /rerun/.test(line)).length, await crew.turn()]).toEqual([1, null]);
});

test('a reply that breaks off does not say that there is no queue', async () => {
  const { hub, crew } = await consented();
  hub.queue = 'classic';
  onGraphql(hub, 'cut');
  await expect(crew.poll()).rejects.toThrow(/cannot be reached/);
  await crew.poll();
  expect(hub.pull().events).toEqual(QUEUED);
});

test('a draft is the person’s where GitHub refuses its history, or to mark it ready', async () => {
  const { hub, crew } = await consented({ config: { github: { draft: true } } });
  hub.server.faults.push({ match: /events$/, times: 1, answer: { status: 410, body: { message: 'Gone' } } });
  await crew.poll();
  expect(crew.story().pull.refusal.reason).toMatch(/draft.*Gone/);
  await crew.send('human', 'merge-approved');
  onGraphql(hub, REFUSAL);
  await crew.poll();
  expect([crew.story().pull.refusal.reason, hub.pull().fields.draft]).toEqual([
    expect.stringContaining('Not now'),
    true,
  ]);
});

test('no developer is blamed for GitHub’s internal error, or for the start-up of a workflow that they left alone', async () => {
  const { hub, crew } = await consented();
  hub.mayRerun = false;
  hub.ci(1, 'unit', 'internal');
  hub.ci(1, 'lint', 'startup_failure', '', { file: 'lint.yml' });
  await crew.poll();
  expect([await crew.turn(), questions(crew)]).toEqual([
    null,
    [expect.stringMatching(/lint\.yml failed at start-up, though.*unit was stopped by an internal error/)],
  ]);
});

test('a workflow for a request to review gets a minute to show up', async () => {
  const { crew } = await consented({ files: workflow('{pull_request: {types: [review_requested]}}') });
  await crew.poll();
  expect(blocker(crew)).toBe('the check ci.yml to start');
  await pollAt(crew, 2);
  expect(crew.story().stage).toBe('merged');
});
