// A workflow that fails before it has a job has read no file of the story's but workflows.

import { FAILED_START, type Job } from '../jobs.ts';
import { stateOn } from './ci-news.ts';
import type { PullContext } from './context.ts';
import { changesWorkflow } from './scope.ts';
import { isWaived } from './waivers.ts';

/** Whether neither the story nor its base accounts for the failure, which leaves an outage or a policy. */
async function isBlameless(context: PullContext, job: Job, jobs: readonly Job[]): Promise<boolean> {
  const { github, story, pull, team, tipOf } = context;
  if (job.cause !== FAILED_START.cause || jobs.some(({ run, workflow }) => run && workflow === job.workflow))
    return false;
  if (isWaived(team.bus.state, job) || (await changesWorkflow(context))) return false;
  for (const commit of new Set([await tipOf(pull.base.ref), story.submitted?.fork]))
    if (commit && (await stateOn(github, commit, job)) === 'failed') return false;
  return true;
}

/** Holds such workflows for the person, since no developer can mend them. */
export async function withBlameless(context: PullContext, jobs: readonly Job[]): Promise<Job[]> {
  const cause = `${FAILED_START.cause}, though the story changes no workflow`;
  const all: Job[] = [];
  for (const job of jobs) all.push((await isBlameless(context, job, jobs)) ? { ...job, state: 'held', cause } : job);
  return all;
}
