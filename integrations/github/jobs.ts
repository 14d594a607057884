// What GitHub's check runs, workflow runs and statuses say of a commit, in one shape.

import { posix } from 'node:path';
import { oneLine, paragraphs } from '../../bus/views/text.ts';
import type { CheckRun, Status, WorkflowJob, WorkflowRun } from './shapes.ts';

/** `missing`: it is due, and GitHub shows no sign of it. `held`: it cannot run until a person does something. */
const BEST_FIRST = ['passed', 'missing', 'cancelled', 'held', 'queued', 'running', 'failed'] as const;
export type JobState = (typeof BEST_FIRST)[number];

/** A check run, a commit status, or a workflow run, which stands for what its own jobs do not tell. */
export interface Job {
  name: string;
  /** GitHub's name for it, where `name` also tells it from a namesake. */
  check?: string;
  state: JobState;
  /** Why it is in that state, where the state alone would mislead. Completes "The job …". */
  cause?: string;
  /** Differs for each run of the job. */
  attempt: string;
  /** When this attempt began. */
  since?: number;
  url?: string;
  summary: string;
  run?: CheckRun;
  workflow?: WorkflowRun;
  /** Set if it stands for a run that did not pass on an earlier commit, and is not on this one: that run's event. */
  earlierEvent?: string;
}

export function isPending({ state }: Pick<Job, 'state'>): boolean {
  return state === 'queued' || state === 'running';
}

/** GitHub counts it as a success, though it says nothing of the commit. */
export function isSkipped({ run, workflow }: Job): boolean {
  return (run ?? workflow)?.conclusion === 'skipped';
}

type Verdict = Pick<Job, 'state' | 'cause'>;
const TIMED_OUT: Verdict = { state: 'failed', cause: 'timed out' };
export const FAILED_START: Verdict = { state: 'failed', cause: 'failed at start-up' };
export const FAILED_FAST: Verdict = {
  state: 'cancelled',
  cause: 'was cancelled because another job of its matrix failed',
};
/** GitHub reads such a workflow from the default branch, so no story can mend it. */
const REFUSED_TARGET: Verdict = {
  state: 'held',
  cause: 'was refused by GitHub, whose Actions policy may block `pull_request_target`',
};

function verdictOf({ status, conclusion }: Pick<CheckRun, 'status' | 'conclusion'>): Verdict {
  if (status === 'action_required' || conclusion === 'action_required')
    return { state: 'held', cause: 'needs someone’s approval on GitHub' };
  if (status === 'waiting')
    return { state: 'queued', cause: 'waits for its environment’s rules, such as an approval or a timer' };
  if (status && !['completed', 'in_progress'].includes(status)) return { state: 'queued' };
  if (!conclusion || status === 'in_progress') return { state: 'running' };
  if (['success', 'neutral', 'skipped'].includes(conclusion)) return { state: 'passed' };
  if (conclusion === 'cancelled' || conclusion === 'stale') return { state: 'cancelled' };
  return conclusion === 'timed_out' ? TIMED_OUT : { state: 'failed' };
}

/** Only of a workflow run does `action_required` mean an approval. An app may ask for anything, such as a sign-off. */
function checkVerdictOf(run: CheckRun): Verdict {
  return run.conclusion === 'action_required'
    ? { state: 'held', cause: 'has ended and asks for action, which its page describes' }
    : verdictOf(run);
}

/** Actions concludes `cancelled` or `failure` for each of these, and only an annotation tells them apart. */
const ANNOTATED: [RegExp, Verdict][] = [
  [
    /while awaiting a runner|not acquired by runner|failed to be acquired/i,
    { state: 'cancelled', cause: 'was never given a runner' },
  ],
  [
    /job was not started because/i,
    { state: 'held', cause: 'was not started, because of the account’s billing or spending limit' },
  ],
  [
    /deployment was rejected or didn.t satisfy/i,
    { state: 'held', cause: 'was not started, because its environment’s reviewer or rules refused it' },
  ],
  [
    /Actions has encountered an internal error/i,
    { state: 'cancelled', cause: 'was stopped by an internal error of GitHub’s' },
  ],
  [/has exceeded the maximum execution time/i, TIMED_OUT],
  [/was cancell?ed because ".*" failed/i, FAILED_FAST],
];

/** What is left of those verdicts for a job that was read through Actions, which gives steps and no annotations. */
function unannotatedVerdictOf({ conclusion, labels, steps }: WorkflowJob): Verdict | undefined {
  // A check run that a step has posted is listed as a job too, and asks for no runner.
  if (!labels?.length || !steps) return undefined;
  if (conclusion === 'failure' && steps.length === 0)
    return {
      state: 'held',
      cause: 'was not started, as for billing, an environment’s rules or want of a runner (the token may not read why)',
    };
  if (conclusion === 'cancelled' && steps.length > 0)
    return { state: 'cancelled', cause: 'timed out or was cancelled (the token may not read which)' };
  return undefined;
}

export function timeOf(written: string | null | undefined): number | undefined {
  return Date.parse(written ?? '') || undefined;
}

/** Whether the run's event came at that moment or later. A rerun starts anew, but still answers its first event. */
export function isSetOffSince({ created_at }: WorkflowRun, since = 0): boolean {
  return (timeOf(created_at) ?? since) >= since;
}

/** When the last of these jobs ended, or else began. */
export function lastChangeOf(jobs: readonly Job[]): number {
  return Math.max(0, ...jobs.map(({ run, since }) => timeOf(run?.completed_at) ?? since ?? 0));
}

/** The id of the Actions workflow run that a job belongs to. */
export function workflowRunOf({ run, workflow }: Pick<Job, 'run' | 'workflow'>): string | undefined {
  return workflow ? String(workflow.id) : /\/actions\/runs\/(\d+)/.exec(`${run?.details_url} ${run?.html_url}`)?.[1];
}

export function mayBeActions({ app }: CheckRun): boolean {
  return (app?.slug ?? 'github-actions') === 'github-actions';
}

export function jobOfRun(run: CheckRun, workflows: readonly WorkflowRun[], annotations = ''): Job {
  const { id, name, output } = run;
  return {
    name,
    ...(ANNOTATED.find(([words]) => words.test(annotations))?.[1] ?? unannotatedVerdictOf(run) ?? checkVerdictOf(run)),
    attempt: `${id} ${run.completed_at}`,
    since: timeOf(run.started_at),
    url: run.html_url ?? run.details_url ?? undefined,
    summary: paragraphs(...[output?.title, output?.summary, output?.text].map((part) => part ?? '')),
    run,
    workflow: workflows.find((each) => String(each.id) === workflowRunOf({ run })),
  };
}

/**
 * Whether GitHub holds a run against a pull request. It lists others for the same commit, such as a deployment that
 * someone started by hand. `dynamic` is the event of its own workflows, such as CodeQL's.
 */
export function isOfPull({ event }: WorkflowRun): boolean {
  return !event || /^(push|pull_request(_review|_target)?|deployment(_status)?|dynamic)$/.test(event);
}

/** Whether a ruleset started the run. Its path can be that of one of the repository's own workflows. */
export function isOfRuleset({ workflow_url }: WorkflowRun): boolean {
  return workflow_url?.includes('/required_workflows/') === true;
}

/** A workflow goes by its file's name, which it has even when that file cannot be read. */
export function workflowName(path: string): string {
  return posix.basename(path);
}

/** A workflow has no check runs while it is queued or if it fails at start-up, and none yet for a job that `needs` another. */
export function jobOfWorkflow(workflow: WorkflowRun, jobs: readonly Job[]): Job[] {
  const own = jobs.filter((job) => job.workflow === workflow);
  const verdict = verdictOf(workflow);
  const job: Job = {
    name: workflowName(workflow.path ?? `workflow ${workflow.workflow_id}`),
    ...verdict,
    attempt: `${workflow.id} ${workflow.run_attempt}`,
    since: timeOf(workflow.run_started_at),
    url: workflow.html_url ?? undefined,
    summary: '',
    workflow,
  };
  if (isPending(job)) return own.some(isPending) ? [] : [job];
  if (own.some(({ state }) => state !== 'passed')) return [{ ...job, state: 'passed', cause: undefined }];
  const summary = `GitHub rejected ${workflow.path}. Look for a mistake in it, or an action that is not allowed.`;
  if (job.state !== 'failed' || job.cause) return [job];
  return [{ ...job, summary, ...(workflow.event === 'pull_request_target' ? REFUSED_TARGET : FAILED_START) }];
}

export function jobOfStatus({ id, context, state, description, target_url, created_at }: Status): Job {
  return {
    name: context,
    state: state === 'success' ? 'passed' : state === 'pending' ? 'running' : 'failed',
    attempt: String(id),
    since: timeOf(created_at),
    url: target_url ?? undefined,
    summary: description ?? '',
  };
}

/** Whether a job had ended when another began, as it has if the other needs it. */
function endedBefore({ run }: Job, { since = 0 }: Job): boolean {
  return (timeOf(run?.completed_at) ?? Number.POSITIVE_INFINITY) <= since;
}

/**
 * A gate with `if: always()` fails when a job that it needs was cancelled or held. So a failure that began after such a
 * job had ended gives no verdict either, unless its run has another failure to account for it.
 */
export function asGate(job: Job, jobs: readonly Job[]): Job {
  if (job.state !== 'failed' || !job.workflow) return job;
  const own = jobs.filter(({ workflow }) => workflow === job.workflow);
  const stopped = own.filter(({ state }) => state === 'cancelled' || state === 'held');
  const stoppedBefore = (later: Job): Job | undefined =>
    later.cause ? undefined : stopped.find((each) => endedBefore(each, later));
  const first = stoppedBefore(job);
  if (!first || own.some((each) => each.state === 'failed' && !stoppedBefore(each))) return job;
  return {
    ...job,
    state: first.state,
    cause: `failed after ${oneLine(first.name, 100)} ${first.cause ?? 'was cancelled'}`,
  };
}

/** Whether the other run may have skipped this very job: a skipped matrix or called workflow is listed as one job. */
function mayBeSkippedIn(other: WorkflowRun, { run, workflow }: Job, jobs: readonly Job[]): boolean {
  // A run that was cancelled before it had jobs does not show what it would have skipped itself.
  if (!run && !(workflow?.event === 'pull_request' && other.event === 'push')) return false;
  const own = jobs.filter((each) => each.workflow === workflow).map(({ name }) => name);
  return jobs.some((each) => each.workflow === other && isSkipped(each) && !own.includes(each.name));
}

/**
 * Whether another run of the same workflow on this commit speaks for the job. GitHub lists them all: one for each of
 * `push` and `pull_request`, of which a concurrency group cancels one, and more when the pull request is edited.
 */
export function isReplaced(job: Job, jobs: readonly Job[]): boolean {
  const { workflow, state } = job;
  if (state === 'passed' || isPending(job) || !workflow?.workflow_id) return false;
  const others = jobs.filter(
    (each) => each.workflow !== workflow && each.workflow?.workflow_id === workflow.workflow_id,
  );
  const wasCancelled = state === 'cancelled' || workflow.conclusion === 'cancelled';
  return others.some(({ workflow: other, name, run }) => {
    if (!other || other.conclusion === 'skipped') return false;
    const isLater = other.id > workflow.id;
    const isUnderWay = isPending(verdictOf(other));
    // A time-out makes its run conclude `cancelled` too. It is a failure, and only waits for the other run to end.
    const counts =
      wasCancelled && (isUnderWay || job.cause !== TIMED_OUT.cause)
        ? isLater || other.conclusion !== 'cancelled'
        : isLater && other.event === workflow.event;
    if (!counts) return false;
    if (run && name === job.name) return run.conclusion !== 'skipped';
    if (others.some((each) => each.run && each.name === job.name)) return false;
    // The other run may not have come to this job yet, and a rerun of this one could cancel it.
    if (isUnderWay) return wasCancelled || name === job.name;
    // A matrix that never started has a name of its own.
    return state === 'cancelled' ? !mayBeSkippedIn(other, job, jobs) : name === job.name;
  });
}

/** Whether a later check run is a new attempt at this one. In Actions it may instead be another job with the same name. */
export function isEarlierAttempt({ run, workflow }: Job, runs: readonly CheckRun[]): boolean {
  if (!run) return false;
  const isLater = ({ id, name, check_suite: suite }: CheckRun): boolean =>
    id > run.id && name === run.name && suite?.id === run.check_suite?.id;
  if (!runs.some(isLater)) return false;
  if (!workflow) return !mayBeActions(run) || Boolean(run.conclusion);
  return (timeOf(run.completed_at) ?? Number.POSITIVE_INFINITY) <= (timeOf(workflow.run_started_at) ?? 0);
}

/** The name by which GitHub requires a job. */
export function checkOf({ check, name }: Job): string {
  return check ?? name;
}

/** Whether a job goes by this name with GitHub, which ignores case. */
export function isNamed(job: Job, name: string): boolean {
  return checkOf(job).toLowerCase() === name.toLowerCase();
}

/** The workflow or the app that a job is from. Undefined for a job of Actions whose workflow cannot be seen. */
function sourceOf({ run, workflow }: Job): string | undefined {
  if (workflow?.path) return workflowName(workflow.path);
  if (!run) return 'status';
  return mayBeActions(run) ? undefined : (run.app?.slug ?? undefined);
}

/** A name that tells the job from its namesakes in other workflows and apps, on any commit. */
export function fullName(job: Job): string {
  const source = sourceOf(job);
  return source ? `${checkOf(job)} (${source})` : checkOf(job);
}

/** The name under which a job is known to be red on the base. A pull request may set off only its namesake. */
export function nameOnBase(job: Job): string {
  return job.run ? fullName(job) : checkOf(job);
}

/** Its full name if it has a namesake from another source, so that each is rerun, reported and excused by itself. */
export function toldApart(job: Job, jobs: readonly Job[]): Job {
  const sources = new Set(jobs.flatMap((each) => (each.name === job.name && sourceOf(each)) || []));
  return sources.size > 1 ? { ...job, name: fullName(job), check: job.name } : job;
}

/** The worst job of each name. A failure can be excused, so beside it stays a namesake that has yet to end. */
export function worstByName(jobs: readonly Job[]): Job[] {
  const ranked = jobs.toSorted((a, b) => BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state));
  const worstOf = (some: Job[]): Job[] => [...new Map(some.map((job) => [job.name, job])).values()];
  return [...new Set([...worstOf(ranked), ...worstOf(ranked.filter(isPending))])].sort((a, b) =>
    a.name.localeCompare(b.name),
  );
}
