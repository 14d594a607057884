import { expect, test } from 'vitest';
import { Crew, githubRepo } from '../support/github/repo.ts';
import { TOKEN } from '../support/github/server.ts';
import { SLOW } from '../support/needs.ts';
import { advance } from '../support/story.ts';

const LOG = [
  '2027-01-02T09:00:00.1Z ##[group]Run npm ci',
  '2027-01-02T09:00:01.1Z added 200 packages',
  '2027-01-02T09:00:02.1Z ##[group]Run npm test',
  '2027-01-02T09:00:03.1Z \u001b[31mexpected Hello, got Hullo\u001b[0m',
  '2027-01-02T09:00:04.1Z ##[error]Process completed with exit code 1.',
  '2027-01-02T09:00:05.1Z Post job cleanup.',
].join('\n');

test(
  'through the CLI, an issue goes through red CI, a review comment and a conflict to a squash merge',
  SLOW,
  async () => {
    const files = { 'a.txt': 'A\n', '.github/PULL_REQUEST_TEMPLATE.md': '## Summary\n\n## Checklist\n- [ ] Read\n' };
    const github = { labels: ['team'], reviewers: ['writer', 'owner', 'acme/core'] };
    const { repo, hub, push } = await githubRepo({ files, config: { github } });
    const poll = () => repo.quintet('clerk', '--once');
    hub.issues[7] = { title: 'Greet', body: 'Ask @writer. Fixes #3.<!-- hidden -->\n\n- [ ] It greets' };
    await repo.quintet('story', 'add', 'https://github.com/acme/shop/issues/7');
    expect(await repo.quintet('story', 'add', '#7')).toContain('is story 001 already');
    await advance(repo, '001', 'pr-open', { files: { 'a.txt': 'Hullo\n' }, acceptance: ['It greets'] });

    const pull = hub.pull();
    expect(hub.tip(pull.head)).toBe(repo.lines('story-verified')[0].payload.commit);
    expect(pull.fields).toMatchObject({
      title: 'Greet',
      labels: ['team'],
      reviewers: ['writer'],
      team_reviewers: ['core'],
    });
    expect(pull.fields.body).toMatch(
      /^## Summary[\s\S]*Closes #7[\s\S]*Saw: It greets[\s\S]*Write the file[\s\S]*- \[ \] Read$/,
    );
    expect(pull.fields.body).not.toMatch(/@writer|Fixes #3|hidden/);
    pull.fields.body = pull.fields.body.replace('[ ] Read', '[x] Read');

    // The roles have been played through the CLI once. From here on only the clerk and the person are.
    const crew = await Crew.of(repo);
    const fix = async (expected, files) => {
      await poll();
      const { brief, worktree } = await crew.turn();
      expect(brief).toMatch(expected);
      const before = hub.tip(pull.head);
      if (brief.includes('conflicts')) repo.at(worktree).git('merge', '--strategy=ours', '--no-edit', 'origin/main');
      repo.at(worktree).commit(files);
      await crew.send('senior-developer-a', 'story-done', { summary: 'Mended it.' });
      await crew.answer('pair-programmer-a', 'code-approved');
      await poll();
      expect(hub.tip(pull.head)).toBe(before);
      await crew.answer('tester-a', 'story-verified', { evidence: ['Saw it.'] });
      await poll();
      expect(hub.tip(pull.head)).toBe(repo.lines('story-verified').at(-1).payload.commit);
      return brief;
    };
    hub.ci(1, 'unit', 'failure', LOG);
    expect(await fix(/"unit" failed[\s\S]*\nexpected Hello, got Hullo\n/, { 'a.txt': 'Hello\n' })).not.toMatch(
      /200 packages|cleanup/,
    );
    const { id } = hub.say(1, 'reviewComments', 'writer', {
      body: 'Shout it',
      path: 'a.txt',
      line: 1,
      diff_hunk: '@@ -1 +1 @@\n+Hello',
    });
    await fix(/writer commented on a\.txt:1[\s\S]*Shout it[\s\S]*\+Hello/, { 'a.txt': 'HELLO\n' });
    expect(pull.reviewComments.at(-1)).toMatchObject({ in_reply_to_id: id, body: expect.stringContaining('Pushed') });
    push('main', { 'a.txt': 'Theirs\n' });
    await fix(/conflicts with main in:\n```text\na\.txt\n/, { 'a.txt': 'HELLO, Theirs\n' });
    expect(pull.fields.body).toContain('[x] Read');

    hub.ci(1, 'unit', null);
    expect(await repo.quintet('merge', '001')).toMatch(/approval is recorded.*the check unit to finish/);
    hub.ci(1, 'unit', 'success');
    await poll();
    expect([(await repo.story()).stage, repo.has(repo.worktree('001-greet')), hub.pulls.length]).toEqual([
      'merged',
      false,
      1,
    ]);
    expect([hub.git('show', 'main:a.txt'), hub.git('log', '-1', '--format=%s', 'main')]).toEqual([
      'HELLO, Theirs',
      'Greet (#1)',
    ]);
    expect(await repo.inbox('manager')).toEqual([]);

    hub.ci('main', 'Dependabot', 'failure', '', { event: 'dynamic' });
    await poll();
    hub.ci('main', 'deploy', 'failure', 'no space left');
    await poll();
    await poll();
    expect(await repo.inbox('manager')).toMatchObject([
      { from: 'github', payload: { text: expect.stringMatching(/deploy[\s\S]*no space/) } },
    ]);
    expect(repo.busText()).not.toContain(TOKEN);
  },
);
