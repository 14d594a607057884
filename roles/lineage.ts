import type { Story } from '../bus/protocol/story.ts';
import { baseBranch, baseCommit } from '../workspace/base.ts';
import type { Team } from './team.ts';

/** The commit that a story's branch should build on now. With `fetch`, the remote is asked first. */
export function startOf({ project }: Team, _story: Story, fetch: boolean): Promise<string> {
  return baseCommit(project, { fetch });
}

/** The branch that a story merges into. */
export function targetOf({ project }: Team, _story: Story): Promise<string> {
  return baseBranch(project);
}
