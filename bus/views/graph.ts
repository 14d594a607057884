import { stageOf } from '../protocol/schedule.ts';
import { openStories, type State } from '../protocol/state.ts';
import type { Stage } from '../protocol/story.ts';

export interface Graph {
  title: string;
  nodes: { id: string; title: string; stage: Stage; parents: string[] }[];
  /** The longest chain of work that is left, first to last. */
  critical: string[];
}

export function graphOf(state: State): Graph | undefined {
  const nodes = openStories(state).map((s) => ({
    id: s.id,
    title: s.title,
    stage: stageOf(state, s),
    parents: s.dependsOn,
  }));
  return { title: '', nodes, critical: [] };
}
