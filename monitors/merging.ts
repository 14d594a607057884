import { payloadOf } from '../bus/protocol/catalogue.ts';
import { Fault, refuse } from '../bus/protocol/errors.ts';
import { nextStep } from '../bus/protocol/schedule.ts';
import { findStory } from '../bus/protocol/state.ts';
import { gist } from '../bus/views/describe.ts';
import { paragraphs, short } from '../bus/views/text.ts';
import { act } from '../roles/act.ts';
import type { Team } from '../roles/team.ts';
import { clerkOnce } from './clerk/clerk.ts';
import { keepFiles } from './clerk/files.ts';
import { handlePulls, tidyUp } from './clerk/pulls.ts';
import { restackChildren } from './clerk/restack.ts';
import { watchSprints } from './clerk/sprints.ts';
import { linked, rest } from './waiting.ts';

const LEASE_CHECK_MS = 500;

/**
 * Records the person's consent and sees the merge through, as the clerk if none is running.
 * Returns what to tell them, or throws a Refusal that says why nothing was merged.
 */
export async function mergeStory(
  team: Team,
  typed: string,
  commit: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  const { bus } = team;
  const { seq, story: id = typed } = await act(team, {
    from: 'human',
    type: 'merge-approved',
    story: typed,
    payload: { commit },
  });
  const isOver = (): boolean => {
    const story = findStory(bus.state, id);
    if (bus.state.troubles.some((trouble) => trouble.story === id)) return true;
    return 'duty' in story ? story.consent === undefined : !bus.state.errands.some((errand) => errand.story === id);
  };
  while (
    !signal.aborted &&
    !(await clerkOnce(team, signal, [restackChildren, handlePulls, watchSprints, tidyUp, keepFiles])) &&
    !isOver()
  ) {
    using waited = linked(signal);
    await Promise.race([bus.until(isOver, waited.signal), rest(LEASE_CHECK_MS, waited.signal)]);
  }
  const lines = await bus.history(seq, (line) => line.story === id);
  const story = findStory(bus.state, id);
  const merged = lines.map((line) => payloadOf(line, 'story-merged')).find((payload) => payload);
  if (merged)
    return paragraphs(
      `Merged story ${id} (${short(merged.commit)}) into ${merged.into}.`,
      'kept' in story && story.kept,
    );
  const setback = lines.findLast(({ type }) => type === 'merge-refused' || type === 'landing-failed');
  const now = 'duty' in story ? nextStep(bus.state, story) : `Story ${id} was ${story.stage}.`;
  if (setback) refuse(`Story ${id} was not merged. ${gist(setback)}\n`, now);
  const trouble = bus.state.troubles.find((each) => each.story === id);
  throw new Fault(`Story ${id} is not merged yet. ${trouble?.text ?? now}`);
}
