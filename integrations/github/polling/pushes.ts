import { payloadOf } from '../../../bus/protocol/catalogue.ts';
import { timeOf as sentAt } from '../../../bus/protocol/core/line.ts';
import { sprintOf } from '../../../bus/protocol/sprint/sprint.ts';
import { changesOf } from '../../../bus/views/story-history.ts';
import { storyLines } from '../../../team/story-lines.ts';
import { tryGit } from '../../../workspace/git/git.ts';
import { ifRejected } from '../failures.ts';
import { timeOf } from '../jobs.ts';
import { type Comment, PullEvent, trunkOf } from '../shapes.ts';
import { type DueRun, type Triggered, triggeredWorkflows } from '../triggers.ts';
import type { PullContext } from './context.ts';

/** What a pull request gained up to a commit that Quintet pushed or took in. */
export interface Push {
  tip: string;
  /** The new commits under it, oldest first. Someone else may have pushed any of them by itself. */
  before: string[];
  /** The runs that were due on it. With `since`, one that began before then is not that run. */
  due: (DueRun & { since?: number })[];
}

/** Whether the pull request's branch was there before its story. */
export function hadBranch({ story, pull, team }: PullContext): boolean {
  return pull.head.ref === story.adopted?.branch || sprintOf(team.bus.state, story)?.pull === story.id;
}

interface Pushed {
  commit: string;
  fork: string;
  /** The commit that the push started from, if that is known. */
  from?: string;
  isFirst: boolean;
  base: string;
}

/** The workflows that one of the pull request's pushes sets off. */
export async function triggeredBy(context: PullContext, { isFirst, ...push }: Pushed): Promise<Triggered> {
  const { github, story, pull } = context;
  // A colleague's pull request may have been opened with this commit, or with an earlier one.
  const first = story.adopted ? ['opened', 'synchronize'] : ['opened'];
  const tip = (await context.tipOf(pull.base.ref)) ?? push.fork;
  const isTheirs = pull.head.ref === story.adopted?.branch;
  return triggeredWorkflows(github.project.root, {
    ...{ ...push, tip, head: pull.head.ref },
    actions: isFirst ? first : ['synchronize'],
    also: isFirst && !isTheirs && github.project.config.github.labels.length > 0 ? ['labeled'] : [],
    targetTip: github.isServerBefore('3.20')
      ? tip
      : ((await context.tipOf(pull.base.repo?.default_branch ?? trunkOf(pull))) ?? tip),
    // GitHub holds path filters against no more of a diff than this.
    filesCompared: github.isServerBefore('3.22') ? 300 : 3000,
  });
}

/** When the pull request left draft and when it was given another base, oldest first. */
export async function timelineOf({ github, pull }: PullContext): Promise<Record<'ready' | 'retargeted', number[]>> {
  const events = (await github.list(`/issues/${pull.number}/events`, PullEvent).catch(ifRejected)) ?? [];
  const timesOf = (...kinds: string[]): number[] =>
    events.flatMap(({ event, created_at }) => (kinds.includes(event ?? '') && timeOf(created_at)) || []);
  return {
    ready: timesOf('ready_for_review'),
    retargeted: timesOf('base_ref_changed', 'automatic_base_change_succeeded'),
  };
}

/** When it was approved. An approval that a workflow gives sets off no other. */
export function approvalsIn(reviews: readonly Comment[]): number[] {
  return reviews
    .filter(({ state, user }) => state === 'APPROVED' && user?.login !== 'github-actions[bot]')
    .flatMap(({ submitted_at }) => timeOf(submitted_at) ?? []);
}

/** The pushes of a pull request, oldest first, with those that a rebase has replaced. None if it has had one head. */
export async function pushesOf(context: PullContext, reviews: readonly Comment[]): Promise<Push[]> {
  const { story, tracking, pull, team } = context;
  if (!tracking.earlier && !hadBranch(context)) return [];
  const lines = await storyLines(team.bus, story);
  const forks = changesOf(lines);
  const published = lines.flatMap((line) => {
    const { number, commit } = payloadOf(line, 'pr-created') ?? payloadOf(line, 'pr-updated') ?? {};
    return number === pull.number && commit ? { commit, at: sentAt(line) } : [];
  });
  const earlier = new Set(published.map(({ commit }) => commit).filter((commit) => commit !== context.commit));
  const tips = [...earlier, context.commit];
  const times = tips.map((tip) => published.find(({ commit }) => commit === tip)?.at ?? tracking.since);
  const timeline = tracking.earlier ? await timelineOf(context) : undefined;
  const pushes: Push[] = [];
  for (const [index, tip] of tips.entries()) {
    const fork = forks.findLast(({ commit }) => commit === tip)?.fork ?? story.submitted?.fork ?? tip;
    const last = tips[index - 1];
    const range = [tip, `^${fork}`, `^${last ?? fork}`];
    const { stdout } = await tryGit(team.project.root, ['rev-list', '--first-parent', '--reverse', ...range]);
    const [start = 0, end = start] = times.slice(index);
    // GitHub does not say which base it had then. A stacked story's was a story's branch, as its own is.
    const base = timeline?.retargeted.some((at) => at > start) ? pull.head.ref : trunkOf(pull);
    const from = last ?? (hadBranch(context) ? undefined : fork);
    const { sure, onReady, onReview } = await triggeredBy(context, { commit: tip, fork, from, base, isFirst: !last });
    const after = (moments: readonly number[], runs: readonly DueRun[]): Push['due'] => {
      const since = moments.findLast((at) => at >= start && at < end);
      return since ? runs.map((run) => ({ ...run, since })) : [];
    };
    pushes.push({
      tip,
      before: stdout.split('\n').filter((commit) => commit && commit !== tip),
      due: [...sure, ...after(timeline?.ready ?? [], onReady), ...after(approvalsIn(reviews), onReview)],
    });
  }
  return pushes;
}
