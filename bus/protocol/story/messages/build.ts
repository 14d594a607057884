import * as z from 'zod';
import { addressOf } from '../../core/address.ts';
import { BadInput, refuse } from '../../core/errors.ts';
import { text } from '../../core/fields.ts';
import type { Line } from '../../core/line.ts';
import { message } from '../../core/message.ts';
import { dropQuestions, nextQuestionId, raise, settle } from '../../core/questions.ts';
import { type CheckResult, checkResult, isGreen, parking } from '../../core/records.ts';
import { findOpenStory, type State, waivedChecks } from '../../core/state.ts';
import { short } from '../../core/text.ts';
import { settleLate } from '../../pulls/messages/feedback.ts';
import { afterFailedChecks, park } from '../budgets.ts';
import { onStory, opensAfter, pass } from '../flow.ts';
import { type Flag, needsReason, type Proof, proofSchema } from '../proof.ts';
import type { Story } from '../story.ts';

export function describeFailures(checks: readonly CheckResult[]): string {
  return checks
    .filter(({ outcome }) => outcome === 'failed' || outcome === 'red-on-base')
    .map(({ command, outcome, output, log }) => {
      const base = outcome === 'red-on-base' ? ', and fails on the base too' : '';
      return `\`${command}\` failed${base}.${log ? ` Full output: ${log}` : ''}\n${output ?? ''}`.trimEnd();
    })
    .join('\n\n');
}

/** Submitting the very commit that was just rejected would only spend a round. */
export function requireNewCommit(story: Story, commit: string): void {
  if (story.objection && story.submitted?.commit === commit) {
    refuse(
      `Commit ${short(commit)} is the one that was sent back.`,
      'Commit a fix, or send finding-disputed if you think that it is right as it is.',
    );
  }
}

/** The reason that is given now, or else the last submission's, if no flag has been added since. */
function reasonFor({ submitted }: Story, proof: Proof | undefined, given?: string): string | undefined {
  if (given?.trim()) return given;
  const flags = proof?.flags.filter(needsReason) ?? [];
  const isOld = (flag: Flag): boolean => submitted?.proof?.flags.some(({ text }) => text === flag.text) === true;
  return flags.length > 0 && flags.every(isOld) ? submitted?.reason : undefined;
}

/** The flags that keep a submission back. This is the one place that says whose flags need no reason. */
export function unexplainedFlags(story: Story, proof: Proof | undefined, reason?: string): Flag[] {
  // The developer did not write an adopted branch, and a revert takes tests away on purpose.
  const isExcused = story.adopted || story.reverts;
  return isExcused || reasonFor(story, proof, reason) ? [] : (proof?.flags.filter(needsReason) ?? []);
}

/** Whether the person has been asked about this red check and has answered. */
export function wasAnswered(state: State, command: string): boolean {
  return (
    state.redChecks.some((red) => red.command === command) && !state.questions.some(({ check }) => check === command)
  );
}

/** Has the story wait for the person's word on a check that is red on the base. They are asked once for all stories. */
export function askAboutRedBase(
  state: State,
  story: Story,
  check: string,
  line: Line<unknown>,
  required = false,
): void {
  const asked = state.questions.find((question) => question.check === check);
  if (asked) {
    asked.stories = [...new Set([...asked.stories, story.id])];
    return;
  }
  state.redChecks.push({ command: check, waived: false });
  const fix = 'fix it in this story';
  const choice = required
    ? 'It is required, so no waiver gets a merge past it. Have the developer fix it, or mend the base?'
    : 'Waive it until the base is green, or have the developer fix it?';
  raise(state, line, {
    id: nextQuestionId(state),
    kind: 'red-base',
    check,
    text: `The check \`${check}\` is already red on the base branch. ${choice}`,
    recommended: required ? fix : 'waive',
    options: [...(required ? [] : ['waive']), fix, 'merge the base, which I have mended'],
    reversible: false,
    owedBy: 'human',
  });
}

export const buildMessages = {
  'story-done': message({
    help: 'Submit your committed work. Quintet runs the checks, and refuses if they fail.',
    from: ['senior-developer', 'clerk'],
    answers: ['build', 'check'],
    input: () =>
      z.object({
        summary: text().describe('of the whole change, for the pull request'),
        since_last: text().optional().describe('what this fix changed'),
        reason: z.string().optional().describe('why an old test or a check had to change, if one did'),
      }),
    adds: () =>
      z.object({
        commit: z.string(),
        fork: z.string(),
        checks: z.array(checkResult()),
        proof: proofSchema().optional(),
        reason: z.string().optional(),
      }),
    decide({ state, story: id, input, facts: { commit, fork, checks = [], proof } }) {
      const story = findOpenStory(state, id);
      const unwaived = checks.some(
        ({ command, outcome }) => outcome === 'waived' && !waivedChecks(state).includes(command),
      );
      if (commit === undefined || fork === undefined || !isGreen(checks) || unwaived) {
        refuse('No green checks are recorded for this commit.', 'Make them pass, then send story-done again.');
      }
      requireNewCommit(story, commit);
      if (unexplainedFlags(story, proof, input.reason).length > 0)
        refuse('The proof raised flags that need a reason.', 'Mend them, or send story-done again with `reason`.');
      const reason = reasonFor(story, proof, input.reason);
      return { ...opensAfter('build', story), adds: { commit, fork, checks, proof, reason } };
    },
    evolve: onStory((story, line, state) => {
      const { commit = '', fork = '', checks = [], summary, since_last: sinceLast, proof, reason } = line.payload;
      dropQuestions(state, story.id, line, ({ kind }) => kind === 'red-base');
      settleLate(state, story, line.from);
      pass(state, story, 'build', line, { submitted: { commit, fork, summary, sinceLast, checks, proof, reason } });
      delete story.rebase;
    }),
  }),

  'checks-failed': message({
    help: 'A story-done was refused for red checks. One that is red on the base too goes to the person, at no cost.',
    from: ['senior-developer', 'clerk'],
    internal: true,
    answers: ['build', 'check'],
    input: () => z.object({ commit: z.string(), checks: z.array(checkResult()) }),
    // `check` is the one that the story now waits for the person to decide on.
    adds: () => z.object({ parked: parking().optional(), check: z.string().optional() }),
    decide({ state, story: id, input, from, policy }) {
      const story = findOpenStory(state, id);
      const own = input.checks.some(({ outcome }) => outcome === 'failed');
      const red = input.checks.find(
        ({ command, outcome }) => outcome === 'red-on-base' && !wasAnswered(state, command),
      );
      if (red && !own) return { to: 'human', story: story.id, adds: { check: red.command } };
      if (story.step === 'check') return { to: 'clerk', story: story.id };
      const parked = afterFailedChecks(story, { from, text: describeFailures(input.checks) }, policy.budgets);
      return { to: addressOf(parked ? 'manager' : 'clerk'), story: story.id, adds: { parked } };
    },
    evolve: onStory((story, line, state) => {
      const { check, checks } = line.payload;
      // A plain failure means that the base passed, which ends any waiver.
      const greenOnBase = checks.filter(({ outcome }) => outcome === 'failed').map(({ command }) => command);
      state.redChecks = state.redChecks.filter(({ command }) => !greenOnBase.includes(command));
      if (check === undefined) {
        if (story.step === 'build') story.spent.checks += 1;
        return park(state, story, line);
      }
      askAboutRedBase(state, story, check, line);
    }),
  }),

  'proof-refused': message({
    help: 'A story-done was refused for flags that need a reason. It spends no budget, since they may have a good one.',
    from: ['senior-developer', 'clerk'],
    internal: true,
    answers: ['build', 'check'],
    input: () => z.object({ commit: z.string(), flags: proofSchema().shape.flags }),
    decide: ({ story }) => ({ to: 'clerk', story }),
  }),

  'check-waived': message({
    help: 'Let a check that is red on the base fail until the base is green.',
    from: ['human'],
    input: () => z.object({ check: text() }),
    decide({ state, input }) {
      if (state.redChecks.some(({ command }) => command === input.check)) return { to: addressOf('senior-developer') };
      const red = state.redChecks.map(({ command }) => `\`${command}\``).join(', ');
      throw new BadInput(
        `Only a check that is red on the base can be waived. ${red ? `Red now: ${red}.` : 'None is known to be.'}`,
      );
    },
    evolve(state, line) {
      const { check } = line.payload;
      state.redChecks = [
        ...state.redChecks.filter(({ command }) => command !== check),
        { command: check, waived: true },
      ];
      const question = state.questions.find((each) => each.check === check);
      if (question) settle(state, question, 'It is waived until the base is green.', line);
    },
  }),
};
