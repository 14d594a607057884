import { expect, test } from 'vitest';
import { teamRepo } from '../support/repo.ts';

const story = (title, front = '') => `---\n${front}\n---\n# ${title}\n\n## Acceptance criteria\n\n- It works\n`;

test('story add files all of its files or none, and each only once', async () => {
  const repo = await teamRepo();
  repo.write({
    'ideas/csv.md': story('CSV', 'depends_on: model.md'),
    'ideas/model.md': story('Model'),
    'ideas/vague.md': '# Something\n',
    'ideas/orphan.md': story('Orphan', 'depends_on: 99'),
  });
  const unreadable = await repo.run(['story', 'add', 'ideas/model.md', 'ideas/vague.md', 'gone.md']);
  expect(unreadable.exitCode).toBe(2);
  expect(unreadable.stderr).toMatch(/vague.md: It has no acceptance criteria.*gone.md: There is no such file/s);
  expect((await repo.run(['story', 'add', 'ideas/model.md', 'ideas/orphan.md'])).stderr).toMatch(/orphan.md.*099/);
  expect(repo.busText()).toBe('');

  await Promise.all([1, 2].map(() => repo.quintet('story', 'add', 'ideas/csv.md', 'ideas/model.md', 'ideas/csv.md')));
  expect(await repo.at(repo.path('ideas')).quintet('story', 'add', 'model.md')).toMatch(/is story 001 already/);
  await repo.quintet('story', 'add', '--backlog', '--priority', '2', 'ideas/vague.md');
  expect(repo.lines('story-created').map(({ from, payload }) => ({ from, ...payload }))).toMatchObject([
    { from: 'human', title: 'Model' },
    { title: 'CSV', depends_on: ['001'] },
    { title: 'Something', acceptance: ['Something'], backlog: true, priority: 2 },
  ]);
});
