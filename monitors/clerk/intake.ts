// The clerk submits work that the team's developer did not write, so that no model is woken unless it needs mending.
import { Refusal, refuse } from '../../bus/protocol/core/errors.ts';
import { dutiesFor, storyHold } from '../../bus/protocol/core/schedule.ts';
import { lookUp, openStories } from '../../bus/protocol/core/state.ts';
import { short } from '../../bus/protocol/core/text.ts';
import { isSubmitted, type Story } from '../../bus/protocol/story/story.ts';
import { catchUp, resumeWork } from '../../team/machines/commits.ts';
import { startOf } from '../../team/stories/lineage.ts';
import { findOwnCommit } from '../../team/stories/own-commits.ts';
import { submit } from '../../team/stories/submit.ts';
import { bringIn, commitRevert, isBeingEdited } from '../../workspace/git/intake.ts';
import { isBrokenSetup } from '../../workspace/worktrees/setup.ts';
import { storyWorktree } from '../../workspace/worktrees/worktrees.ts';
import { linked } from '../waiting.ts';
import type { ClerkContext, Task } from './chore.ts';

const LOOK_EVERY_MS = 5000;

async function submitAsClerk({ team, send }: ClerkContext, story: Story, signal: AbortSignal): Promise<void> {
  const { project } = team;
  const { duty, submitted, incoming, reverts } = story;
  await catchUp(team, story);
  await resumeWork(team, story, 'clerk');
  const worktree = await storyWorktree(project, story, (fetch) => startOf(team, story, fetch));
  if (incoming) await bringIn(worktree, incoming);
  else if (reverts) await commitRevert(project, worktree, { ...story, reverts }, await startOf(team, story, false));
  const payload = {
    summary: submitted?.summary ?? (story.body.trim() || story.title),
    since_last: incoming && `Added by hand, up to ${short(incoming)}.`,
  };
  const facts = await submit(team, { from: 'clerk', type: 'story-done', story: story.id, payload }, signal);
  const news = await team.bus.history(duty.seq, (line) => line.story === story.id && line.type === 'pr-feedback');
  if (news.some(({ to }) => to !== 'clerk'))
    refuse('Its pull request has had feedback meanwhile.', 'Deal with that too.');
  if (story.duty !== duty || (await send({ type: 'story-done', story: story.id, payload, facts }))) return;
  refuse('It was not accepted from the clerk.', 'Send story-done, which says why.');
}

async function check(clerk: ClerkContext, story: Story): Promise<void> {
  const { bus } = clerk.team;
  const { id, duty, incoming } = story;
  using stop = linked(clerk.signal);
  void bus.until((state) => lookUp(state.stories, id)?.duty !== duty, stop.signal).then(stop.abort, stop.abort);
  try {
    await submitAsClerk(clerk, story, stop.signal);
  } catch (error) {
    if (stop.signal.aborted) return;
    if (!(error instanceof Refusal || isBrokenSetup(error))) throw error;
    // A check that is red on the base has become a question, and is run again after the answer.
    const isWaiting = storyHold(bus.state, story)?.kind === 'question';
    const work = incoming ? `The commit ${short(incoming)}, added by hand,` : 'The work on the branch';
    const reason = `${work} could not go to review as it stands. ${error.message}`;
    if (!isWaiting) await clerk.send({ type: 'work-returned', story: id, payload: { reason } });
  }
}

export function checkIncomingWork(clerk: ClerkContext): () => Task[] {
  const { bus } = clerk.team;
  return () =>
    dutiesFor(bus.state, 'clerk').flatMap((duty) => {
      const story = duty.kind === 'check' && lookUp(bus.state.stories, duty.story);
      return story ? { key: duty.id, queue: 'check', story: story.id, run: () => check(clerk, story) } : [];
    });
}

/** Consent names a commit, so a story that has it is left to merge. One whose worktree is still being edited is left for now. */
export function noticeOwnCommits({ team, send }: ClerkContext): () => Task[] {
  const watched = (): Story[] =>
    openStories(team.bus.state).filter((story) => isSubmitted(story) && !story.consent && !story.parked);
  let nextLook = 0;
  const run = async (): Promise<void> => {
    for (const story of watched()) {
      const payload = await findOwnCommit(team, story);
      if (payload && !(await isBeingEdited(team.project, story, payload.was)))
        await send({ type: 'commit-found', story: story.id, payload });
    }
    nextLook = performance.now() + LOOK_EVERY_MS;
  };
  const task: Task = { key: 'own-commits', queue: 'own-commits', leaseless: true, run };
  return () => (performance.now() >= nextLook && watched().length > 0 ? [task] : []);
}
