import * as z from 'zod';
import { addressOf } from '../../core/address.ts';
import { refuse } from '../../core/errors.ts';
import { timeOf } from '../../core/line.ts';
import { type Ask, message } from '../../core/message.ts';
import { notify } from '../../core/notices.ts';
import { closeQuestion } from '../../core/questions.ts';
import { advance, unpark } from '../../story/flow.ts';
import { askAboutRedBase } from '../../story/messages/build.ts';
import { ciKey } from '../tracking.ts';
import { hasSprintConsent, onTracked, restoreVerdicts, savedVerdictsOf, trackedStory } from './feedback.ts';

const job = () => z.object({ commit: z.string(), check: z.string() });

/** Accepts a line about a job, provided that its commit is still the pull request's. */
export function onPushedCommit(ask: Ask<{ commit: string }>, to: string): { to: string; story: string } {
  const [story] = trackedStory(ask);
  if (story.pull?.commit !== ask.input.commit) refuse('The pull request has moved on.', 'Look at it again.');
  return { to, story: story.id };
}

export const ciMessages = {
  'ci-rerun': message({
    help: 'A CI job failed or was cancelled, and is being run once more before anyone is woken.',
    from: ['github'],
    internal: true,
    input: () => job().extend({ attempt: z.string(), unfinished: z.boolean().optional() }),
    decide: (ask) => onPushedCommit(ask, 'clerk'),
    evolve: onTracked((_, tracking, line) => {
      const { check, attempt, unfinished } = line.payload;
      tracking.reruns.push({ job: check, attempt, since: timeOf(line), unfinished });
    }),
  }),

  'ci-flaky': message({
    help: 'A CI job failed and then passed on the same commit. If no one has started on it, the failure is taken back.',
    from: ['github'],
    internal: true,
    input: job,
    decide: (ask) => onPushedCommit(ask, 'clerk'),
    evolve: onTracked((story, tracking, line, state) => {
      const { commit, check } = line.payload;
      const failure = ciKey(commit, check);
      const onlyCause = tracking.asked.length > 0 && tracking.asked.every(({ key }) => key === failure);
      tracking.seen = [...tracking.seen.filter((key) => key !== failure), ciKey(commit, check, 'flaky')];
      tracking.asked = tracking.asked.filter(({ key }) => key !== failure);
      const wasDisowned = tracking.disowned.includes(check);
      tracking.disowned = tracking.disowned.filter((name) => name !== check);
      if (wasDisowned && story.step === 'consent' && hasSprintConsent(state, story))
        return advance(state, story, 'merge', line, { consent: true });
      if (!onlyCause || !savedVerdictsOf(story) || story.step !== 'build' || story.duty.claim) return;
      if (story.announced.includes(story.duty.seq)) unpark(state, story);
      restoreVerdicts(state, story, tracking, line, { keepConsent: true });
    }),
  }),

  'ci-red-on-base': message({
    help: 'A CI job fails on the base branch too. The person is asked once, and no budget is spent.',
    from: ['github'],
    internal: true,
    input: () => job().extend({ required: z.boolean().optional() }),
    decide: (ask) => onPushedCommit(ask, 'human'),
    evolve: onTracked((story, _, line, state) =>
      askAboutRedBase(state, story, line.payload.check, line, line.payload.required),
    ),
  }),

  'ci-green-on-base': message({
    help: 'A CI job that was red on the base branch passes there again, which ends its waiver.',
    from: ['github'],
    internal: true,
    input: job,
    decide: () => ({ to: 'clerk' }),
    evolve(state, line) {
      const { check } = line.payload;
      const question = state.questions.find((each) => each.check === check);
      state.redChecks = state.redChecks.filter(({ command }) => command !== check);
      if (question) closeQuestion(state, question, line);
    },
  }),

  'base-checked': message({
    help: 'The base branch’s CI has run on a merged story. With `text` it failed, and the Manager is told.',
    from: ['github'],
    internal: true,
    input: () => z.object({ commit: z.string(), text: z.string().optional() }),
    decide({ state, story, input }) {
      if (!state.landed?.some((each) => each.story === story)) refuse('That is on the bus already.', 'Carry on.');
      return { to: input.text === undefined ? 'clerk' : addressOf('manager'), story };
    },
    evolve(state, line) {
      state.landed = state.landed?.filter(({ story }) => story !== line.story);
      if (line.payload.text !== undefined) notify(state, 'manager', line);
    },
  }),
};
