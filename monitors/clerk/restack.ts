import type { Payload } from '../../bus/protocol/catalogue.ts';
import { Fault } from '../../bus/protocol/core/errors.ts';
import type { CheckResult } from '../../bus/protocol/core/records.ts';
import { openStories, waivedChecks } from '../../bus/protocol/core/state.ts';
import { restackOf } from '../../bus/protocol/sprint/stacks.ts';
import type { Story } from '../../bus/protocol/story/story.ts';
import { isSubmitted } from '../../bus/protocol/story/story.ts';
import { catchUp } from '../../team/machines/commits.ts';
import { landingTip } from '../../team/stories/lineage.ts';
import { checkCommit } from '../../workspace/checks/checks.ts';
import { commitOf, isAncestor } from '../../workspace/git/git.ts';
import { moveBranch, type Obstacle, replay } from '../../workspace/git/restack.ts';
import { isSameChange } from '../../workspace/git/same-change.ts';
import { clonesOf } from '../../workspace/machines/clones.ts';
import { isBrokenSetup } from '../../workspace/worktrees/setup.ts';
import type { ClerkContext, Task } from './chore.ts';

type Moved = Pick<Payload<'story-restacked'>, 'moved'>;

/** Rebases a branch whose work is not submitted yet. */
async function moveWork(
  { team: { project } }: ClerkContext,
  story: Story,
  from: string,
  onto: string,
): Promise<Moved | Obstacle> {
  if ((await clonesOf(project)).several) return { reason: 'only its developer’s clone has the latest work' };
  const tip = await commitOf(project.root, `refs/heads/${story.branch}`);
  if (
    tip === undefined ||
    ((await isAncestor(project.root, onto, tip)) && !(await isAncestor(project.root, onto, from)))
  )
    return {};
  const result = await replay(project, story, { from, commit: tip, onto });
  return 'reason' in result ? result : ((await moveBranch(project, story.branch, tip, result.commit)) ?? {});
}

/** A set-up that fails on the moved commit is the developer's to mend, as a red check is. */
async function recheck(
  { team: { project, bus }, signal }: ClerkContext,
  story: Story,
  commit: string,
  fork: string,
): Promise<CheckResult[] | Obstacle> {
  if (project.config.checks.length === 0)
    throw new Fault(`No checks are configured. Set "checks" in ${project.configPath}.`);
  try {
    return await checkCommit(project, { agent: 'clerk', signal, story, commit, fork, waived: waivedChecks(bus.state) });
  } catch (error) {
    if (signal.aborted || !isBrokenSetup(error)) throw error;
    return { reason: `it could not be checked there (${error.message})` };
  }
}

/** Moves the submitted commit and checks it. Commits after it stay after it, and so stay unapproved. */
async function moveSubmission(
  clerk: ClerkContext,
  story: Story,
  from: string,
  onto: string,
): Promise<Moved | Obstacle> {
  const { project } = clerk.team;
  if (!story.submitted) return {};
  const { commit: was, fork } = story.submitted;
  const result = await replay(project, story, { from, commit: was, onto });
  if ('reason' in result) return result;
  const { commit } = result;
  if (commit === onto) return { reason: 'now holds all that this story changes' };
  const checks = commit === was ? story.submitted.checks : await recheck(clerk, story, commit, onto);
  if ('reason' in checks) return checks;
  const tip = await commitOf(project.root, `refs/heads/${story.branch}`);
  if (tip !== undefined && (await isAncestor(project.root, was, tip))) {
    const rest = await replay(project, story, { from: was, commit: tip, onto: commit });
    const obstacle = 'reason' in rest ? rest : await moveBranch(project, story.branch, tip, rest.commit);
    if (obstacle) return obstacle;
  }
  const same = await isSameChange(project, { fork, commit: was }, { fork: onto, commit });
  return { moved: { was, commit, checks, same } };
}

async function restack(clerk: ClerkContext, story: Story, due: { from: string; onto?: string }): Promise<void> {
  const { root } = clerk.team.project;
  await catchUp(clerk.team, story);
  const onto = due.onto ?? (await landingTip(clerk.team, story, true));
  // A restack that was left to the developer, and is not done yet, still starts where it did.
  const pending = story.rebase && !(await isAncestor(root, story.rebase.onto, `refs/heads/${story.branch}`));
  const from = pending && story.rebase ? story.rebase.from : due.from;
  const result = await (isSubmitted(story) ? moveSubmission : moveWork)(clerk, story, from, onto);
  const outcome = 'reason' in result ? { left: { from, reason: result.reason } } : result;
  const payload = { from: due.from, onto, off: due.onto === undefined, ...outcome };
  await clerk.send({ type: 'story-restacked', story: story.id, payload });
}

/** Moves each stacked story when its parent has changed or merged. */
export function restackChildren(clerk: ClerkContext): () => Task[] {
  const { bus } = clerk.team;
  return () =>
    openStories(bus.state).flatMap((story) => {
      const due = restackOf(bus.state, story);
      if (!due) return [];
      const key = `restack:${story.id}:${due.from}:${due.onto ?? 'off'}`;
      return { key, queue: 'restack', story: story.id, run: () => restack(clerk, story, due) };
    });
}
