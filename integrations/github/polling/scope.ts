import { changedFiles } from '../../../workspace/git/git.ts';
import type { PullContext } from './context.ts';

export async function changesWorkflow({ github, story, commit }: Omit<PullContext, 'pull'>): Promise<boolean> {
  const files = story.submitted ? await changedFiles(github.project.root, story.submitted.fork, commit) : [];
  return files.some((path) => path.startsWith('.github/workflows/'));
}

/**
 * Whether the story changes a workflow, and the token is not known to be allowed that. GitHub's verdict is on whether
 * the token that asks may merge, so it can say `blocked` though every rule is met.
 */
export async function mayLackScope(context: Omit<PullContext, 'pull'>): Promise<boolean> {
  return !context.github.scopes?.includes('workflow') && changesWorkflow(context);
}
