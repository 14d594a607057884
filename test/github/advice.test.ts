import { expect, test } from 'vitest';
import { answer, blocker, consented, pollAt, pushEmpty, questions } from '../support/github/ci.ts';

const question = (crew) => crew.team.bus.state.questions[0];
const writes = (hub) => hub.server.calls.flatMap(({ line }) => /^POST .*runs\/\d+\/(.*)/.exec(line)?.[1] ?? []);

test.each(['pull_request', 'pull_request_target'])(
  'a %s run that failed at start-up needs a new commit, and an empty one costs no round',
  async (event) => {
    const { hub, crew, clone, branch } = await consented({ files: { '.github/workflows/ci.yml': `on: ${event}\n` } });
    hub.ci(1, 'unit', 'startup_failure', '', { event });
    await crew.poll();
    expect(question(crew)).toMatchObject({
      options: ['wait', 'skip', 'fix'],
      text: expect.stringContaining(`push a commit to ${branch}`),
    });
    await answer(crew, question(crew).recommended);
    await pushEmpty({ clone, crew, branch });
    expect([blocker(crew), crew.story().spent.pull]).toEqual(['the check ci.yml to start', 0]);
    hub.ci(1, 'unit', 'success', '', { event });
    await crew.poll();
    expect(crew.story().stage).toBe('merged');
  },
);

test('a rerun that GitHub has refused is not advised again', async () => {
  const { hub, crew } = await consented();
  hub.ci(1, 'unit', 'unpaid');
  await crew.poll();
  await answer(crew, 'rerun');
  const message = 'Unable to retry this workflow run because it was created over a month ago';
  hub.server.faults.push({ match: /rerun/, times: 9, answer: { status: 403, body: { message } } });
  await crew.poll();
  expect(question(crew)).toMatchObject({
    recommended: 'wait',
    text: expect.stringMatching(/billing.*GitHub refused Quintet’s rerun.*push a commit/),
  });
});

test('a refused rerun is asked for again after some minutes, and not at each poll', async () => {
  const { hub, crew } = await consented();
  hub.mayRerun = false;
  hub.ci(1, 'unit', 'cancelled');
  for (const minutes of [0, 0, 1]) await pollAt(crew, minutes);
  expect(writes(hub)).toEqual(['rerun-failed-jobs']);
  hub.mayRerun = true;
  await pollAt(crew, 6);
  expect([questions(crew), hub.runs[0].conclusion]).toEqual([[], null]);
});

test('an environment’s timer is not started afresh, by advice or along with a hung job', async () => {
  const { hub, crew } = await consented();
  hub.ci(1, 'preview', 'waiting');
  await pollAt(crew, 61);
  expect(question(crew).recommended).toBe('wait');
  hub.ci(1, 'unit', null, '', { file: 'unit.yml' });
  await answer(crew, 'wait');
  await pollAt(crew, 122);
  await answer(crew, 'rerun');
  await crew.poll();
  expect(hub.runs.map(({ conclusion }) => conclusion)).toEqual(['waiting', 'cancelled']);
});

test('an app’s check that has ended and asks for action is not said to wait for a run', async () => {
  const { hub, crew, commit } = await consented();
  hub.appChecks.push({ commit, id: 1, name: 'DCO', conclusion: 'action_required' });
  await crew.poll();
  await answer(crew, 'wait');
  expect(blocker(crew)).toBe('the held check DCO to be dealt with on GitHub');
});

test.each([
  ['push', '{paths-ignore: [docs/**]}', '`paths-ignore`'],
  ['pull_request', '{types: [opened]}', 'No push starts a workflow whose `types` leave out `synchronize`'],
])('an empty commit is not promised to start a workflow on %s with %s', async (event, filter, named) => {
  const { hub, crew } = await consented({ files: { '.github/workflows/ci.yml': `on: {${event}: ${filter}}\n` } });
  hub.ci(1, 'unit', 'startup_failure', '', { event });
  await crew.poll();
  expect(question(crew).text).toContain(named);
});

test('a check that GitHub calls not rerequestable is not asked for at each poll', async () => {
  const { hub, crew, commit } = await consented();
  hub.appChecks.push({ commit, id: 1, name: 'scan', conclusion: 'cancelled' });
  const body = { message: 'This check run is not rerequestable' };
  hub.server.faults.push({ match: /rerequest/, times: 9, answer: { status: 422, body } });
  for (const minutes of [0, 0, 1]) await pollAt(crew, minutes);
  expect(writes(hub)).toEqual(['rerequest']);
});
