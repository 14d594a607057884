import * as z from 'zod';
import { BadInput, refuse } from '../../core/errors.ts';
import { timeOf } from '../../core/line.ts';
import { message } from '../../core/message.ts';
import { closeQuestion, nextQuestionId, raise } from '../../core/questions.ts';
import type { Question, State } from '../../core/state.ts';
import type { Story } from '../../story/story.ts';
import { STALL_CHOICES } from '../tracking.ts';
import { onPushedCommit } from './ci.ts';
import { onTracked, trackedStory } from './feedback.ts';

const MEANINGS: Record<(typeof STALL_CHOICES)[number], string> = {
  rerun: '"rerun" runs it again',
  wait: '"wait" gives it more time',
  skip: '"skip" lets this commit merge without it, unless it is required',
  fix: '"fix" sends it to the developer',
};

export function stallQuestionOf(state: State, { id }: Story): Question | undefined {
  return state.questions.find(({ kind, stories }) => kind === 'stalled-ci' && stories.includes(id));
}

/** The option that an answer names. Anything less clear is asked again. */
export function stallChoiceOf({ id, options }: Question, answer: string): string {
  const choice = options.find((option) => answer === option || answer === `${option} it`);
  if (choice === undefined) throw new BadInput(`Answer ${id} with one of: ${options.join(', ')}.`);
  return choice;
}

const closeStall = onTracked((story, _, line, state) => {
  const question = stallQuestionOf(state, story);
  if (question) closeQuestion(state, question, line);
});

export const stallMessages = {
  'ci-stalled': message({
    help: 'CI has hung, never started, stays cancelled or needs a person. The person is asked, and no budget is spent.',
    from: ['github'],
    internal: true,
    input: () =>
      z.object({
        commit: z.string(),
        jobs: z.array(z.string()),
        text: z.string(),
        mayRerun: z.boolean(),
        /** False if the person has excused all of them already, to no effect. */
        maySkip: z.boolean().optional(),
        /** Whether they come of a failure, which another run would only repeat. */
        needsFix: z.boolean().optional(),
      }),
    decide(ask) {
      if (stallQuestionOf(ask.state, trackedStory(ask)[0])) refuse('That is on the bus already.', 'Carry on.');
      return onPushedCommit(ask, 'human');
    },
    evolve: onTracked((_, tracking, line, state) => {
      const { jobs, text, mayRerun, maySkip = true, needsFix } = line.payload;
      const offered = { rerun: mayRerun, wait: true, skip: maySkip, fix: true };
      const options = STALL_CHOICES.filter((choice) => offered[choice]);
      tracking.stalled = jobs;
      raise(state, line, {
        id: nextQuestionId(state),
        kind: 'stalled-ci',
        text: `CI holds up the merge. ${text} ${options.map((choice) => MEANINGS[choice]).join('; ')}.`,
        recommended: needsFix ? 'fix' : mayRerun ? 'rerun' : 'wait',
        options,
        reversible: false,
        owedBy: 'human',
      });
    }),
  }),

  'ci-resumed': message({
    help: 'Stalled CI has gone on, or no longer matters, so the question about it is taken back.',
    from: ['github'],
    internal: true,
    input: () => z.object({}),
    decide: (ask) => ({ to: 'clerk', story: trackedStory(ask)[0].id }),
    evolve: closeStall,
  }),

  'ci-decided': message({
    help: 'Say what becomes of a story’s stalled CI: `rerun` it, `wait`, `skip` it for this commit, or have the developer `fix` it.',
    from: ['human'],
    input: () => z.object({ choice: z.enum(STALL_CHOICES) }),
    adds: () => z.object({ question: z.string() }),
    decide(ask) {
      const [story] = trackedStory(ask);
      const question = stallQuestionOf(ask.state, story);
      if (!question)
        refuse(`No CI of story ${story.id} has stalled.`, `\`quintet why ${story.id}\` says what it waits for.`);
      return { to: 'clerk', story: story.id, adds: { question: question.id } };
    },
    evolve: onTracked((_, tracking, line, state) => {
      const { choice } = line.payload;
      const jobs = tracking.stalled ?? [];
      tracking.decided = { choice, jobs, at: timeOf(line) };
      const others = tracking.skipped?.filter((job) => !jobs.includes(job));
      tracking.skipped = choice === 'skip' ? [...(others ?? []), ...jobs] : others;
      if (choice === 'rerun') tracking.reruns = tracking.reruns.filter(({ job }) => !jobs.includes(job));
      closeStall(state, line);
    }),
  }),
};
