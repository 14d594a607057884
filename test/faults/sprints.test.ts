import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { PATIENCE_MS } from '../../scripts/support/machine.ts';
import { SLOW } from '../support/needs.ts';
import { teamRepo } from '../support/repo.ts';
import { dice, soaking } from '../support/soak.ts';
import { item, startIn } from '../support/sprint.ts';

/** At full size, sprints go on until that many kills have fallen within them. SOAK_KILLS and SOAK_SEED vary the run. */
const STORIES = soaking ? 20 : 2;
const KILLS = Number(process.env.SOAK_KILLS ?? (soaking ? 200 : 3));
const SEED = Number(process.env.SOAK_SEED ?? 1);
const MOST_STEPS_BETWEEN_KILLS = 8;
const STEP = /"type":"(duty-claimed|story-|plan-|code-|pr-|landing-)/g;
const LEDGERS = ['ledger-0.txt', 'ledger-1.txt', 'ledger-2.txt'];

function itemsOf({ roll }) {
  return Array.from({ length: STORIES }, (_, at) => {
    const parent = at > 2 && `i${roll(at)}`;
    const link = parent && [{ depends_on: [parent] }, { stacked_on: parent }][roll(8)];
    return item(`i${at}`, { lane: soaking && roll(4) === 0 ? 'full' : 'tiny', ...link });
  });
}

/** Runs the team until its stories have taken `steps` more steps, or has ended by itself. Returns it if it is still running. */
async function runFor(repo, steps) {
  const team = repo.start(['loop', '--max-iterations', '1000']);
  let ended = false;
  void team.exited.then(() => (ended = true));
  const taken = () => repo.busText().match(STEP).length;
  const start = taken();
  for (let [seen, since] = [start, Date.now()]; seen < start + steps; await sleep(50)) {
    if (ended) return void expect((await team.exited).exitCode, team.stderr).toBe(0);
    const count = taken();
    if (count > seen) [seen, since] = [count, Date.now()];
    if (Date.now() - since > PATIENCE_MS) throw new Error(`The sprint is stuck.\n${await repo.quintet('status')}`);
  }
  return team;
}

async function sprintWithKills(seed, most) {
  const luck = dice(seed);
  const command = ['sh', join(import.meta.dirname, 'player.sh')];
  const roles = ['manager', 'senior-developer', 'pair-programmer', 'tester'].map((role) => [role, { command }]);
  const config = { base: 'main', checks: ['true'], roles: Object.fromEntries(roles), budgets: { reviewRounds: 20 } };
  const repo = await teamRepo({ config, files: Object.fromEntries(LEDGERS.map((name) => [name, 'start\n'])) });
  // The person has the sprint's branch checked out, so each landing writes to their checkout.
  repo.git('switch', '--quiet', '--create', 'sprint');
  // The small sprint's two stories share a ledger.
  if (!soaking) repo.write({ 'implementations/stories/001-earlier.md': '# Earlier\n' });
  await startIn(repo, itemsOf(luck), { integration_branch: 'sprint', concurrency_limit: 3 });

  let kills = 0;
  for (;;) {
    const team = await runFor(repo, kills < most ? 1 + luck.roll(MOST_STEPS_BETWEEN_KILLS) : Number.POSITIVE_INFINITY);
    if (!team) break;
    await sleep(luck.roll(400));
    const { signal, exitCode } = await team.stop('SIGKILL');
    if (signal === 'SIGKILL') kills += 1;
    else expect(exitCode, team.stderr).toBe(0);
  }

  const status = await repo.quintet('status');
  const merged = repo.lines('story-merged').map(({ story }) => story);
  expect([merged.length, new Set(merged).size], `seed ${seed}\n${status}`).toEqual([STORIES, STORIES]);
  expect(repo.git('status', '--porcelain', '--', ':!implementations')).toBe('');
  await repo.quintet('merge', repo.lines('pr-created').at(-1).story);
  const ledger = LEDGERS.flatMap((name) => repo.git('show', `main:${name}`).split('\n'));
  expect(ledger.filter((row) => row !== 'start').sort()).toEqual(merged.map((id) => `story ${id}`).sort());
  // A note may say where the files of a half-made checkout were kept. Nothing else may be left for the person.
  await repo.quintet('seen');
  expect(await repo.quintet('status')).not.toMatch('Needs you');
  return { kills, conflicts: repo.lines('landing-failed').length };
}

test('a team that is killed at random finishes every sprint, conflicts and all', {
  ...SLOW,
  timeout: soaking ? 3_600_000 : 180_000,
}, async () => {
  const total = { sprints: 0, kills: 0, conflicts: 0 };
  while (total.kills < KILLS) {
    const { kills, conflicts } = await sprintWithKills(SEED + total.sprints, KILLS - total.kills);
    Object.assign(total, {
      sprints: total.sprints + 1,
      kills: total.kills + kills,
      conflicts: total.conflicts + conflicts,
    });
    if (soaking) console.log(total);
  }
  if (soaking) expect(total.conflicts).toBeGreaterThan(0);
});
