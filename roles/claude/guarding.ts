import type { Team } from '../team.ts';
import type { HookEvent, Reply } from './events.ts';

/** The reply that denies a tool call, if a guard does. */
export async function guardReply(_team: Team, _agent: string, _event: HookEvent): Promise<Reply | undefined> {
  return undefined;
}
