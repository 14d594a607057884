import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '../../../bus/log/bus.ts';
import { type Area, type Bench, count, ms, ofACore, quintetBin, rounded } from '../harness.ts';
import { projectWithLog } from '../history.ts';
import { coreShares, cpuSeconds, type Follower, follow, residentMegabytes } from '../processes.ts';
import { addAgents } from '../project.ts';

const OPEN_STORIES = 4;
const SETTLE_MS = 3000;
/** Long enough for the clerk to be done with one line before the next. */
const GAP_MS = 20;

async function startClerk(bench: Bench, lines: number, agents: number): Promise<Follower & { on: string; bus: Bus }> {
  const project = await projectWithLog(bench, lines);
  const team = await project.open(bench);
  const { bus } = team;
  await addAgents(team, agents);
  for (let at = 0; at < OPEN_STORIES; at++) {
    const payload = { title: `Open story ${at}`, body: '', acceptance: ['It works'] };
    await bus.send({ from: 'human', type: 'story-created', payload });
  }
  const clerk = follow(bench, project, process.execPath, [quintetBin, 'clerk']);
  await bus.until((state) => state.clerk);
  return { ...clerk, bus, on: `${count(lines)} lines, ${agents} agents` };
}

export const measure: Area = async (bench) => {
  if (process.platform !== 'linux') throw new Error('This area reads /proc, which only Linux has.');
  const { sizes } = bench.options;
  const clerks = [await startClerk(bench, Math.min(...sizes), 16)];
  for (const lines of sizes) clerks.push(await startClerk(bench, lines, 4));
  await sleep(SETTLE_MS);
  const seconds = bench.samples(15);
  const shares = await coreShares(clerks, () => sleep(seconds * 1000));
  for (const [at, clerk] of clerks.entries()) {
    const measured = `${ofACore(shares[at] ?? Number.NaN)}, ${rounded(residentMegabytes(clerk))} MB`;
    bench.report({ what: `idle for ${seconds} s, ${clerk.on}`, measured });
  }
  const [lines, before] = [bench.samples(200), clerks.map(cpuSeconds)];
  for (let sent = 0; sent < lines; sent++) {
    for (const { bus } of clerks)
      await bus.send({ from: 'human', to: 'tester', type: 'note', payload: { text: 'Hi' } });
    await sleep(GAP_MS);
  }
  for (const [at, clerk] of clerks.entries()) {
    const measured = ms((1000 * (cpuSeconds(clerk) - (before[at] ?? 0))) / lines);
    bench.report({ what: `CPU for each new line, ${clerk.on}`, measured });
  }
};
