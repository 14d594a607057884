import { join } from 'node:path';
import type { Role } from '../bus/protocol/core/address.ts';
import { refuse } from '../bus/protocol/core/errors.ts';
import { lookUp } from '../bus/protocol/core/state.ts';
import type { ReplayGate } from '../team/stories/verify.ts';
import type { Team } from '../team/team.ts';
import type { Config } from '../workspace/config/config.ts';
import { isScript } from '../workspace/evidence/scratch.ts';
import { provided } from '../workspace/integrations.ts';
import { guardToolCall } from './guards/judge.ts';
import type { ToolCall } from './guards/types.ts';
import { howRun } from './runners/already-run.ts';
import { askPerson } from './runners/permissions.ts';

declare module '../workspace/integrations.ts' {
  interface Integration {
    /** Whether the permissions in the person's config let a role run this shell command without asking. */
    allowsCommand?(config: Config, role: Role, command: string): boolean;
    /** Whether the person's settings for the Tester's agent deny this command, or have it asked for, whatever allows it. */
    restrictsCommand?(team: Team, agent: string, call: ToolCall & { kind: 'run' }): Promise<'deny' | 'ask' | undefined>;
  }
}

const TOOL = 'replay';
const NOT_RUN = {
  tool: TOOL,
  reason: 'you have not run it as it stands',
  advice: 'Give only commands that you have run yourself, word for word.',
};
/** The agent's own sandbox may keep a command from files and hosts that a replay could reach. */
const CONFINED = {
  tool: `${TOOL} outside the agent’s sandbox`,
  reason: 'a replay runs outside your shell’s sandbox',
  advice: 'Show it with the project’s own tests, or say what you saw.',
};

function isAllowed(config: Config, command: string): boolean {
  return (
    config.checks.includes(command) || provided('allowsCommand').some((allows) => allows(config, 'tester', command))
  );
}

/** A replay is no way round the guards or an agent's permissions. */
export const gateReplay: ReplayGate = async (team, { agent, command, cwd, files }, signal) => {
  const paths = files.map((file) => join(cwd, file));
  const call = { kind: 'run', shell: 'posix', command, tool: TOOL, cwd } as const;
  const denial =
    (await guardToolCall(team, agent, call)) ??
    (await guardToolCall(team, agent, { kind: 'read', paths, tool: TOOL, cwd }));
  if (denial) refuse(`\`${command}\` cannot be replayed.`, denial);
  // A program, or a person at a shell, has no permissions to get round.
  const { runner = 'command' } = lookUp(team.bus.state.agents, agent) ?? {};
  const scripts = files.filter(isScript).map((file) => join(cwd, file));
  const how = howRun(team, agent, command, scripts);
  if (runner === 'command' || how === 'ran') return;
  const restrictions = await Promise.all(provided('restrictsCommand').map((restricts) => restricts(team, agent, call)));
  if (restrictions.includes('deny'))
    refuse(`\`${command}\` cannot be replayed.`, 'The person’s permission rules deny it. Show this in another way.');
  const { mayRunUnasked } = await import('./runners/unasked/rule.ts');
  const mayRun = isAllowed(team.project.config, command) || mayRunUnasked(team, agent, command, cwd);
  if (mayRun && !restrictions.includes('ask')) return;
  const { tool, reason, advice } = how === 'confined' ? CONFINED : NOT_RUN;
  const decision = await askPerson(
    team,
    agent,
    { tool, summary: command, isCommand: true },
    signal ?? new AbortController().signal,
  );
  if (decision?.behavior !== 'allow')
    refuse(`\`${command}\` was not replayed, as ${reason}. ${decision?.message ?? ''}`.trim(), advice);
};
