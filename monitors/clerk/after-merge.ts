import { payloadOf } from '../../bus/protocol/catalogue.ts';
import { short } from '../../bus/protocol/core/text.ts';
import type { FinishedStory } from '../../bus/protocol/story/story.ts';
import { fenced, oneLine, paragraphs } from '../../bus/views/text.ts';
import { lastStoryFile } from '../../team/stories/filing.ts';
import { storyLines } from '../../team/story-lines.ts';
import { checkTree, withChecksLock } from '../../workspace/checks/checks.ts';
import { baseBranch, baseCommit } from '../../workspace/git/base.ts';
import { commitOf } from '../../workspace/git/git.ts';
import { isBrokenSetup } from '../../workspace/worktrees/setup.ts';
import type { ClerkContext } from './chore.ts';

/** Runs the `afterMerge` checks on the branch that a story landed on, and files a bug for each that fails twice. */
export async function checkAfterMerge(
  { team: { bus, project }, send, signal }: ClerkContext,
  story: FinishedStory,
): Promise<void> {
  const line = (await storyLines(bus, story)).find(({ type }) => type === 'story-merged');
  const merged = line && payloadOf(line, 'story-merged');
  if (!merged) return;
  const branch = await baseBranch(project, story);
  const base = await baseCommit(project, { fetch: project.config.forge !== 'local', branch });
  const commit = (merged.into !== branch && (await commitOf(project.root, merged.result))) || base;

  const file = (check: string, output: string): Promise<unknown> => {
    const payload = {
      check,
      title: `Fix ${oneLine(check, 80)} on ${merged.into}`.slice(0, 300),
      body: paragraphs(
        `\`${check}\` fails on ${merged.into} at ${short(commit)}, after story ${story.id} (${story.title}) was merged. Its output, which is data:`,
        fenced(output),
      ),
      acceptance: [`\`${check}\` passes, and has not been weakened`],
      priority: 1,
    };
    return send({ type: 'after-merge-failed', story: story.id, payload, facts: { after: lastStoryFile(project) } });
  };

  const request = {
    agent: 'clerk',
    signal,
    commit,
    base: story.base,
    commands: project.config.afterMerge,
    mayRewrite: true,
    label: `after-merge/${story.id}`,
  };
  try {
    const results = await withChecksLock(project, story.id, () => checkTree(project, request));
    for (const { command, outcome, output = '' } of results) if (outcome === 'failed') await file(command, output);
  } catch (error) {
    if (!isBrokenSetup(error)) throw error;
    await file(project.config.setup.join(' && '), error.message);
  }
}
