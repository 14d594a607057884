import { Fault } from '../bus/protocol/errors.ts';
import type { StorySummary, Submission } from '../bus/protocol/story.ts';
import { changedFiles, diffOf, git, gitPaths, isAncestor, listWorktrees, tryGit } from './git.ts';
import type { Project } from './project.ts';
import { uncommittedWork } from './setup.ts';
import { cleanWorktree } from './worktrees.ts';

/** Why the clerk leaves a restack to the developer. It completes "What it was built on has changed, and …". */
export type Obstacle = { reason: string };

/** Replays `from..commit` on `onto`, in a scratch worktree. No branch moves, and a repeat makes the same commits. */
export async function replay(
  project: Project,
  story: StorySummary,
  { from, commit, onto }: Record<'from' | 'commit' | 'onto', string>,
): Promise<{ commit: string } | Obstacle> {
  if (from === onto && (await isAncestor(project.root, onto, commit))) return { commit };
  if (from === commit) return { commit: onto };
  const worktree = await cleanWorktree(project, story, 'land', commit, String(Date.now()));
  // A clerk that was killed may have left one half done.
  await tryGit(worktree, ['rebase', '--quit']);
  const settings = ['rebase.updateRefs', 'rebase.autoSquash', 'rerere.enabled'].flatMap((key) => [
    '-c',
    `${key}=false`,
  ]);
  const args = ['rebase', '--quiet', '--no-verify', '--committer-date-is-author-date', '--onto', onto, from];
  const { ok, problem } = await tryGit(worktree, [...settings, ...args]);
  if (ok) return { commit: await git(worktree, 'rev-parse', 'HEAD') };
  const conflicts = await gitPaths(worktree, 'diff', '--name-only', '--diff-filter=U', '-z');
  await tryGit(worktree, ['rebase', '--abort']);
  if (conflicts.length === 0) throw new Fault(`Git could not restack story ${story.id}: ${problem}`);
  return { reason: `now conflicts with it in ${conflicts.join(', ')}` };
}

/** Moves a branch from `tip`, and its worktree with it, unless that holds uncommitted work. */
export async function moveBranch(
  project: Project,
  branch: string,
  tip: string,
  to: string,
): Promise<Obstacle | undefined> {
  if (tip === to) return undefined;
  const checkout = (await listWorktrees(project.root)).find((worktree) => worktree.branch === branch)?.path;
  if (checkout && (checkout === project.root || (await uncommittedWork(checkout)).length > 0))
    return { reason: `the branch is in use in ${checkout}` };
  if (checkout && (await git(checkout, 'rev-parse', 'HEAD')) !== tip)
    throw new Fault(`${branch} moved while it was restacked.`);
  const { ok, problem } = checkout
    ? await tryGit(checkout, ['reset', '--quiet', '--keep', to])
    : await tryGit(project.root, ['update-ref', `refs/heads/${branch}`, to, tip]);
  return ok ? undefined : { reason: `git would not move the branch (${problem})` };
}

/** What a commit adds and removes, whichever lines that happens on. */
export async function changeOf(project: Project, fork: string, commit: string): Promise<string> {
  const diff = await diffOf(
    project.root,
    fork,
    commit,
    '--unified=0',
    '--inter-hunk-context=0',
    '--binary',
    '--no-renames',
    '--no-textconv',
  );
  return diff.replace(/^(index |@@ ).*$/gm, '');
}

const SQUASH_CANDIDATES = 20;

/** Whether one commit on the way to `tip` makes exactly a submission's change. `others` are known to be other work. */
export async function wasSquashed(
  project: Project,
  { fork, commit }: Pick<Submission, 'fork' | 'commit'>,
  tip: string,
  others: readonly (string | undefined)[],
): Promise<boolean> {
  const [file] = fork === tip ? [] : await changedFiles(project.root, fork, commit);
  if (file === undefined) return false;
  const flags = ['--first-parent', '--no-merges', `--max-count=${SQUASH_CANDIDATES}`];
  const listed = await git(project.root, 'rev-list', ...flags, `${fork}..${tip}`, '--', `:(literal)${file}`);
  for (const candidate of listed.split('\n').filter((each) => each !== '' && !others.includes(each))) {
    if ((await changeOf(project, `${candidate}^`, candidate)) === (await changeOf(project, fork, commit))) return true;
  }
  return false;
}
