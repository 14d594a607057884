// A push need not start a workflow again, as when its `paths` do not match, and GitHub then forgets how it last ended.

import { short } from '../../../bus/protocol/core/text.ts';
import type { Tracking } from '../../../bus/protocol/pulls/tracking.ts';
import { oneLine } from '../../../bus/views/text.ts';
import { type Ci, ciOn, disabledWorkflows } from '../ci.ts';
import { fullName, isOfPull, isPending, isSkipped, type Job, workflowName, worstByName } from '../jobs.ts';
import type { PullContext } from './context.ts';
import { type Push, pushesOf } from './pushes.ts';
import { isWaived } from './waivers.ts';

/** A workflow's job that did not pass on a commit. Without `job`, the workflow was due and GitHub lists no run. */
interface Unsettled {
  path: string;
  commit: string;
  job?: Job;
}

/** Each push has a new Tracking. `jobs` holds the earlier commits that need not be read again. */
const histories = new WeakMap<Tracking, { pushes: Push[]; jobs: Map<string, Job[]> }>();

/** Whether a later job speaks for it. Another event's run of the same file may have other jobs. */
function isSettledBy({ path, job }: Unsettled, later: Job): boolean {
  if (!later.workflow?.path || workflowName(later.workflow.path) !== workflowName(path) || isSkipped(later))
    return false;
  return !job?.run || job.workflow?.event === later.workflow.event || fullName(job) === fullName(later);
}

async function unsettledIn(context: PullContext, head: Ci): Promise<Unsettled[]> {
  const { github, tracking, team } = context;
  const history = histories.get(tracking) ?? { pushes: await pushesOf(context), jobs: new Map<string, Job[]>() };
  histories.set(tracking, history);
  let open: Unsettled[] = [];
  for (const { tip, before, due } of history.pushes) {
    open.push(...due.map((path) => ({ path, commit: tip })));
    for (const commit of [...before, tip]) {
      const isHead = commit === context.commit;
      const jobs = isHead ? head.jobs : (history.jobs.get(commit) ?? (await ciOn(github, commit, isOfPull)).jobs);
      open = open.filter((each) => !jobs.some((later) => isSettledBy(each, later)));
      if (isHead) continue;
      history.jobs.set(commit, jobs);
      // Even a run that skipped all of its jobs has started.
      open = open.filter(({ path, job }) => job || !jobs.some(({ workflow }) => workflow?.path === path));
      for (const job of jobs)
        if (job.workflow?.path && job.state !== 'passed' && !isWaived(team.bus.state, job))
          open.push({ path: job.workflow.path, commit, job });
    }
  }
  // It may yet end there, or be rerun.
  for (const { commit } of open) history.jobs.delete(commit);
  return open;
}

function standFor({ commit, job }: Unsettled, name: string): Job {
  const shown = { name, isEarlier: true, attempt: '', url: job?.url, summary: '' };
  const on = `on ${short(commit)}`;
  if (job && isPending(job)) return { ...shown, state: job.state, cause: `has not ended ${on}, nor run again` };
  const how = job ? (job.cause ?? (job.state === 'failed' ? 'failed' : 'was cancelled')) : 'never started';
  const what = job?.run ? `has a job, ${oneLine(job.name, 100)}, that ${how}` : how;
  return { ...shown, state: 'missing', cause: `${what} ${on}, and has not run${job ? ' again' : ''}` };
}

/** Stands for each workflow that was left without a pass on an earlier commit, and that is not among those `awaited`. */
export async function leftOnEarlier(context: PullContext, head: Ci, awaited: readonly Job[]): Promise<Job[]> {
  if (!head.seesWorkflows) return [];
  const open = await unsettledIn(context, head);
  const disabled = open.some(({ job }) => !job) ? await disabledWorkflows(context.github) : [];
  const hasRun = (file: string): boolean => head.workflows.some(({ path }) => workflowName(path ?? '') === file);
  const stands = open.flatMap((each) => {
    const file = workflowName(each.path);
    if (awaited.some(({ name }) => name === file || name.startsWith(`${file} (`))) return [];
    if (!each.job && (disabled.includes(each.path) || hasRun(file))) return [];
    // Another run of the file has its plain name.
    return standFor(each, hasRun(file) ? `${file} (${each.job?.workflow?.event})` : file);
  });
  return worstByName(stands);
}
