import { storyOf } from '../../bus/protocol/duties.ts';
import { dutiesFor } from '../../bus/protocol/schedule.ts';
import { lookUp, openStories, waivedChecks } from '../../bus/protocol/state.ts';
import { type Story, verifiedCommit } from '../../bus/protocol/story.ts';
import { describePull } from '../../bus/views/pull.ts';
import { targetOf } from '../../roles/lineage.ts';
import { type Change, openForge } from '../../workspace/forge/forge.ts';
import { commitOf, isAncestor } from '../../workspace/git.ts';
import { tidy } from '../../workspace/worktrees.ts';
import { linked } from '../waiting.ts';
import type { Desk, Task } from './chore.ts';

const HAND_MERGE_CHECK_MS = 5000;

async function publish({ team, send }: Desk, change: Change): Promise<void> {
  const { story, commit } = change;
  const pull = await (await openForge(team.project)).publish(change, describePull(story));
  await send({ type: story.pull ? 'pr-updated' : 'pr-created', story: story.id, payload: { commit, ...pull } });
}

async function merge({ team, send }: Desk, change: Change): Promise<void> {
  const {
    story: { id: story },
    commit,
    into,
  } = change;
  const landing = await (await openForge(team.project)).merge(change);
  if (landing.outcome !== 'merged') {
    await send({
      type: landing.outcome === 'failed' ? 'landing-failed' : 'merge-refused',
      story,
      payload: { commit, reason: landing.reason },
    });
    return;
  }
  const payload = { commit, into, result: landing.result };
  // A revision that came in the last instant is too late: the merge is a fact, and is recorded as one.
  if (!(await send({ type: 'story-merged', story, payload })))
    await send({ type: 'story-merged', story, payload: { ...payload, outside: true } });
}

/** Does a story's clerk duty, and gives it up as soon as the story moves on. */
async function handle(desk: Desk, story: Story): Promise<void> {
  const { team } = desk;
  const { duty } = story;
  const commit = verifiedCommit(story);
  if (commit === undefined) return;
  using stop = linked(desk.signal);
  void team.bus
    .until((state) => lookUp(state.stories, story.id)?.duty !== duty, stop.signal)
    .then(stop.abort, stop.abort);
  const change = {
    story,
    commit,
    into: await targetOf(team, story),
    agent: 'clerk',
    signal: stop.signal,
    waived: waivedChecks(team.bus.state),
  };
  try {
    await (duty.kind === 'merge' ? merge : publish)(desk, change);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  }
}

/** Opens pull requests, and lands those that the person approved, one at a time. */
export function handlePulls(desk: Desk): () => Task[] {
  const { bus } = desk.team;
  return () =>
    dutiesFor(bus.state, 'clerk').flatMap((duty) => {
      const story = storyOf(bus.state, duty);
      return story ? [{ key: duty.id, queue: duty.kind, story: story.id, run: () => handle(desk, story) }] : [];
    });
}

/** A local pull request that the person merged with git itself is merged all the same. */
export function noticeHandMerges({ team, send }: Desk): () => Task[] {
  const { bus, project } = team;
  const waiting = (): Story[] => openStories(bus.state).filter(({ duty }) => duty.kind === 'consent');
  let nextCheck = 0;
  const run = async (): Promise<void> => {
    nextCheck = performance.now() + HAND_MERGE_CHECK_MS;
    for (const story of waiting()) {
      const [commit, into] = [verifiedCommit(story), await targetOf(team, story)];
      const result = await commitOf(project.root, `refs/heads/${into}`);
      if (!commit || !result || !(await isAncestor(project.root, commit, result)) || story.duty.kind !== 'consent')
        continue;
      await send({ type: 'story-merged', story: story.id, payload: { commit, into, result, outside: true } });
    }
  };
  return () => {
    const due = project.config.forge === 'local' && performance.now() >= nextCheck && waiting().length > 0;
    return due ? [{ key: 'hand-merges', queue: 'hand-merges', leaseless: true, run }] : [];
  };
}

export function tidyUp({ team: { bus, project }, send }: Desk): () => Task[] {
  return () =>
    bus.state.errands.flatMap(({ id, kind, story: storyId }) => {
      const story = kind === 'tidy' && lookUp(bus.state.finished, storyId);
      if (!story) return [];
      const run = async (): Promise<unknown> =>
        send({ type: 'story-tidied', story: story.id, payload: { kept: await tidy(project, story) } });
      return [{ key: id, queue: 'tidy', story: story.id, run }];
    });
}
