import { expect } from 'vitest';
import { bash, call, claudeRepo } from '../support/claude.ts';
import { needs } from '../support/needs.ts';
import { BOT, OWNER, SLACK_CONFIG, Slack } from '../support/slack.ts';
import { createStory } from '../support/story.ts';

needs('tmux')(
  '/afk and /back work in Claude Code, no dialog hangs meanwhile, and the Slacker starts with the team',
  async () => {
    const results = [];
    const slack = await Slack.start();
    const { repo, model, open } = await claudeRepo({
      config: { slack: SLACK_CONFIG },
      instead: {
        async *build(_, smooth) {
          results.push((yield bash(`node -p "'deployed'"`)).text);
          if (results.length === 1) yield call('question', { text: 'Deploy?', recommended: 'Yes', reversible: false });
          else yield* smooth();
        },
        async *converse({ text }) {
          results.push((yield bash('touch slacker-was-here')).isError);
          yield call('slack-reply', { text: /001 +pr-open/.test(text) ? 'Story 001 is ready.' : 'I cannot tell.' });
        },
      },
    });
    Object.assign(repo.env, slack.env);
    const manager = open('up', '--headless');
    await manager.shows(/Manager/);
    await manager.type('/afk 8h --ceiling 20');
    await manager.shows(/Away until \d\d:\d\d \(8h\).*once \$20 is spent/s);
    await createStory(repo, { lane: 'tiny' });

    const question = await slack.post(/Question q1/);
    await slack.press(OWNER, await slack.post(/Permission p1/), 'Allow');
    await slack.press(OWNER, question, 'Yes');
    await slack.post(/ready to merge/);
    slack.say(OWNER, `<@${BOT}> how is it going?`);
    await slack.post(/Story 001 is ready\./);
    expect(results).toEqual([expect.stringMatching('The person is away'), 'deployed', true]);
    expect(repo.has('slacker-was-here')).toBe(false);

    await manager.type('/back');
    await manager.shows(/You were away for.*Ready to merge\s+001 Add a greeting/s);
    expect(repo.lines('afk-ended')).toMatchObject([{ from: 'human' }]);
    expect(model.turns.filter(({ text }) => /^\/(afk|back)/m.test(text))).toEqual([]);
  },
);
