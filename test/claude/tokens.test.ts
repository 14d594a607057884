import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KeptConversation } from '../../integrations/claude-code/kept-conversation.ts';
import { bash, call, claudeRepo, dutyOf } from '../support/claude.ts';
import { SLOW } from '../support/needs.ts';
import { createStory } from '../support/story.ts';

test(
  'a headless developer keeps its conversation, is told nothing twice, and starts anew if it is lost',
  SLOW,
  async () => {
    let [builds, reviews] = [0, 0];
    const { repo, model } = await claudeRepo({
      instead: {
        async *build() {
          builds += 1;
          yield call('Write', {
            file_path: join(repo.worktree('001-add-a-greeting'), `${builds}.txt`),
            content: 'Hi\n',
          });
          yield { ...bash('git add -A && git commit -m Greet'), more: [call('story-done', { summary: 'Greets.' })] };
          throw new Error('The turn went on after its answer.');
        },
        async *'review-code'() {
          reviews += 1;
          if (reviews === 2) rmSync(join(repo.env.HOME, '.claude/projects'), { recursive: true });
          const verdict = reviews < 3 ? call('code-changes-requested', { findings: ['More'] }) : call('code-approved');
          // A refusal beside the answer must reach the model.
          if (reviews === 3) refusals.push((yield { ...call('finding-deferred'), more: [verdict] }).isError);
          else yield verdict;
        },
        async *test() {
          yield call('story-verified', { evidence: ['Seen'] });
        },
      },
    });
    const refusals = [];
    await createStory(repo, { body: 'Like README.md:1.' });
    await repo.quintet('loop');
    expect([(await repo.story()).stage, refusals, repo.lines('turn-missed')]).toEqual(['pr-open', [true], []]);

    const turns = model.turns.filter((turn) => ['plan', 'build'].includes(dutyOf(turn)));
    const isResumed = ({ body }) => body.messages.some(({ role }) => role === 'assistant');
    expect(turns.map(isResumed)).toEqual([false, true, true, false]);
    expect(turns.map(({ text }) => text.includes('## The code cited above'))).toEqual([true, false, false, true]);
    expect(turns.map(({ text }) => text.includes('## Your change so far'))).toEqual([false, false, false, true]);

    // Each turn is charged for its own requests alone, so all cost much the same for a token.
    const usage = repo.lines('usage-recorded').filter(({ from }) => from.startsWith('senior-developer'));
    const rates = usage.map(({ payload: { cost, input, output } }) => cost / (input + 5 * output));
    expect(rates.map((rate) => (rate / rates[0]).toFixed(2))).toEqual(['1.00', '1.00', '1.00', '1.00']);
  },
);

test.each([
  ['from the earlier turn, as 2.1.358 does', { cost: 5, output: 240 }],
  ['from nothing, as 2.1.240 does', { cost: 3, output: 140 }],
])('a resumed turn is charged its own cost where Claude Code counts %s', (_, totals) => {
  const kept = new KeptConversation({});
  expect([kept.charge({ cost: 2, output: 100 }, 100), kept.charge(totals, 140)]).toEqual([2, 3]);
});
