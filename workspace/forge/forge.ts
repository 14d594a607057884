import type { Story } from '../../bus/protocol/story.ts';
import type { Project } from '../project.ts';
import type { Worker } from '../setup.ts';

export interface Change extends Worker {
  story: Story;
  /** The verified commit. Whatever else is on the branch goes nowhere. */
  commit: string;
  /** The branch that it merges into. */
  into: string;
  waived: readonly string[];
}

export type Landing =
  | { outcome: 'merged'; result: string }
  /** The person must lift the cause, and consent again. */
  | { outcome: 'refused'; reason: string }
  /** The developer must change the story. */
  | { outcome: 'failed'; reason: string };

/** Where pull requests live. Every method is safe to repeat, and throws a Fault for what is worth trying again. */
export interface Forge {
  /** Opens the story's one pull request, or brings it up to date. */
  publish(change: Change, description: string): Promise<{ url: string; number?: number }>;
  merge(change: Change): Promise<Landing>;
}

export async function openForge(project: Project): Promise<Forge> {
  return (await import('./local.ts')).localForge(project);
}
