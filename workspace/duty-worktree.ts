import type { Project } from './project.ts';

/** The worktree in which a duty of this kind is done. */
export function worktreeFor(project: Project, story: { name: string }, duty: string): string {
  return project.worktreePath(duty === 'review-code' || duty === 'test' ? `${story.name}.verify` : story.name);
}
