import * as z from 'zod';
import { ROLES } from '../address.ts';
import { allDuties, stopClock } from '../duties.ts';
import { refuse } from '../errors.ts';
import { timeOf } from '../line.ts';
import { message } from '../message.ts';

export const pauseMessages = {
  'team-paused': message({
    help: 'No duty is due until the team is resumed, or until `until` (epoch milliseconds).',
    from: ['human', 'clerk', ...ROLES],
    internal: true,
    input: () => z.object({ reason: z.string(), until: z.number().optional() }),
    decide({ state: { pause }, input: { until = Number.POSITIVE_INFINITY } }) {
      if (pause && (pause.until ?? Number.POSITIVE_INFINITY) >= until) {
        refuse(`The team is paused already (${pause.reason}).`, '`quintet resume` ends that.');
      }
      return { to: '*' };
    },
    evolve(state, line) {
      for (const duty of allDuties(state)) stopClock(state, duty, timeOf(line));
      state.pause = { ...line.payload, by: line.from, since: timeOf(line) };
    },
  }),

  'team-resumed': message({
    help: 'End a pause.',
    from: ['human', 'clerk'],
    internal: true,
    input: () => z.object({}),
    decide({ state: { pause }, seat, now }) {
      if (!pause) refuse('The team is not paused.', 'To resume a parked story, name it.');
      if (seat === 'clerk' && (pause.until ?? Number.POSITIVE_INFINITY) > now)
        refuse('The pause is not over.', 'Wait for it.');
      return { to: '*' };
    },
    evolve(state, line) {
      delete state.pause;
      for (const { claim } of allDuties(state)) if (claim) claim.clock ??= timeOf(line);
    },
  }),
};
