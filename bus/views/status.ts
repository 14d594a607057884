import type { Role } from '../protocol/address.ts';
import { claimOf } from '../protocol/duties.ts';
import { stageOf, waitsFor } from '../protocol/schedule.ts';
import { byId, openStories, type State } from '../protocol/state.ts';
import type { Stage } from '../protocol/story.ts';

export interface StoryRow {
  id: string;
  title: string;
  stage: Stage;
  branch: string;
  /** Completes "waits for …". */
  waitsFor?: string;
  pull?: string;
  /** Where a finished story's unmerged work was left. */
  kept?: string;
}

export interface AgentRow {
  id: string;
  role: Role;
  duty?: string;
  story?: string;
  since?: number;
}

/** Something that only the person can do, and the command that does it. */
export interface Need {
  kind: 'permission' | 'question' | 'merge' | 'parked' | 'trouble';
  id: string;
  story?: string;
  text: string;
  next?: string;
  since: number;
}

export interface Status {
  needsYou: Need[];
  stories: StoryRow[];
  agents: AgentRow[];
  questions: {
    id: string;
    story: string | null;
    text: string;
    recommended: string;
    reversible: boolean;
    owedBy: string;
  }[];
  permissions: State['permissions'];
  pause?: State['pause'];
}

export function needsYou(state: State): Need[] {
  const needs: Need[] = state.permissions.map(({ id, agent, story, tool, summary, since }) => ({
    ...{ kind: 'permission', id, story, since },
    text: `${agent} asks to use ${tool}: ${summary}`,
    next: `quintet allow ${id}, or quintet deny ${id}`,
  }));
  for (const { id, stories, text, recommended, since, owedBy } of state.questions) {
    const next = `quintet answer ${id} TEXT (recommended: ${recommended})`;
    if (owedBy === 'human') needs.push({ kind: 'question', id, story: stories[0], text, next, since });
  }
  for (const { id, title, parked, duty } of openStories(state)) {
    const about = { id, story: id, since: duty.since };
    if (parked) needs.push({ kind: 'parked', ...about, text: `${title}: ${parked.reason}`, next: parked.next });
    else if (duty.kind === 'consent')
      needs.push({ kind: 'merge', ...about, text: `${title} is ready`, next: `quintet merge ${id}` });
  }
  for (const { key, story, text, since } of state.troubles)
    needs.push({ kind: 'trouble', id: key, story, text, since });
  return needs;
}

export function statusOf(state: State): Status {
  const stories = [...Object.values(state.finished), ...Object.values(state.stories)]
    .sort(byId)
    .map((story): StoryRow => {
      const { id, title, branch } = story;
      if ('stage' in story) return { id, title, stage: story.stage, branch, kept: story.kept };
      return {
        id,
        title,
        stage: stageOf(state, story),
        branch,
        waitsFor: waitsFor(state, story),
        pull: story.pull?.url,
      };
    });
  const agents = Object.values(state.agents).flatMap(({ id, role, mark }): AgentRow[] => {
    const duty = claimOf(state, id);
    return mark || duty ? [{ id, role, duty: duty?.kind, story: duty?.story, since: duty?.claim?.since }] : [];
  });
  const questions = state.questions.map(({ id, stories, text, recommended, reversible, owedBy }) => {
    return { id, story: stories[0] ?? null, text, recommended, reversible, owedBy };
  });
  return { needsYou: needsYou(state), stories, agents, questions, permissions: state.permissions, pause: state.pause };
}
