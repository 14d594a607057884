import { expect } from 'vitest';
import { bash, call, claudeRepo, dutyOf } from '../support/claude.ts';
import { needs } from '../support/needs.ts';
import { createStory } from '../support/story.ts';

needs('tmux')('a worker’s terminal is stopped on a cancelled story, and starts the next one afresh', async () => {
  const seen = [];
  const turns = [
    async function* () {
      seen.push((yield bash('printenv PWD PORT')).text);
      await repo.quintet('story', 'cancel', '001');
      seen.push((yield bash('echo more')).text);
    },
    async function* () {
      seen.push((yield bash('printenv PWD PORT')).text);
      // Stopping to wait for a command of its own is not a turn left unanswered.
      yield call('Bash', { command: `until [ -e '${repo.path('go')}' ]; do sleep 0.1; done`, run_in_background: true });
      return 'Waiting for it.';
    },
  ];
  const { repo, model, open } = await claudeRepo({
    config: { roles: { 'senior-developer': { allow: ['Bash'] } } },
    instead: {
      build: () => turns.shift()(),
      async *typed() {
        yield call('question', { text: 'Which greeting?', recommended: 'Hello', reversible: true });
      },
    },
  });
  await createStory(repo, { lane: 'tiny', title: 'The first' });
  await createStory(repo, { lane: 'tiny', title: 'The second' });
  const terminal = open('senior-developer');
  await terminal.shows('Waiting for it');
  await repo.untilLine('usage-recorded', ({ story }) => story === '002');
  repo.write({ go: '' });
  await repo.untilLine('question');

  expect(seen).toEqual([
    expect.stringMatching(/001-the-first\n\d+$/),
    expect.stringMatching('Your duty has been taken away'),
    expect.stringMatching(/002-the-second\n\d+$/),
  ]);
  expect(seen[0].split('\n')[1]).not.toBe(seen[2].split('\n')[1]);
  const [first, second] = model.turns.filter((turn) => dutyOf(turn) === 'build').map(({ body }) => body);
  expect(JSON.stringify(second)).not.toMatch('The first');
  expect([second.tools, second.system.slice(1)]).toEqual([first.tools, first.system.slice(1)]);
  expect(repo.lines('turn-missed')).toEqual([]);
});

needs('tmux')('a dialog that no hook reports does not go unseen', async () => {
  // Auto mode cannot reach its safety check through a scripted model, and says so in a dialog.
  const plan = async function* () {
    yield bash('node --print 1');
  };
  const { repo, open } = await claudeRepo({ config: { permissionMode: 'auto' }, instead: { plan } });
  await createStory(repo);
  open('senior-developer');
  const { payload } = await repo.untilLine('note', ({ to }) => to === 'human');
  expect(payload.text).toMatch('showing a dialog in the Senior Developer’s terminal');
});
