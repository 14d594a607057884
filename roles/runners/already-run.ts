// The shell commands that a Tester has run during its duty. Each was allowed once, so its replay needs no new leave.

import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { roleOf } from '../../bus/protocol/core/address.ts';
import { claimOf } from '../../bus/protocol/core/duties.ts';
import type { Team } from '../../team/team.ts';
import { readIfPresent, savedAt } from '../../workspace/files/present.ts';

/** It lies among the story's logs, and is tidied away with them. */
function recordOf({ project, bus }: Team, agent: string, command: string): string | undefined {
  const duty = claimOf(bus.state, agent);
  if (roleOf(agent) !== 'tester' || !duty?.story) return undefined;
  const key = createHash('sha256').update(`${duty.id} ${command.trim()}`).digest('hex');
  return project.runPath('logs', duty.story, 'ran', key);
}

/** A runner calls this once a command has really run, whatever its exit code. `confined` is in the agent's own sandbox. */
export function noteRun(team: Team, agent: string, command: string, how: 'ran' | 'confined' = 'ran'): void {
  const path = recordOf(team, agent, command);
  if (path) writeFileSync(path, how);
}

/** How the agent has run exactly this command, if it has since any of `scripts` was last written. */
export function howRun(team: Team, agent: string, command: string, scripts: readonly string[]): string | undefined {
  const path = recordOf(team, agent, command);
  const ranAt = path === undefined ? undefined : savedAt(path);
  const stands = ranAt !== undefined && scripts.every((script) => (savedAt(script) ?? 0) <= ranAt);
  return stands && path ? readIfPresent(path) : undefined;
}
