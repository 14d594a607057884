import type { Role } from '../../bus/protocol/address.ts';
import type { Team } from '../team.ts';
import { commandRunner } from './command.ts';
import type { Runner } from './runner.ts';

/** How a role is played when it has no terminal: by its configured command, or else by headless Claude Code. */
export async function unattendedRunner(team: Team, role: Role): Promise<Runner> {
  const command = team.project.config.roles[role]?.command;
  if (command) return commandRunner(team, command);
  await (await import('../claude/binary.ts')).requireClaude();
  return (await import('./headless.ts')).headlessRunner(team);
}
