import { roleOf } from '../bus/protocol/address.ts';
import { BadInput } from '../bus/protocol/errors.ts';
import { once } from '../bus/protocol/fields.ts';
import { endLeftovers, MARK_VARIABLE, signalProcess } from '../roles/claude/leftovers.ts';
import { pluginSeatPath, post, readSeat, type Seat } from '../roles/claude/seat.ts';
import { serveMcp } from '../roles/mcp/server.ts';
import type { Call } from './call.ts';
import { identityOf } from './identity.ts';

/**
 * Holds a request open to the launcher, so that each of the two learns of the other's death.
 * Served hooks fail open, so a Claude Code must not outlive the launcher that serves them.
 */
function linkTo(seat: Seat, claude: number): void {
  post(seat, 'link', JSON.stringify({ pid: claude })).catch(async () => {
    if (process.ppid === claude) signalProcess(claude, 'SIGKILL');
    const mark = process.env[MARK_VARIABLE];
    if (mark) await endLeftovers(mark);
    process.exit(1);
  });
}

export async function mcp(call: Call): Promise<void> {
  if (!process.env.QUINTET_AGENT && call.option('as') === undefined) {
    const seatPath = pluginSeatPath();
    if (!seatPath) return serveMcp({ player: () => undefined }, call.signal()).closed;
    const { slashCommands } = await import('./slash.ts');
    return (await import('../monitors/plugin.ts')).servePlugin(seatPath, slashCommands, call.signal());
  }
  const agent = identityOf(call);
  const role = roleOf(agent);
  if (!role) throw new BadInput('Only a role has tools. The person uses the commands that `quintet --help` lists.');
  const player = { agent, role, team: await call.team() };
  const seat = readSeat(call.option('seat'));
  const claude = process.ppid;
  await serveMcp({ player: () => player, onListed: seat && once(() => linkTo(seat, claude)) }, call.signal()).closed;
  // The link would keep this process alive. It is given a moment to find that the launcher has died too.
  if (seat) setTimeout(() => process.exit(0), 100);
}
