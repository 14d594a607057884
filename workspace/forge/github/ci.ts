import { stripVTControlCharacters } from 'node:util';
import { clip, fenced, oneLine, paragraphs } from '../../../bus/views/text.ts';
import { redact, secretsOf } from '../../secrets.ts';
import type { GitHub } from './client.ts';
import { ifRejected, NoAnswer, Rejection } from './failures.ts';
import { Annotation, type CheckRun, CheckRuns, Statuses, WorkflowJobs, WorkflowRuns } from './shapes.ts';

const LOG_CHARACTERS = 4000;
const SUMMARY_CHARACTERS = 1500;
const ANNOTATIONS = 10;
const REFUSAL_STANDS_MS = 30 * 60_000;

/** A check run or a commit status. */
export interface Job {
  name: string;
  /** A job is `stopped` when it was cancelled or wants a person's action, which is nothing for a developer to mend. */
  state: 'running' | 'passed' | 'failed' | 'stopped';
  /** Differs for each run of the job. */
  attempt: string;
  url?: string;
  summary: string;
  run?: CheckRun;
}

function stateOf({ status, conclusion }: CheckRun): Job['state'] {
  if (!conclusion || (status && status !== 'completed')) return 'running';
  if (['success', 'neutral', 'skipped'].includes(conclusion)) return 'passed';
  return ['cancelled', 'action_required', 'stale'].includes(conclusion) ? 'stopped' : 'failed';
}

const WORST_LAST: Job['state'][] = ['stopped', 'passed', 'running', 'failed'];

/** A fine-grained token cannot read check runs, but can read those of Actions as workflow jobs, in the same shape. */
async function runsOn(github: GitHub, commit: string, occasion: string): Promise<CheckRun[]> {
  const path = `/commits/${commit}/check-runs`;
  const runs = await github.ifAllowed(path, occasion, () => github.pages(path, CheckRuns, (page) => page.check_runs));
  if (runs) return runs;
  const listing = `/actions/runs?head_sha=${commit}`;
  const workflows = await github.ifAllowed(listing, occasion, () =>
    github.pages(listing, WorkflowRuns, (page) => page.workflow_runs),
  );
  const jobs: CheckRun[] = [];
  for (const { id } of workflows ?? []) {
    const own = await github.pages(`/actions/runs/${id}/jobs`, WorkflowJobs, (page) => page.jobs);
    jobs.push(...own.map((job) => ({ ...job, check_suite: { id }, output: { annotations_count: 0 } })));
  }
  return jobs;
}

/** A commit's CI, one job for each name. Of two workflows' jobs with one name, a failure or a run under way stands. */
export async function jobsOn(github: GitHub, commit: string): Promise<Job[]> {
  const occasion = String(Math.floor(github.now() / REFUSAL_STANDS_MS));
  const runs = await runsOn(github, commit, occasion);
  const path = `/commits/${commit}/status`;
  const statuses =
    (await github.ifAllowed(path, occasion, () => github.pages(path, Statuses, (page) => page.statuses))) ?? [];
  const latest = new Map<string, Job>();
  for (const run of runs.toSorted((a, b) => a.id - b.id)) {
    const { id, name, output } = run;
    const summary = paragraphs(...[output?.title, output?.summary, output?.text].map((part) => part ?? ''));
    const url = run.html_url ?? run.details_url ?? undefined;
    latest.set(`${run.check_suite?.id} ${name}`, {
      name,
      state: stateOf(run),
      attempt: `${id} ${run.completed_at}`,
      url,
      summary,
      run,
    });
  }
  for (const { id, context: name, state, description, target_url } of statuses.toSorted(
    (a, b) => (a.id ?? 0) - (b.id ?? 0),
  )) {
    const outcome = state === 'success' ? 'passed' : state === 'pending' ? 'running' : 'failed';
    latest.set(name, {
      name,
      state: outcome,
      attempt: String(id),
      url: target_url ?? undefined,
      summary: description ?? '',
    });
  }
  const ranked = [...latest.values()].sort((a, b) => WORST_LAST.indexOf(a.state) - WORST_LAST.indexOf(b.state));
  return [...new Map(ranked.map((job) => [job.name, job])).values()].sort((a, b) => a.name.localeCompare(b.name));
}

/** The run of an Actions workflow that a job belongs to. */
export function workflowRunOf({ run }: Job): string | undefined {
  return /\/actions\/runs\/(\d+)/.exec(`${run?.details_url} ${run?.html_url}`)?.[1];
}

function mayBeActions({ app }: CheckRun): boolean {
  return (app?.slug ?? 'github-actions') === 'github-actions';
}

/** Asks for a failed job to be run again. False if the token may not, or the job is of a kind that cannot be. */
export async function rerun(github: GitHub, job: Job): Promise<boolean> {
  if (!job.run) return false;
  const workflow = workflowRunOf(job);
  const ways = [
    workflow && `/actions/runs/${workflow}/rerun-failed-jobs`,
    mayBeActions(job.run) && `/actions/jobs/${job.run.id}/rerun`,
    `/check-runs/${job.run.id}/rerequest`,
  ];
  for (const path of ways.flatMap((way) => way || [])) {
    try {
      await github.post(path);
      return true;
    } catch (error) {
      // It may well have begun. If it has not, the failure is passed on a little later.
      if (error instanceof NoAnswer) return true;
      if (!(error instanceof Rejection)) throw error;
      if (error.status !== 404) return false;
    }
  }
  return false;
}

/** The end of the step that failed, without the timestamps, the colours and the clean-up that follows. */
export function usefulPart(log: string): string {
  const lastError = log.lastIndexOf('##[error]');
  const lineEnd = lastError < 0 ? -1 : log.indexOf('\n', lastError);
  const lines = stripVTControlCharacters(log.slice(0, lineEnd < 0 ? undefined : lineEnd).slice(-2_000_000))
    .split(/\r?\n/)
    .map((line) => line.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ''));
  const step = lines.slice(
    Math.max(
      0,
      lines.findLastIndex((line) => line.startsWith('##[group]Run ')),
    ),
  );
  const text = step
    .filter((line) => !line.startsWith('##[endgroup]'))
    .join('\n')
    .trim();
  if (text.length <= LOG_CHARACTERS) return text;
  // A test runner often names the failure long before its last line.
  const earlier = text.slice(0, -LOG_CHARACTERS).split('\n');
  const telling = earlier.filter((line) =>
    /\b(FAIL(ED)?|not ok|panic)\b|(error|Error|ERROR)\b[:\]\s]|[✗✖×]/.test(line),
  );
  return [...telling.slice(0, 15).map((line) => line.slice(0, 200)), '[…]', text.slice(-LOG_CHARACTERS)].join('\n');
}

/** A failed job's name and output, quoted as data. What cannot be fetched is left out, rather than holding it up. */
export async function describeJob(github: GitHub, job: Job, where: string): Promise<string> {
  const { run } = job;
  const without = (error: unknown): undefined => (error instanceof NoAnswer ? undefined : ifRejected(error));
  const log = run && mayBeActions(run) && (await github.text(`/actions/jobs/${run.id}/logs`).catch(without));
  const notes =
    run && run.output?.annotations_count !== 0
      ? await github.list(`/check-runs/${run.id}/annotations`, Annotation).catch(without)
      : [];
  const annotations = (notes ?? [])
    .filter(({ annotation_level }) => (annotation_level ?? 'failure') === 'failure')
    .slice(0, ANNOTATIONS)
    .map(({ path, start_line, message }) => `${path}:${start_line}: ${oneLine(message ?? '', 300)}`);
  const summary =
    job.summary.length > SUMMARY_CHARACTERS + LOG_CHARACTERS
      ? `${job.summary.slice(0, SUMMARY_CHARACTERS)}\n${usefulPart(job.summary)}`
      : job.summary;
  const output = redact(paragraphs(summary, annotations.join('\n'), log && usefulPart(log)), secretsOf(github.project));
  const link = job.url ? ` (${oneLine(job.url, 300)})` : '';
  return `The CI job "${oneLine(job.name, 200)}" failed on ${where}${link}.${output && ` Its output:\n${fenced(clip(output, 20_000))}`}`;
}
