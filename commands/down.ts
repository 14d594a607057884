import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { processPresence } from '../bus/log/processes.ts';
import type { PresenceMark } from '../bus/protocol/records.ts';
import { counted } from '../bus/views/text.ts';
import { endLeftovers, launchMark, signalProcess } from '../roles/claude/leftovers.ts';
import { freeDeadAgents } from '../roles/presence.ts';
import type { Team } from '../roles/team.ts';
import type { Call } from './call.ts';
import { TeamTmux } from './tmux.ts';

const KILL_AFTER_MS = 10_000;

/** Stops the team's processes on this machine, and any standby clerk that takes over meanwhile. Returns how many. */
async function stopProcesses({ bus }: Team): Promise<number> {
  const told = new Map<number, PresenceMark>();
  const deadline = Date.now() + KILL_AFTER_MS;
  for (let alive = true; alive; await sleep(50)) {
    const { agents, clerk } = await bus.sync();
    const marks = [...Object.values(agents), clerk].flatMap((holder) => holder?.mark ?? []);
    alive = false;
    for (const mark of [...marks, ...told.values()]) {
      if (mark.host !== hostname() || !(await processPresence.isAlive(mark))) continue;
      alive = true;
      if (Date.now() > deadline) signalProcess(mark.pid, 'SIGKILL');
      else if (!told.has(mark.pid)) signalProcess(mark.pid, 'SIGTERM');
      told.set(mark.pid, mark);
    }
  }
  return told.size;
}

export async function down(call: Call): Promise<void> {
  const team = await call.team();
  const stopped = await stopProcesses(team);
  await freeDeadAgents(team);
  await endLeftovers(launchMark(team.project));
  rmSync(team.project.path('.run', 'claude'), { recursive: true, force: true });
  call.print(
    stopped === 0
      ? 'The team was not running.'
      : `Stopped ${counted(stopped, 'process', 'processes')}. Open duties wait on the bus for the next \`quintet up\`.`,
  );
  // Last, since this may be running in one of its panes.
  await new TeamTmux(team.project).close();
}
