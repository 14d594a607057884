import { relative } from 'node:path';
import { Fault, messageOf } from '../../bus/protocol/errors.ts';
import { paragraphs, short } from '../../bus/views/text.ts';
import { withFrontmatter, writeIfChanged } from '../files/markdown.ts';
import { commitOf, isAncestor, listWorktrees, tryGit } from '../git.ts';
import { trialMerge } from '../landing.ts';
import type { Project } from '../project.ts';
import type { Change, Forge, Landing } from './forge.ts';

/** Fast-forwards a branch, wherever it is checked out. Git refuses if that would overwrite anything uncommitted. */
async function fastForward(project: Project, branch: string, commit: string): Promise<string | undefined> {
  const checkout = (await listWorktrees(project.root)).find((worktree) => worktree.branch === branch)?.path;
  const { ok, problem } = checkout
    ? await tryGit(checkout, [
        'merge',
        '--quiet',
        '--ff-only',
        '--no-autostash',
        '--no-overwrite-ignore',
        '--no-squash',
        commit,
      ])
    : await tryGit(project.root, ['fetch', '--quiet', '--no-write-fetch-head', '.', `${commit}:refs/heads/${branch}`]);
  if (ok) return undefined;
  // A worktree in the middle of a rebase or bisect lists no branch, though git still holds the branch for it.
  if (!checkout)
    return `Git would not move ${branch}, so nothing was changed. Finish any rebase or bisect of it, then merge again.\n${problem}`;
  return `${branch} could not be moved without harming uncommitted work in ${checkout}, so nothing was changed. Commit, stash or move what git names, then merge again.\n${problem}`;
}

async function merge(project: Project, change: Change): Promise<Landing> {
  const { root } = project;
  const { into, commit } = change;
  const tip = async (): Promise<string | undefined> =>
    (await commitOf(root, `refs/heads/${into}`)) ?? commitOf(root, `refs/remotes/origin/${into}`);
  for (;;) {
    const onto = await tip();
    if (onto === undefined)
      return { outcome: 'refused', reason: `The branch ${into} does not exist. Restore it, then merge again.` };
    if (await isAncestor(root, commit, onto)) return { outcome: 'merged', result: onto };
    const trial = await trialMerge(project, { ...change, onto });
    if ('failure' in trial) return { outcome: 'failed', reason: trial.failure };
    // The person may have committed, or changed their mind, while the checks ran.
    if ((await tip()) !== onto) continue;
    change.signal?.throwIfAborted();
    const reason = await fastForward(project, into, trial.result);
    return reason === undefined ? { outcome: 'merged', result: trial.result } : { outcome: 'refused', reason };
  }
}

/** A pull request with no server: a branch, a description under `implementations/pulls/`, and `quintet merge`. */
export function localForge(project: Project): Forge {
  return {
    async publish({ story, commit, into }, description) {
      const path = project.path('pulls', `${story.name}.md`);
      const howTo = `Read it with \`git diff ${into}...${short(commit)}\`. Merge it with \`quintet merge ${story.id}\`.`;
      const properties = { story: `[[stories/${story.name}]]`, branch: story.branch, base: into, commit };
      writeIfChanged(path, withFrontmatter(properties, paragraphs(`# ${story.title}`, howTo, description)));
      return { url: relative(project.root, path).replaceAll('\\', '/') };
    },
    merge: (change) =>
      merge(project, change).catch((error: unknown) => {
        // Nothing here is a passing fault of some server, and the person is waiting for the outcome.
        if (error instanceof Fault) return { outcome: 'refused', reason: messageOf(error) };
        throw error;
      }),
  };
}
