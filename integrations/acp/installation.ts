import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import {
  type McpCapabilities,
  methods,
  type NewSessionResponse,
  RequestError,
} from '@agentclientprotocol/sdk/unstable';
import { ROLES, TITLES } from '../../bus/protocol/core/address.ts';
import { Fault, messageOf } from '../../bus/protocol/core/errors.ts';
import { type DoctorContext, type Finding, ok, problem, warning } from '../../monitors/doctor/finding.ts';
import { findOnPath } from '../../workspace/detect/missing.ts';
import type { Project } from '../../workspace/project.ts';
import { redact } from '../../workspace/secrets/redact.ts';
import { isUnreachable } from '../../workspace/unreachable.ts';
import type { Agent } from './agents/agent.ts';
import { agentOf } from './agents/choose.ts';
import { withAgent } from './connection.ts';
import { modelOptionIn } from './conversation.ts';
import { causeOf, isPassing, outageOf } from './outcome.ts';
import { serversOf } from './servers.ts';

const START_LIMIT_MS = 60_000;

/** What keeps an agent from playing. One that `passes` is an outage, which a turn meets and waits out. */
type Obstacle = { trouble: string; fix: string; passes?: boolean };

/** A role's setting that the agent would drop unsaid. The protocol also forbids a server of a type that it has not offered. */
function unusableSetting(
  project: Project,
  agent: Agent,
  transports: McpCapabilities,
  { configOptions }: NewSessionResponse,
): Obstacle | undefined {
  for (const role of ROLES) {
    const { agent: choice, command, mcpServers, model } = project.config.roles[role] ?? {};
    if (!choice || command || !isDeepStrictEqual(agentOf(project, choice).command, agent.command)) continue;
    if (model && !agent.launch && !modelOptionIn(configOptions, model))
      return {
        trouble: `${agent.name} offers no choice of model.`,
        fix: `Remove roles.${role}.model, and name the model in the agent’s own command or settings.`,
      };
    for (const server of serversOf(mcpServers))
      if ('type' in server && !transports[server.type])
        return {
          trouble: `${agent.name} cannot reach the MCP server "${server.name}" over ${server.type}.`,
          fix: `Change or remove it in roles.${role}.mcpServers.`,
        };
  }
  return undefined;
}

/** Starts the agent and opens a session, which is when it checks its login. It sends no prompt. */
async function tryAgent(project: Project, agent: Agent): Promise<Obstacle | undefined> {
  const [program = ''] = agent.command;
  if (!(/[\\/]/.test(program) ? existsSync(program) : findOnPath(program)))
    return { trouble: `${agent.name} is not installed: \`${program}\` was not found.`, fix: agent.howToInstall };
  const signal = AbortSignal.timeout(START_LIMIT_MS);
  try {
    return await withAgent(project, agent, { as: 'clerk', signal }, async ({ agent: peer, cwd, transports }) => {
      const session = await peer.request(methods.agent.session.new, { cwd, mcpServers: [] });
      return unusableSetting(project, agent, transports, session);
    });
  } catch (error) {
    const kind = error instanceof RequestError ? outageOf(agent, error)?.kind : undefined;
    if (kind === 'login') return { trouble: `${agent.name} is not logged in.`, fix: agent.howToLogIn };
    const said = error instanceof RequestError ? causeOf(error) : messageOf(error);
    const cause = signal.aborted ? 'It gave no answer in a minute.' : redact(project, said);
    if (isPassing(kind) || isUnreachable(cause))
      return { trouble: `${agent.name} cannot start just now. ${cause}`, fix: 'Try again later.', passes: true };
    return {
      trouble: `${agent.name} does not start. ${cause}`,
      // In the sandbox, an agent that has never run cannot make its own folders.
      fix: `Run ${agent.name} once by itself, and check that \`${agent.command.join(' ')}\` speaks the Agent Client Protocol.`,
    };
  }
}

const tried = new Map<string, Promise<Obstacle | undefined>>();

/** Throws a Fault unless the agent is installed and logged in, or only an outage hides that. A success is remembered. */
export async function requireAgent(project: Project, agent: Agent): Promise<void> {
  const key = JSON.stringify([project.root, agent.command]);
  const trial = tried.get(key) ?? tryAgent(project, agent);
  tried.set(key, trial);
  const found = await trial;
  if (!found) return;
  tried.delete(key);
  if (!found.passes) throw new Fault(`${found.trouble} ${found.fix}`);
}

const SECOND_OPINION = 'second opinion';

export async function diagnoseAgents({ team }: DoctorContext): Promise<Finding[]> {
  if (!team) return [];
  const { project } = team;
  const { roles, secondOpinion } = project.config;
  const seats = [
    ...ROLES.map((role) => ({ ...roles[role], seat: TITLES[role] })),
    { ...secondOpinion, seat: SECOND_OPINION },
  ];
  const used = new Map<string, { agent: Agent; seats: string[] }>();
  for (const { agent: choice, command, seat } of seats) {
    if (!choice || command) continue;
    const key = JSON.stringify(choice);
    used.set(key, { agent: agentOf(project, choice), seats: [...(used.get(key)?.seats ?? []), seat] });
  }
  return Promise.all(
    [...used.values()].map(async ({ agent, seats }) => {
      const found = await tryAgent(project, agent);
      if (!found) return ok(`${agent.name} is installed and logged in (${seats.join(', ')}).`);
      // A review goes on without a second opinion.
      return (seats[0] === SECOND_OPINION ? warning : problem)(found.trouble, found.fix);
    }),
  );
}
