// Workflows that did not pass on an earlier commit, and that the last push did not start.
import { expect, test } from 'vitest';
import { answer, blocker, consented, pollAt, pushEmpty, questions } from '../support/github/ci.ts';
import { openPull } from '../support/github/repo.ts';

const files = { '.github/workflows/ci.yml': 'on: {push: {paths: [greeting.txt]}}\n' };
const run = (hub, outcome) => hub.ci(1, 'unit', outcome, '', { event: 'push' });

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
  expect(questions(crew)).toEqual([expect.stringMatching(/ci\.yml has a job, unit, that failed on.*Push a change/)]);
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

const CI = '.github/workflows/ci.yml';
const onPulls = { [CI]: 'on: {pull_request: {paths: [docs/**]}}\n' };

/** Has the developer answer a comment with a change to the story. */
async function revise({ hub, crew, repo }, change) {
  crew.reason = 'It was asked for';
  hub.say(1, 'comments', 'owner', { body: 'Please change this.' });
  await crew.poll();
  change(repo.at((await crew.turn()).worktree));
  await crew.fix();
  await crew.poll();
}

async function mergeLater({ crew }) {
  await crew.send('human', 'merge-approved');
  await pollAt(crew, 6);
  return [questions(crew), crew.story().stage];
}

test.each([
  ['is deleted', (tree) => tree.git('rm', CI)],
  ['is renamed', (tree) => tree.git('mv', CI, '.github/workflows/docs.yml')],
  ['no longer has a changed file in its paths', (tree) => tree.git('rm', 'docs/a.md')],
])('nobody is asked about an earlier run of a workflow that %s', async (_, change) => {
  const site = await openPull({ files: onPulls, story: { files: { 'docs/a.md': 'A\n' } } });
  site.hub.ci(1, 'unit', 'failure');
  await revise(site, change);
  site.hub.ci(1, 'unit', 'success', '', { file: 'docs.yml' });
  expect(await mergeLater(site)).toEqual([[], 'merged']);
});

test('nobody is asked about the failure of an invalid file that is mended, and is not for pull requests', async () => {
  const site = await openPull({ files: { [CI]: 'on: {push: {tags: [v*]}\n' } });
  run(site.hub, 'startup_failure');
  await revise(site, (tree) => tree.commit({ [CI]: 'on: {push: {tags: [v*]}}\n' }));
  expect(await mergeLater(site)).toEqual([[], 'merged']);
});

test('a workflow that only the opening of a pull request starts still counts after a push', async () => {
  const site = await consented({ files: { [CI]: 'on: {pull_request: {types: [opened]}}\n' } });
  site.hub.ci(1, 'unit', 'startup_failure');
  await pushEmpty(site);
  await pollAt(site.crew, 6);
  expect(questions(site.crew)).toEqual([expect.stringMatching(/ci\.yml failed at start-up on.*No push starts/)]);
  expect(questions(site.crew)[0]).not.toContain('Push a change');
});

test('each event’s new run settles its earlier one, though their jobs share names', async () => {
  const site = await openPull({ files: { [CI]: 'on: [push, pull_request]\n' } });
  const both = (name, outcome, events) => {
    for (const event of events) site.hub.ci(1, name, outcome, '', { event, workflow_id: 1 });
  };
  both('unit (18)', 'failure', ['pull_request', 'push']);
  await revise(site, () => {});
  both('unit (22)', 'success', ['push', 'pull_request']);
  expect(await mergeLater(site)).toEqual([[], 'merged']);
});

test('a run that the next push cancels is settled by the run of that push', async () => {
  const site = await openPull({ files: { [CI]: 'on: pull_request\n' } });
  site.hub.ci(1, 'unit', null);
  await revise(site, () => {});
  site.hub.runs[0].conclusion = 'cancelled';
  site.hub.ci(1, 'unit', 'success');
  expect(await mergeLater(site)).toEqual([[], 'merged']);
});

test('a failure follows its workflow to a new name under which it has not run', async () => {
  const site = await openPull({
    files: { [CI]: 'on: {push: {paths: [docs/**]}}\n' },
    story: { files: { 'docs/a.md': 'A\n' } },
  });
  site.hub.ci(1, 'unit', 'failure', '', { event: 'push', file: 'ci.yml@main' });
  await revise(site, (tree) => tree.git('mv', CI, '.github/workflows/docs.yml'));
  expect((await mergeLater(site))[0]).toEqual([expect.stringContaining('docs.yml has a job, unit, that failed on')]);
});

test('nobody is asked about an earlier run of a workflow that has been switched off', async () => {
  const site = await openPull({ files: { [CI]: 'on: pull_request\n' } });
  site.hub.ci(1, 'unit', 'failure');
  site.hub.disabled = ['ci.yml'];
  await revise(site, () => {});
  expect(await mergeLater(site)).toEqual([[], 'merged']);
});

test('a story does not rename away the failure of a workflow that GitHub takes from the default branch', async () => {
  const site = await openPull({ files: { [CI]: 'on: {pull_request_target: {types: [opened]}}\n' } });
  site.hub.ci(1, 'unit', 'failure', '', { event: 'pull_request_target' });
  await revise(site, (tree) => tree.git('mv', CI, '.github/workflows/docs.yml'));
  expect((await mergeLater(site))[0]).toEqual([expect.stringContaining('ci.yml has a job, unit, that failed on')]);
});

test('a run whose path ends in a ref has started, though it skipped its jobs', async () => {
  const site = await consented({ files });
  site.hub.ci(1, 'unit', 'skipped', '', { event: 'push', file: 'ci.yml@main' });
  await pushEmpty(site);
  await pollAt(site.crew, 6);
  expect([questions(site.crew), site.crew.story().stage]).toEqual([[], 'merged']);
});

test('a run that is queued on an earlier commit is waited for, though another event has run its file since', async () => {
  const site = await consented({ files: { [CI]: 'on: {push: {paths: [greeting.txt]}, pull_request: }\n' } });
  run(site.hub, 'queued');
  await pushEmpty(site);
  site.hub.ci(1, 'lint', 'success');
  await site.crew.poll();
  expect(blocker(site.crew)).toBe('the queued check ci.yml (push) to run');
});

test('each workflow that was due before a push and never started is put to the person, and no other', async () => {
  const on = {
    opened: '{pull_request: {types: [opened]}}',
    target: '{pull_request_target: {types: [opened]}}',
    ready: '{pull_request: {types: [opened, ready_for_review]}}',
    review: 'pull_request_review',
    passed: '{pull_request: {types: [opened]}}',
    skipped: '{pull_request: {types: [ready_for_review]}}',
    label: '{pull_request: {types: [labeled]}}',
    docs: '{pull_request: {types: [opened], paths: [docs/**]}}',
  };
  const workflows = Object.entries(on).map(([name, events]) => [`.github/workflows/${name}.yml`, `on: ${events}\n`]);
  const site = await consented({ files: Object.fromEntries(workflows) });
  const { hub, crew } = site;
  const now = Date.now();
  hub.pull().events.push({ event: 'ready_for_review', created_at: new Date(now).toISOString() });
  hub.say(1, 'reviews', 'writer', { state: 'APPROVED', submitted_at: new Date(now).toISOString() });
  hub.ci(1, 'ready', 'skipped', '', { file: 'ready.yml', started: now - 1000 });
  hub.ci(1, 'passed', 'success', '', { file: 'passed.yml' });
  hub.ci(1, 'skipped', 'skipped', '', { file: 'skipped.yml', started: now });
  crew.ahead = 2000;
  await pushEmpty(site);
  await pollAt(crew, 6);
  const asked = questions(crew)
    .join()
    .match(/\w+(?=\.yml never started on)/g);
  expect(asked).toEqual(['opened', 'ready', 'review', 'target']);
  await answer(crew, 'skip');
  await crew.poll();
  expect(crew.story().stage).toBe('merged');
});

test('a workflow that a deployment set off is still due after a push that had no deployment', async () => {
  const site = await openPull({ files: { [CI]: 'on: deployment_status\n' } });
  site.hub.ci(1, 'e2e', 'success', '', { event: 'deployment_status' });
  await pushEmpty(site);
  await pushEmpty(site);
  expect((await mergeLater(site))[0]).toEqual([expect.stringContaining('ci.yml never started on')]);
});

test('nobody is asked about a workflow for a base that the pull request did not have when it was opened', async () => {
  const site = await openPull({ files: { [CI]: 'on: {pull_request: {types: [opened], branches: [main]}}\n' } });
  site.hub.pull().events.push({ event: 'base_ref_changed', created_at: new Date().toISOString() });
  await pushEmpty(site);
  expect(await mergeLater(site)).toEqual([[], 'merged']);
});

test('a run from the draft, or of another event, does not stand for one that never started before a push', async () => {
  const site = await consented({
    files: {
      '.github/workflows/ready.yml': 'on: {pull_request: {types: [opened, ready_for_review]}}\n',
      '.github/workflows/both.yml': 'on: {push: {paths: [greeting.txt]}, pull_request: {types: [opened]}}\n',
    },
  });
  const { hub, crew } = site;
  hub.ci(1, 'lint', 'success', '', { file: 'ready.yml', started: Date.now() - 1000, later: { e2e: 'skipped' } });
  hub.ci(1, 'unit', 'success', '', { file: 'both.yml', event: 'push' });
  hub.pull().events.push({ event: 'ready_for_review', created_at: new Date().toISOString() });
  crew.ahead = 2000;
  await pushEmpty(site);
  await pollAt(crew, 6);
  expect(questions(crew)).toEqual([expect.stringMatching(/both\.yml never started on.*ready\.yml never started on/)]);
});

test('a draft’s run that is rerun does not stand for the run that leaving draft sets off', async () => {
  const { hub, crew } = await consented({
    files: { [CI]: 'on: {pull_request: {types: [opened, ready_for_review]}}\n' },
  });
  const now = Date.now();
  hub.pull().events.push({ event: 'ready_for_review', created_at: new Date(now).toISOString() });
  hub.ci(1, 'lint', 'success', '', { created: now - 1000, started: now + 1000, later: { e2e: 'skipped' } });
  await crew.poll();
  expect(crew.story().stage).not.toBe('merged');
  expect(blocker(crew)).toBe('the check ci.yml (pull_request) to start');
});

test('a path that starts with a repository’s name is of the story’s own file only if that is its repository', async () => {
  const site = await openPull({ files: { ...onPulls, '.github/workflows/e2e.yml': 'on: deployment_status\n' } });
  site.hub.ci(1, 'unit', 'failure', '', { from: 'acme/shop', file: 'ci.yml@main' });
  site.hub.ci(1, 'scan', 'failure', '', { from: 'acme/policy', file: 'scan.yml@main' });
  site.hub.ci(1, 'e2e', 'success', '', { from: 'acme/shop', file: 'e2e.yml@main', event: 'deployment_status' });
  await revise(site, (tree) => tree.git('rm', CI));
  const [[asked]] = await mergeLater(site);
  expect(asked.match(/(?<=The check )\S+/g).sort()).toEqual(['e2e.yml', 'scan.yml']);
  expect(asked).toContain('though a deployment set it off before');
});
