import { clerkOnce, runClerk } from '../monitors/clerk/clerk.ts';
import type { Call } from './call.ts';

export async function clerk(call: Call): Promise<void> {
  const team = await call.team();
  if (!call.flag('once')) {
    call.warn('Starting the clerk; if one is running, this one stands by. Ctrl-C stops it.');
    return runClerk(team, call.signal());
  }
  if (!(await clerkOnce(team, call.signal())))
    call.warn(`A clerk is running (process ${team.bus.state.clerk?.mark.pid}), and does the chores.`);
}
