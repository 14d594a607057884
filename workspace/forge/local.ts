import { DISK_FULL, Fault, messageOf } from '../../bus/protocol/core/errors.ts';
import { short } from '../../bus/protocol/core/text.ts';
import { paragraphs } from '../../bus/views/text.ts';
import { withFrontmatter } from '../files/frontmatter.ts';
import { writeIfChanged } from '../files/write.ts';
import { fastForward } from '../git/fast-forward.ts';
import { commitOf, isAncestor } from '../git/git.ts';
import { trialMerge } from '../git/landing.ts';
import { wasSquashed } from '../git/same-change.ts';
import { clonesOf } from '../machines/clones.ts';
import { push, remoteTip } from '../machines/remote.ts';
import { type Project, pathInRepository } from '../project.ts';
import { isUnreachable } from '../unreachable.ts';
import type { Change, Forge, Landing } from './forge.ts';
import { rewrittenBase } from './rewritten.ts';

/** Where clones share a team, the remote's branch is the one that counts. This clone's follows if git allows. */
async function landOnRemote(project: Project, branch: string, commit: string): Promise<string | undefined> {
  const problem = await push(project, `${commit}:refs/heads/${branch}`);
  if (problem !== undefined && isUnreachable(problem))
    throw new Fault(`The merge could not be pushed to origin.\n${problem}`);
  if (problem !== undefined)
    return `origin would not take the merge on ${branch}, so nothing was changed. Put that right, then merge again.\n${problem}`;
  await fastForward(project, branch, commit);
  return undefined;
}

async function merge(project: Project, change: Change): Promise<Landing> {
  const { root } = project;
  const { into, commit } = change;
  const shared = (await clonesOf(project)).several;
  const tip = async (): Promise<string | undefined> =>
    (shared ? await remoteTip(project, into) : undefined) ??
    (await commitOf(root, `refs/heads/${into}`)) ??
    commitOf(root, `refs/remotes/origin/${into}`);
  for (;;) {
    const onto = await tip();
    if (onto === undefined)
      return { outcome: 'refused', reason: `The branch ${into} does not exist. Restore it, then merge again.` };
    if (await isAncestor(root, commit, onto)) return { outcome: 'merged', result: onto };
    const squash = project.config.mergeMethod === 'squash';
    const { submitted } = change.story;
    // The last try may have been killed just after it moved the branch.
    if (squash && submitted && (await wasSquashed(project, submitted, onto, [])))
      return { outcome: 'merged', result: onto };
    const rewritten = await rewrittenBase(project, change);
    if (rewritten) return { outcome: 'failed', reason: rewritten };
    const trial = await trialMerge(project, { ...change, onto, squash });
    if ('failure' in trial) return { outcome: 'failed', reason: trial.failure };
    // The person may have committed, or changed their mind, while the checks ran.
    if ((await tip()) !== onto) continue;
    await change.recheck?.();
    change.signal?.throwIfAborted();
    const reason = await (shared ? landOnRemote : fastForward)(project, into, trial.result);
    // Another clerk, or a person, may have pushed first.
    if (shared && reason !== undefined && (await tip()) !== onto) continue;
    return reason === undefined ? { outcome: 'merged', result: trial.result } : { outcome: 'refused', reason };
  }
}

/** Returns its path in the repository. */
export function writePullPage(
  project: Project,
  { story, commit, into, titles = [] }: Pick<Change, 'story' | 'commit' | 'into'> & { titles?: string[] },
  description: string,
): string {
  const path = project.path('pulls', `${story.name}.md`);
  const howTo = `Read it with \`git diff ${into}...${short(commit)}\`. Merge it with \`quintet merge ${story.id}\`.`;
  const properties = { story: `[[stories/${story.name}]]`, branch: story.branch, base: into, commit };
  writeIfChanged(path, withFrontmatter(properties, paragraphs(`# ${titles[0] ?? story.title}`, howTo, description)));
  return pathInRepository(project, path);
}

/** A pull request with no server: a branch, a description under `implementations/pulls/`, and `quintet merge`. */
export function localForge(project: Project): Forge {
  return {
    publish: async (change, description) => ({ url: writePullPage(project, change, description) }),
    merge: (change) =>
      merge(project, change).catch((error: unknown) => {
        // A refusal ends the consent. So a lost network is thrown, and the clerk tries again.
        const reason = messageOf(error);
        if ((error instanceof Fault && !isUnreachable(reason)) || reason === DISK_FULL)
          return { outcome: 'refused', reason };
        throw error;
      }),
  };
}
