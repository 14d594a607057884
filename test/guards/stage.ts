import { symlinkSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { judge } from '../../roles/guards/judge.ts';
import { openTeam } from '../../roles/team.ts';
import { teamRepo, writeFiles } from '../support/repo.ts';
import { claim, DEVELOPER, REVIEWER, storyAt, TESTER } from '../support/story.ts';

const FILES = {
  'README.md': '# Sample\n',
  '.gitignore': 'node_modules\ndist\n*.log\n.env\n',
  '.env.example': 'KEY=\n',
  'src/a.ts': 'export {};\n',
  'docs/guide.md': '# Guide\n',
};

/** A team under the temp folder, beside its HOME, with a developer on a build duty. `everyone` adds a reviewer and a tester. */
export async function guardedTeam({ everyone = false, ...story } = {}) {
  const repo = await teamRepo({ files: FILES });
  const worktrees = {};
  if (everyone) {
    await storyAt(repo, 'testing');
    worktrees.tester = (await claim(repo, TESTER, 'test')).worktree;
    await storyAt(repo, 'code-review');
    worktrees[REVIEWER] = (await claim(repo, REVIEWER, 'review-code')).worktree;
  }
  await storyAt(repo, 'building', { lane: 'tiny', ...story });
  const { worktree } = await claim(repo, DEVELOPER, 'build');
  worktrees[DEVELOPER] = worktree;
  const home = repo.env.HOME;
  writeFiles(home, { '.ssh/id_rsa': 'made up\n' });
  writeFiles(worktree, { '.env': 'KEY=made-up\n' });
  symlinkSync(repo.root, `${worktree}/to-main`, 'junction');
  symlinkSync(`${home}/.ssh/id_rsa`, `${worktree}/to-key`);
  vi.stubEnv('HOME', home);
  vi.stubEnv('USERPROFILE', home);
  const team = await openTeam(repo.root);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await team.bus.close();
  });

  /** The guard that denies a call, or `allow`. A text is a Bash command, and is only ever judged. */
  async function verdict(given, { role = DEVELOPER, inMain = false } = {}) {
    const own = worktrees[role] ?? worktree;
    const places = { main: repo.root, worktree: own, home, other: worktrees.tester, built: worktree };
    const call = typeof given === 'string' ? { tool: 'Bash', input: { command: given } } : given;
    const json = JSON.stringify(call).replace(/\{(main|worktree|home|other|built)\}/g, (_, name) => places[name]);
    const cwd = inMain || !worktrees[role] ? repo.root : own;
    return (await judge(team, `${role}-cli`, { ...JSON.parse(json), cwd }))?.guard ?? 'allow';
  }
  return { repo, team, worktree, verdict };
}
