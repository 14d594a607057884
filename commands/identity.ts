import { isRole, ROLES, roleOf } from '../bus/protocol/address.ts';
import { BadInput, didYouMean, refuse } from '../bus/protocol/errors.ts';
import type { Call, Session } from './call.ts';

export function requirePerson(session: Session, act: string): void {
  if (session.typedByPerson) return;
  const { QUINTET_AGENT: agent, CLAUDECODE: toolShell } = process.env;
  if (!agent && !toolShell) return;
  refuse(
    `Only the person may ${act}, and this is ${agent ? `the process of ${agent}` : 'a Claude Code tool shell'}.`,
    'They can type it in a terminal of their own, or as a slash command.',
  );
}

function agentFor(name: string): string {
  if (isRole(name)) return `${name}-cli`;
  if (name === 'human' || roleOf(name)) return name;
  throw new BadInput(`"${name}" is not a role, an agent id or human.${didYouMean(name, [...ROLES, 'human'])}`);
}

/** Who a command acts as: `--as`, which inside a role's process can only be that role. */
export function identityOf(call: Call): string {
  const typed = call.option('as');
  const own = call.typedByPerson ? undefined : process.env.QUINTET_AGENT;
  if (!own) {
    if (typed === undefined) throw new BadInput('Say who is acting, with --as: a role, an agent id or human.');
    return agentFor(typed);
  }
  const agent = isRole(own) ? agentFor(own) : own;
  if (!roleOf(agent) || (typed !== undefined && typed !== agent && typed !== roleOf(agent))) {
    refuse(`This is the process of ${own}, which cannot act as ${typed ?? 'anyone'}.`, 'Leave out --as.');
  }
  return agent;
}
