import { payloadOf } from '../../../bus/protocol/catalogue.ts';
import { sprintOf } from '../../../bus/protocol/sprint/sprint.ts';
import { changesOf } from '../../../bus/views/story-history.ts';
import { storyLines } from '../../../team/story-lines.ts';
import { tryGit } from '../../../workspace/git/git.ts';
import type { GitHub } from '../client.ts';
import { pushWorkflows } from '../triggers.ts';
import type { PullContext } from './context.ts';

/** What a pull request gained up to a commit that Quintet pushed or took in. */
export interface Push {
  tip: string;
  /** The new commits under it, oldest first. Someone else may have pushed any of them by itself. */
  before: string[];
  /** The paths of the `push` workflows that its changes set off. */
  due: string[];
}

/** GitHub holds path filters against no more of a diff than this. */
export function filesComparedBy(github: GitHub): number {
  return github.isServerBefore('3.22') ? 300 : 3000;
}

/** Whether the pull request's branch was there before its story. */
export function hadBranch({ story, pull, team }: PullContext): boolean {
  return pull.head.ref === story.adopted?.branch || sprintOf(team.bus.state, story)?.pull === story.id;
}

/** The pushes of a pull request, oldest first, with those that a rebase has replaced. None if it has had one head. */
export async function pushesOf(context: PullContext): Promise<Push[]> {
  const { github, story, tracking, pull, team } = context;
  const { root } = team.project;
  if (!tracking.earlier && !hadBranch(context)) return [];
  const lines = await storyLines(team.bus, story);
  const forks = changesOf(lines);
  const tips = lines
    .flatMap((line) => payloadOf(line, 'pr-created') ?? payloadOf(line, 'pr-updated') ?? [])
    .flatMap(({ number, commit }) => (number === pull.number && commit !== context.commit ? commit : []));
  const pushes: Push[] = [];
  for (const tip of new Set([...tips, context.commit])) {
    const fork = forks.findLast(({ commit }) => commit === tip)?.fork ?? story.submitted?.fork ?? tip;
    const last = pushes.at(-1)?.tip;
    const range = [tip, `^${fork}`, `^${last ?? fork}`];
    const { stdout } = await tryGit(root, ['rev-list', '--first-parent', '--reverse', ...range]);
    const from = last ?? (hadBranch(context) ? undefined : fork);
    pushes.push({
      tip,
      before: stdout.split('\n').filter((commit) => commit && commit !== tip),
      due: from ? await pushWorkflows(root, from, tip, pull.head.ref, filesComparedBy(github)) : [],
    });
  }
  return pushes;
}
