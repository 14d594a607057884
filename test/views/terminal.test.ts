import fc from 'fast-check';
import { eastAsianWidth } from 'get-east-asian-width';
import { expect, test } from 'vitest';
import { noUsage } from '../../bus/protocol/core/state.ts';
import { cacheVerdict, costsOf } from '../../bus/views/cost.ts';
import { costRows } from '../../bus/views/cost-text.ts';
import { escalationsOf } from '../../bus/views/escalations.ts';
import { render } from '../../bus/views/layout.ts';
import { NOT_OBSERVED } from '../../bus/views/observed.ts';
import { statusOf } from '../../bus/views/status.ts';
import { statusRows } from '../../bus/views/status-text.ts';
import { whyOf, whyRows } from '../../bus/views/why.ts';
import { developer, reviewer, tester, World, worldAt } from '../support/world.ts';

const observed = (world, rest = {}) => ({ ...NOT_OBSERVED, now: world.now, ...rest });
const status = (world, rest) => render(statusRows(statusOf(world.state, observed(world, rest))));
const why = (world, id, rest) => whyOf(world.state, observed(world, rest), world.state.stories[id], world.lines);
const join = (world, agent) =>
  world.send(agent, 'agent-joined', { mark: { pid: 1, started: '', host: '' }, runner: 'command', version: 'x' });
const ask = (world, text) => world.answer(developer, 'question', { text, recommended: text, reversible: false });

test('status puts what needs you first, then the stories, then each agent with its duty and its age', () => {
  const world = worldAt('pr-open');
  world.create({ title: 'Second' });
  ask(world, 'Which format?');
  world.create({ title: 'Third' });
  join(world, developer);
  world.claim(developer);
  world.now += 5 * 60_000;
  expect(status(world)).toMatch(
    /^Needs you\n.*q1.*Which format\?[\s\S]*quintet merge 001[\s\S]*003 planning +Third[\s\S]*senior-developer-a +plan 003 +5m$/,
  );
});

test('status stays short after thousands of stories', () => {
  const world = new World();
  for (let made = 0; made < 3000; made += 1) {
    world.send('human', 'story-cancelled', {}, { story: world.create() });
    world.state.otherDuties = [];
  }
  world.create({ title: 'The open one' });
  expect(status(world)).toMatch(/1 open, 3000 finished\n.*The open one[\s\S]*and 2997 more/);
  expect(status(world).split('\n').length).toBeLessThan(12);
});

test('any text fits 80 columns, and brings no escape code of its own', () => {
  const piece = fc.constantFrom('\u001b[2J', '\u009b', '\r', '\n', '\t', '漢字', '👩‍💻', ' ', 'a/b', 'x'.repeat(90));
  const text = fc.array(piece, { maxLength: 40 }).map((pieces) => `T${pieces.join('')}`);
  const fits = fc.property(text, (hostile) => {
    const world = new World();
    world.create({ title: hostile.slice(0, 300) });
    ask(world, hostile);
    world.send(developer, 'permission-requested', { tool: hostile, summary: hostile });
    world.send('human', 'team-paused', { reason: hostile });
    const notes = [world.send(tester, 'note', { text: hostile }, { to: 'human' })];
    const rows = [
      ...statusRows(statusOf(world.state, observed(world, { notes }))),
      ...whyRows(why(world, '001'), world.lines, world.now),
      ...costRows(costsOf(world.state), true),
    ];
    for (const row of render(rows).split('\n')) {
      expect(row).not.toMatch(/\p{Cc}/u);
      const visible = [...row.replaceAll('\u200d', '')];
      expect(visible.reduce((sum, each) => sum + eastAsianWidth(each.codePointAt(0)), 0)).toBeLessThanOrEqual(80);
    }
  });
  fc.assert(fits, { seed: 7, numRuns: 60 });
});

test('why names who owes the next step, whether they are alive, and the command that unblocks it', () => {
  const world = worldAt('plan-review');
  expect(why(world, '001')).toMatchObject({ owedBy: 'pair-programmer', alive: false, next: 'quintet pair-programmer' });
  join(world, reviewer);
  world.claim(reviewer);
  expect(why(world, '001')).toEqual(expect.objectContaining({ agent: reviewer, alive: true }));
  expect(why(world, '001').next).toBeUndefined();
  expect(why(world, '001', { dead: [reviewer] })).toMatchObject({ alive: false, next: 'quintet pair-programmer' });
  expect(status(world, { dead: [reviewer] })).toMatch(
    /Pair Programmer, who is not running[\s\S]*gone; held review-plan/,
  );
  world.send(reviewer, 'permission-requested', { tool: 'Bash', summary: 'ls' });
  expect(why(world, '001').next).toBe('quintet allow p1');
  const child = world.create({ depends_on: ['001'] });
  expect(why(world, child)).toMatchObject({ waitsFor: 'story 001 to merge', next: 'quintet why 001' });
  world.send('human', 'team-paused', { reason: 'lunch' });
  expect(why(world, '001').next).toBe('quintet resume');

  const ready = worldAt('pr-open');
  const { commit } = ready.send('human', 'merge-approved', {}, { story: '001' }).payload;
  ready.send('clerk', 'merge-refused', { commit, reason: 'Stash first.' }, { story: '001' });
  expect(why(ready, '001')).toMatchObject({
    owedBy: 'human',
    next: 'quintet merge 001',
    detail: expect.stringMatching('Stash first'),
  });
});

test('a cost that was not reported is unknown, and a sum that lacks some is a lower bound', () => {
  const world = worldAt('planning');
  world.send(tester, 'usage-recorded', {}, { story: '001' });
  expect(costsOf(world.state)).toMatchObject({ total: { cost: null, input: null }, cache: { verdict: 'unknown' } });
  world.send(developer, 'usage-recorded', { cost: 0.25, input: 100, cacheRead: 12_300, output: 5 }, { story: '001' });
  const text = render(costRows(costsOf(world.state), false));
  expect(text).toMatch(/001 A story +100 +0 +12.3k +5 +≥\$0.25[\s\S]*Developer.* \$0.25\nTester( +unknown){5}/);
});

test.each([
  [60, 40, 0, 'healthy', /^$/],
  [59.9, 40.1, 0, 'partial', /expires/],
  [25, 0, 75, 'partial', /never written/],
  [24.9, 75.1, 0, 'cold', /expires/],
  [0, 0, 100, 'cold', /caching is off/],
])('%d read, %d written and %d fresh is %s', (cacheRead, cacheWrite, input, verdict, cause) => {
  const found = cacheVerdict({ ...noUsage(), cacheRead, cacheWrite, input, turns: 20 });
  expect([found.verdict, found.cause ?? '']).toEqual([verdict, expect.stringMatching(cause)]);
});

test.each([
  'Add credit, then run `quintet resume`.',
  'Add credit and run `quintet resume`.',
  'Add credit; then `quintet resume`.',
  'Add credit. Then run `quintet resume`.',
  'Add credit.',
])('status and an escalation name `quintet resume` once for the advice "%s"', (fix) => {
  const world = new World();
  world.send(developer, 'team-paused', { reason: 'no credit', outage: 'billing', fix });
  expect(status(world)).toMatch('The team is paused: no credit. Add credit. Run `quintet resume`.');
  expect(escalationsOf(world.state)).toMatchObject([
    { text: 'The team is paused: no credit. Add credit.', next: 'quintet resume' },
  ]);
});
