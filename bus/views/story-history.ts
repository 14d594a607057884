// What a story's lines say about how it came to be as it is. Unlike the state, they outlast the story.
import { payloadOf } from '../protocol/catalogue.ts';
import type { Line } from '../protocol/core/line.ts';
import type { CheckResult } from '../protocol/core/records.ts';
import { lookUp, type State } from '../protocol/core/state.ts';
import type { Remark, Submission } from '../protocol/story/progress.ts';
import type { StorySummary } from '../protocol/story/story.ts';

export type CommitRange = Pick<Submission, 'fork' | 'commit'>;

export interface Work {
  change?: Submission;
  /** The latest run, red or green. */
  checks?: { commit: string; results: CheckResult[] };
  /** The change as it was when the person last sent it back. */
  sentBack?: CommitRange;
  /** Each verdict that the person set aside, as a sentence. */
  overruled: string[];
  /** Why the Tester could not verify a criterion of the latest change, by its number. */
  obstacles: Map<number, string>;
}

/** The submission after a line: a new one, the last one on a newer base, or else the same. */
function changeAfter(line: Line, last: Submission | undefined): Submission | undefined {
  const done = payloadOf(line, 'story-done');
  if (done?.commit && done.fork) {
    const { commit, fork, summary, since_last: sinceLast, checks = [], proof, reason } = done;
    return { commit, fork, summary, sinceLast, checks, proof, reason };
  }
  const sprint = payloadOf(line, 'sprint-ended');
  if (sprint?.pull) {
    const { commit, fork, checks, proof, reason } = sprint.pull;
    return { commit, fork, checks, proof, reason, summary: `Everything that landed in sprint ${sprint.sprint}.` };
  }
  const restack = payloadOf(line, 'story-restacked');
  const moved = payloadOf(line, 'branch-updated') ?? (restack?.moved && { ...restack.moved, fork: restack.onto });
  return last && moved ? { ...last, commit: moved.commit, fork: moved.fork, checks: moved.checks } : last;
}

/** Each version of a story's change, oldest first, whether it was submitted or moved to a newer base. */
export function changesOf(lines: readonly Line[]): Submission[] {
  const changes: Submission[] = [];
  for (const line of lines) {
    const change = changeAfter(line, changes.at(-1));
    if (change && change !== changes.at(-1)) changes.push(change);
  }
  return changes;
}

function objectionIn(line: Line): string | undefined {
  const unverifiable = payloadOf(line, 'cannot-verify');
  if (unverifiable) return `The Tester could not verify criterion ${unverifiable.criterion}: ${unverifiable.reason}`;
  const bug = payloadOf(line, 'bug-found');
  if (bug) return `The Tester found a bug: ${bug.title}`;
  const review = payloadOf(line, 'code-changes-requested') ?? payloadOf(line, 'plan-changes-requested');
  return review && `The reviewer found: ${review.findings.join('; ')}`;
}

/** Takes one story's lines, oldest first. */
export function workOf(lines: readonly Line[]): Work {
  const work: Work = { overruled: [], obstacles: new Map() };
  let objection: string | undefined;
  for (const line of lines) {
    const change = changeAfter(line, work.change);
    if (change && change !== work.change)
      Object.assign(work, { change, checks: { commit: change.commit, results: change.checks } });
    const failed = payloadOf(line, 'checks-failed');
    if (failed?.commit && failed.checks) work.checks = { commit: failed.commit, results: failed.checks };
    if (change && line.type === 'changes-requested') work.sentBack = { fork: change.fork, commit: change.commit };
    if (line.type === 'story-done' || line.type === 'story-revised') work.obstacles.clear();
    const unverifiable = payloadOf(line, 'cannot-verify');
    if (unverifiable) work.obstacles.set(unverifiable.criterion, unverifiable.reason);
    objection = objectionIn(line) ?? objection;
    const overruling = payloadOf(line, 'verdict-overruled');
    if (overruling && objection)
      work.overruled.push(`You overruled this${overruling.reason ? ` (${overruling.reason})` : ''}. ${objection}`);
  }
  return work;
}

/** The exchange with the person that led to a story, and the files that came with it. */
export interface Origin {
  words: Remark[];
  attachments: string[];
}

export function originOf(lines: readonly Line[]): Origin {
  const told = lines.flatMap((line) => payloadOf(line, 'story-created') ?? payloadOf(line, 'story-revised') ?? []);
  const words = new Map(told.flatMap(({ words = [] }) => words).map((remark) => [remark.text, remark]));
  return { words: [...words.values()], attachments: [...new Set(told.flatMap(({ attachments = [] }) => attachments))] };
}

/** An answer that was taken while the person was away. */
export interface TakenAnswer {
  id: string;
  question: string;
  answer: string;
  status: 'waiting' | 'ratified' | 'overturned';
  /** What the person answered in its place. */
  instead?: string;
}

/** A sprint's pull request also has the answers that still wait in the sprint's stories. */
export function takenAnswers(state: State, story: StorySummary, lines: readonly Line[]): TakenAnswer[] {
  const answers = new Map<string, TakenAnswer>();
  const isSprint = lookUp(state.sprints, story.sprint)?.pull === story.id;
  for (const { id, text: question, answer, story: about } of state.decided)
    if (isSprint && lookUp(state.finished, about)?.sprint === story.sprint)
      answers.set(id, { id, question, answer, status: 'waiting' });
  for (const line of lines) {
    const { question: id, asked = '', text = '' } = payloadOf(line, 'question-decided') ?? {};
    if (id) {
      // An answer that is overturned after the merge is stored with the follow-up story, so only the state tells.
      const status = state.decided.some((each) => each.id === id) ? 'waiting' : 'overturned';
      answers.set(id, { id, question: asked, answer: text, status });
    }
    const overturned = payloadOf(line, 'decision-overturned');
    const answer = answers.get((overturned ?? payloadOf(line, 'decision-ratified'))?.question ?? '');
    if (answer) Object.assign(answer, overturned ? { instead: overturned.text } : { status: 'ratified' });
  }
  return [...answers.values()];
}
