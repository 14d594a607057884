import { expect } from 'vitest';
import { call, claudeRepo } from '../support/claude.ts';
import { needs } from '../support/needs.ts';
import { item } from '../support/sprint.ts';

needs('tmux')('/sprint loads the skill, the Manager proposes, and the person’s /sprint start begins it', async () => {
  const results = [];
  const manifest = JSON.stringify({ id: 'dark', items: [item('a'), item('b', { depends_on: ['a'] })] });
  const { repo, open } = await claudeRepo({
    instead: {
      async *typed({ text }) {
        if (!text.includes('What they said: add a dark mode')) return 'No skill was loaded.';
        results.push(yield call('sprint-proposed', { manifest }));
        return 'Here is the plan.';
      },
    },
  });
  const manager = open('manager');
  await manager.type('/sprint add a dark mode');
  await manager.shows('Here is the plan.');
  expect([results[0].text, repo.lines('sprint-started')]).toEqual([expect.stringMatching(/Critical path\s+a → b/), []]);
  await manager.type('/sprint start dark');
  expect((await repo.untilLine('sprint-started')).from).toBe('human');
});
