import type { UsageWindow } from '../bus/protocol/away/messages/pause.ts';
import type { OutageKind } from '../bus/protocol/away/pauses.ts';
import { isSuspect } from '../bus/protocol/away/suspects.ts';
import { ROLES, type Role, roleOf } from '../bus/protocol/core/address.ts';
import { claimOf, storyOf } from '../bus/protocol/core/duties.ts';
import { lookUp } from '../bus/protocol/core/state.ts';
import { oneLine } from '../bus/views/text.ts';
import { redact } from '../workspace/secrets/redact.ts';
import type { Team } from './team.ts';

const NAMES: Record<UsageWindow, string> = { fiveHour: 'five-hour', weekly: 'weekly' };

/** How full a usage window is, and when it resets, in epoch milliseconds. */
export interface WindowUse {
  window: UsageWindow;
  percent: number;
  resetsAt: number;
}

/** Why an agent could not reach its model. */
export interface OutageReport {
  kind: OutageKind;
  /** What to call it, where the name of its kind would mislead. */
  name?: string;
  /** What the agent or its service said. */
  cause: string;
  /** When it ends, in epoch milliseconds, if that is known. */
  resetsAt?: number;
  /** What the person can do, where the agent's own advice is better than the general one. */
  fix?: string;
  /** Whether the service may have failed on this one request alone. */
  mayBeOwn?: boolean;
  /** It holds for one model alone. Only this role waits, as another may have another model. */
  ofOneModel?: boolean;
}

const OUTAGES: Record<OutageKind, { name: string; fix: string }> = {
  limit: { name: 'usage limit', fix: 'Wait, or raise the limit and run `quintet resume`.' },
  overload: { name: 'the model’s service is failing', fix: 'You need do nothing.' },
  network: { name: 'the model cannot be reached', fix: 'If it lasts, check the network and the proxy.' },
  billing: { name: 'out of credit', fix: 'Add credit or raise the spend limit, then run `quintet resume`.' },
  login: { name: 'not logged in', fix: 'Log the agent in again, then run `quintet resume`.' },
  model: {
    name: 'the model cannot be used',
    fix: 'Choose a model that this account can use, and start the team again.',
  },
};
const CAUSE_CHARACTERS = 200;

/** The roles that are played by the same agent as `from`, and so share its outages. Undefined if that is all of them. */
function rolesLike({ project }: Team, from: string): Role[] | undefined {
  const playerOf = (role: Role | undefined): string => {
    const keys = (role && project.config.roles[role]) || {};
    return JSON.stringify(Object.entries(keys).filter(([key, value]) => value && ['command', 'agent'].includes(key)));
  };
  const roles = ROLES.filter((role) => playerOf(role) === playerOf(roleOf(from)));
  return roles.length < ROLES.length ? roles : undefined;
}

/** Pauses an agent's roles until the reset of any window that has reached the person's threshold. */
export async function pauseNearLimit(team: Team, from: string, uses: readonly WindowUse[]): Promise<void> {
  for (const { window, percent, resetsAt } of uses) {
    if (percent < team.project.config.limits[window] || resetsAt <= team.now()) continue;
    const reason = `the ${NAMES[window]} usage window is at ${Math.floor(percent)}%`;
    const payload = { reason, until: resetsAt, window, outage: 'limit' as const, roles: rolesLike(team, from) };
    await team.bus.offer({ from, type: 'team-paused', payload });
  }
}

/** Pauses an agent's roles for an outage: until its end if that is known, and otherwise with a growing back-off. */
export async function pauseForOutage(team: Team, from: string, report: OutageReport): Promise<void> {
  const held = report.mayBeOwn ? claimOf(team.bus.state, from) : undefined;
  const story = held && storyOf(team.bus.state, held);
  const doubt =
    story &&
    isSuspect(story.duty) &&
    `If the service reports no incident, story ${story.id}’s own request may be the cause: revise or cancel it.`;
  const { kind, name = OUTAGES[kind].name, cause, resetsAt = 0, fix = doubt || OUTAGES[kind].fix } = report;
  // It is redacted before it is clipped, which could leave half of a secret.
  const said = oneLine(redact(team.project, cause), CAUSE_CHARACTERS);
  const reason = [name, said].filter(Boolean).join(': ');
  const end = resetsAt > team.now() ? { until: resetsAt } : { backOff: true };
  const roles = report.ofOneModel ? ROLES.filter((role) => role === roleOf(from)) : rolesLike(team, from);
  const payload = { reason, outage: kind, fix, roles, duty: story?.duty.id, ...end };
  await team.bus.offer({ from, type: 'team-paused', payload });
}

/** In dollars, what the story of a turn may still cost. Undefined for a turn that is no step of a story. */
export function budgetLeft({ bus, project }: Team, turn?: { story?: string; worktree?: string }): number | undefined {
  const story = turn?.worktree ? lookUp(bus.state.stories, turn.story) : undefined;
  return story && (story.budgets.cost ?? project.config.budgets.cost) - story.spent.cost;
}
