import { isSuspect } from '../bus/protocol/away/suspects.ts';
import { addressOf, roleOf } from '../bus/protocol/core/address.ts';
import { claimOf, storyOf } from '../bus/protocol/core/duties.ts';
import type { Duty } from '../bus/protocol/core/duty-kinds.ts';
import { BadInput } from '../bus/protocol/core/errors.ts';
import type { TurnUsage } from '../bus/protocol/core/records.ts';
import { requestOf } from '../bus/protocol/core/requests.ts';
import { dueNotices, dutiesFor, storyHold, teamHold } from '../bus/protocol/core/schedule.ts';
import { lookUp, type State } from '../bus/protocol/core/state.ts';
import { paragraphs } from '../bus/views/text.ts';
import { type OutageReport, pauseForOutage } from '../team/limits.ts';
import { awaitsAnswer } from '../team/requests/closing.ts';
import type { Team } from '../team/team.ts';
import type { Voice } from './briefs/context.ts';
import type { Turn } from './prepare.ts';

export type { Turn };

/** How a turn ended. An `outage` spends the budget of unanswered turns only once it is shown to be the story's own. */
export type Outcome = { usage?: TurnUsage } & (
  | { ending: 'done' /** The model's closing words. */; reply?: string }
  | { ending: 'failed'; cause: string }
  | { ending: 'interrupted' }
  | ({ ending: 'outage' } & OutageReport)
);

export function hasWork(state: State, agent: string): boolean {
  return dutiesFor(state, agent).length > 0 || dueNotices(state, agent).length > 0;
}

/** Whether the duty's own story has stopped, so that its holder should be free for others. */
function isBlocked(state: State, duty: Duty): boolean {
  const story = storyOf(state, duty);
  return story !== undefined && storyHold(state, story) !== undefined;
}

/** Whether an agent holds a duty that it could still answer. */
export function owesAnswer(state: State, agent: string): boolean {
  const held = claimOf(state, agent);
  return held !== undefined && !isBlocked(state, held);
}

/**
 * Claims what is due to an agent, prepares its worktree and writes the brief. Null when nothing is due.
 * An agent that holds a duty gets that one again. Throws a Fault, with the claim still held, if preparing fails.
 */
export async function takeTurn(team: Team, agent: string, voice: Voice, signal?: AbortSignal): Promise<Turn | null> {
  const { bus } = team;
  const role = roleOf(agent);
  if (!role)
    throw new BadInput(
      `Only a role can claim a duty, and "${agent}" is not one. \`quintet status\` shows what needs you.`,
    );
  const held = claimOf(await bus.sync(), agent);
  if (held && isBlocked(bus.state, held)) await bus.offer({ from: agent, type: 'duty-released', payload: {} });
  if (bus.state.afk) await bus.offer({ from: agent, type: 'afk-expired', payload: {} });
  if (teamHold(bus.state, role, claimOf(bus.state, agent))) return null;
  const carried = lookUp(bus.state.agents, agent)?.carrying ?? 0;
  if (!claimOf(bus.state, agent) || dueNotices(bus.state, agent).some((seq) => seq > carried)) {
    if (!(await bus.offer({ from: agent, type: 'duty-claimed', payload: {} }))) return null;
  }
  return (await import('./prepare.ts')).prepareTurn(team, { agent, role, voice, signal });
}

/** Passes the Manager's closing words on to the person. False if its request is still neither filed nor answered. */
async function answerRequest(team: Team, turn: Pick<Turn, 'agent' | 'duty'>, reply = ''): Promise<boolean> {
  const { bus } = team;
  const from = turn.agent;
  const request = requestOf(bus.state, from);
  if (request?.status === 'asked' || (!request && turn.duty !== 'request')) return true;
  const said = reply.trim();
  const missing =
    request?.attachments.length &&
    (await import('../team/machines/attachments.ts')).missingNotice(team, request.attachments);
  const text = said && paragraphs(said, missing || undefined);
  const isOpen = request?.status === 'open';
  // Nobody may be there to read a question in prose, and the next Manager would not know that it was asked.
  if (isOpen && awaitsAnswer(request.words[0]?.text ?? '', said))
    await bus.send({ from, type: 'question', payload: { text, recommended: 'Use your judgement', reversible: false } });
  else if (text) await bus.send({ from, type: 'note', to: addressOf('human'), payload: { text } });
  return text !== '' || !isOpen;
}

/** Pauses the team, unless only this duty's requests fail. A suspect makes way for other duties, which show whether that is so. */
async function meetOutage(team: Team, from: string, report: OutageReport): Promise<void> {
  const { bus } = team;
  const held = report.mayBeOwn ? claimOf(await bus.sync(), from) : undefined;
  const cause = `The model’s service fails on this story alone. ${report.cause}`.slice(0, 5000);
  if (held?.failsAlone) await bus.send({ from, type: 'turn-missed', payload: { cause } });
  else await pauseForOutage(team, from, report);
  const duty = report.mayBeOwn && claimOf(bus.state, from);
  if (duty && isSuspect(duty)) await bus.offer({ from, type: 'duty-released', payload: {} });
}

/** Records how a turn ended. True if its work is still to do and should be tried again after a wait. */
export async function endTurn(
  team: Team,
  turn: Pick<Turn, 'agent' | 'duty' | 'dutyId' | 'story' | 'notices'>,
  outcome: Outcome,
): Promise<boolean> {
  const { bus } = team;
  const from = turn.agent;
  const payload = { ...outcome.usage, finished: outcome.ending === 'done' || undefined };
  if (outcome.usage) await bus.send({ from, type: 'usage-recorded', story: turn.story, payload });
  if (outcome.ending === 'outage') await meetOutage(team, from, outcome);
  if (outcome.ending === 'outage' || outcome.ending === 'interrupted') return false;
  await bus.sync();
  const carrying = lookUp(bus.state.agents, from)?.carrying !== undefined;
  if (outcome.ending === 'done' && bus.state.outages.length > 0)
    await bus.offer({ from, type: 'outage-ended', payload: {} });
  const isThrough = outcome.ending === 'done' && (await answerRequest(team, turn, outcome.reply));
  if (isThrough && carrying && turn.notices !== undefined)
    await bus.send({ from, type: 'seen', payload: { upTo: turn.notices } });
  const held = claimOf(bus.state, from);
  if (held && isBlocked(bus.state, held)) {
    await bus.offer({ from, type: 'duty-released', payload: {} });
  } else if (held || (!isThrough && carrying && turn.dutyId === undefined)) {
    const cause =
      outcome.ending === 'failed' ? outcome.cause : `The turn ended with no answer. ${outcome.reply ?? ''}`.trim();
    await bus.send({ from, type: 'turn-missed', payload: { cause: cause.slice(0, 5000) } });
    return outcome.ending === 'failed';
  }
  return false;
}
