// Workflows that did not pass on an earlier commit, and that the last push did not start.
import { expect, test } from 'vitest';
import { answer, blocker, consented, pollAt, questions } from '../support/github/ci.ts';

const files = { '.github/workflows/ci.yml': 'on: {push: {paths: [greeting.txt]}}\n' };
const run = (hub, outcome) => hub.ci(1, 'unit', outcome, '', { event: 'push' });

async function pushEmpty({ clone, crew, branch }) {
  clone.git('fetch', '--quiet');
  clone.git('switch', '--quiet', branch);
  clone.git('commit', '--quiet', '--allow-empty', '--message=Start CI');
  clone.git('push', '--quiet');
  await crew.poll();
  await crew.poll();
}

test.each([
  ['startup_failure', 'failed at start-up'],
  [undefined, 'never started'],
])('an empty commit does not get a story past a workflow with paths (%s)', async (outcome, cause) => {
  const site = await consented({ files });
  const { hub, crew, commit } = site;
  if (outcome) run(hub, outcome);
  await pushEmpty(site);
  await pollAt(crew, 6);
  expect(questions(crew)).toEqual([expect.stringContaining(`ci.yml ${cause} on ${commit.slice(0, 7)}`)]);
  await answer(crew, 'skip');
  await crew.poll();
  expect(crew.story().stage).toBe('merged');
});

test('a run that goes on at an earlier commit is waited for, and its outcome counts two pushes later', async () => {
  const site = await consented({ files });
  const { hub, crew } = site;
  run(hub, null);
  await pushEmpty(site);
  await pushEmpty(site);
  expect(blocker(crew)).toBe('the check ci.yml to finish');
  hub.runs[0].conclusion = 'failure';
  await pollAt(crew, 6);
  expect(questions(crew)).toEqual([expect.stringMatching(/ci\.yml has a job, unit, that failed on.*rerun it on/)]);
  hub.runs[0].conclusion = 'success';
  await crew.poll();
  expect([questions(crew), crew.story().stage]).toEqual([[], 'merged']);
});

test('a pass on a commit in between settles an earlier failure', async () => {
  const site = await consented({ files });
  const { hub, crew } = site;
  run(hub, 'startup_failure');
  await pushEmpty(site);
  run(hub, 'success');
  await pushEmpty(site);
  expect(crew.story().stage).toBe('merged');
});
