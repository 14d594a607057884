import { expect, test } from 'vitest';
import { factsOf } from '../../bus/views/retro.ts';
import { REFUSED } from '../support/refusal.ts';
import { teamRepo } from '../support/repo.ts';
import { build, claim, createStory, DEVELOPER, REVIEWER, TESTER } from '../support/story.ts';
import { developer, tester, worldAt } from '../support/world.ts';

test('a story’s figures come from the log', () => {
  const world = worldAt('testing');
  const pass = (minutes) => Object.assign(world, { now: world.now + minutes * 60_000 });
  pass(2).claim(tester);
  pass(3).send(tester, 'bug-found', { title: 'Crash', steps: 'Run', expected: 'No', actual: 'Yes' });
  world.send(developer, 'usage-recorded', { cost: 1.5 }, { story: '001' });
  world.send('clerk', 'story-parked', { parked: { reason: 'Slow.', next: '', positions: [] } }, { story: '001' });
  pass(10).send('human', 'story-resumed', {}, { story: '001' });
  world.advance('pr-open');
  pass(20).advance('merged');
  expect(factsOf(world.state, ['001'], world.lines, pass(99).now)).toMatchObject([
    {
      ...{ lead: 35 * 60_000, worked: 3 * 60_000, waitedInQueue: 2 * 60_000, waitedForPerson: 30 * 60_000 },
      ...{ rounds: 1, bugs: 1, parks: 1, cost: { cost: 1.5 }, setbacks: ['bug-found: Crash', 'parked: Slow.'] },
    },
  ]);
});

test('a retro takes the person’s view, then each role’s; its rules count once accepted, in just their briefs', async () => {
  const repo = await teamRepo();
  await createStory(repo, { lane: 'tiny' });
  await build(repo, { 'src/api/a.js': '' });
  await repo.quintet('story', 'cancel', '001');
  await repo.quintet('retro', 'start', 'Too', 'slow');
  expect(await repo.next('manager')).toBeNull();
  for (const role of [DEVELOPER, REVIEWER, TESTER]) {
    expect((await claim(repo, role, 'reflect')).brief).toMatch(/Too slow[\s\S]*001 Add a greeting/);
    await repo.send(role, 'lesson-learnt', { text: `Lesson of ${role}` });
  }
  const rules = [
    { name: 'api', brief: 'Version each route.', targets: { duties: ['review-code'], paths: ['src/api/**'] } },
    { name: 'vague', brief: 'Be careful.', targets: {} },
  ];
  await claim(repo, 'manager', 'retro');
  const { payload } = await repo.send('manager', 'retro-written', { summary: 'Fine.', rules });
  expect(repo.read(payload.text.match(/implementations\S+retro\.md/)[0])).toMatch(
    /Fine\.[\s\S]*Lesson of tester[\s\S]*Version each route/,
  );
  expect((await repo.run(['rule', 'accept', 'api'], { env: { CLAUDECODE: '1' } })).exitCode).toBe(REFUSED);
  await repo.quintet('rule', 'accept', 'api');
  repo.write({
    'implementations/rules/mine.md':
      '\uFEFF---\r\nbrief: Name things plainly.\r\ntargets: [senior-developer]\r\n---\r\n',
    'implementations/rules/elsewhere.md': '---\nbrief: Mind the schema.\ntargets:\n  paths: db/**\n---\n',
    'implementations/rules/wrong.md': '---\nbrief: Never shown.\ntargets: [testr]\n---\n',
  });
  expect((await repo.json('rule', 'list')).faults).toEqual([expect.stringContaining('wrong.md')]);

  const rulesIn = ({ brief }) => brief.match(/Version each|Be careful|Name things|Mind the|Never shown/g);
  await createStory(repo, { lane: 'tiny' });
  expect(rulesIn(await claim(repo, DEVELOPER, 'build'))).toEqual(['Name things']);
  await build(repo, { 'src/api/b.js': '' });
  expect(rulesIn(await claim(repo, REVIEWER, 'review-code'))).toEqual(['Version each']);

  for (let at = 0; at < 30; at++)
    repo.write({ [`implementations/rules/all-${at}.md`]: `---\nbrief: ${'x'.repeat(190)}\n---\n` });
  const { brief } = await claim(repo, REVIEWER, 'review-code');
  expect([brief.match(/x{190}/g).length, brief]).toEqual([
    10,
    expect.stringMatching(/Version each[\s\S]*Left out for room: 20 rules/),
  ]);
});
