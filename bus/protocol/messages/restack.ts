import * as z from 'zod';
import { addressOf } from '../address.ts';
import { advance } from '../duties.ts';
import { refuse } from '../errors.ts';
import { onStory, voidVerdicts } from '../flow.ts';
import { message } from '../message.ts';
import { checkResult, isGreen } from '../records.ts';
import { nextStep } from '../schedule.ts';
import { isSubmitted } from '../stacks.ts';
import { findOpenStory } from '../state.ts';
import { verifiedCommit } from '../story.ts';
import { short } from '../text.ts';
import { describeFailures } from './build.ts';

export const restackMessages = {
  'story-restacked': message({
    help: 'A stacked story moved with its parent, or `off` it. Approvals hold only for the `same` diff with green checks.',
    from: ['clerk'],
    internal: true,
    input: () =>
      z.object({
        from: z.string(),
        onto: z.string(),
        off: z.boolean(),
        // The submitted commit after the move; or, where the clerk could not move the branch, what the developer must do.
        moved: z
          .object({ was: z.string(), commit: z.string(), same: z.boolean(), checks: z.array(checkResult()) })
          .optional(),
        left: z.object({ from: z.string(), reason: z.string() }).optional(),
      }),
    decide({ state, story: id, input: { from, moved, left } }) {
      const story = findOpenStory(state, id);
      if (story.footing !== from || (isSubmitted(story) && !left && moved?.was !== story.submitted?.commit))
        refuse(`Story ${story.id} has moved on.`, nextStep(state, story));
      const back = left || (moved && !isGreen(moved.checks));
      return { to: back ? addressOf('senior-developer') : 'clerk', story: story.id };
    },
    evolve: onStory((story, line, state) => {
      const { onto, off, moved, left } = line.payload;
      story.footing = off ? undefined : onto;
      story.rebase = left && { ...left, onto };
      if (!story.submitted || !isSubmitted(story)) return;
      if (moved) story.submitted = { ...story.submitted, commit: moved.commit, fork: onto, checks: moved.checks };
      const green = moved !== undefined && isGreen(moved.checks);
      if (green && moved.same) {
        story.consent &&= moved.commit;
        if (verifiedCommit(story)) advance(state, story, 'open-pr', line);
        return;
      }
      voidVerdicts(story);
      if (moved && !green) {
        const text = `It was restacked on ${short(onto)}, and is red there.\n${describeFailures(moved.checks)}`;
        story.feedback.push({ from: line.from, text });
      }
      advance(state, story, green ? 'review-code' : 'build', line);
    }),
  }),
};
