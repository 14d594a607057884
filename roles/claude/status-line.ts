import { join } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import { TITLES } from '../../bus/protocol/address.ts';
import { claimOf } from '../../bus/protocol/duties.ts';
import { stageOf } from '../../bus/protocol/schedule.ts';
import { openStories, type State } from '../../bus/protocol/state.ts';
import { type Need, needsYou } from '../../bus/views/status.ts';
import { oneLine } from '../../bus/views/text.ts';
import { claudeHome, readClaudeFile } from './activity.ts';
import type { Launch, Who } from './launch.ts';

const NEEDS_SHOWN = 3;
const STORIES_SHOWN = 4;
const OWN_LINE_MS = 5000;

/** One thing that waits for the person, with the slash command first, so that a narrow pane still shows it. */
export function needLine({ kind, id, text }: Need): string {
  const commands: Partial<Record<Need['kind'], string>> = {
    permission: `/allow ${id} or /deny ${id}`,
    question: `/answer ${id}`,
    merge: `/merge ${id}`,
    parked: `${id} is parked`,
  };
  return oneLine([commands[kind] ?? [], text].flat().join(': '), 300);
}

export function teamLines(state: State, { agent, role }: Who): string[] {
  const paused = state.pause ? [`paused (${oneLine(state.pause.reason, 60)})`] : [];
  if (role !== 'manager') {
    const duty = claimOf(state, agent);
    return [[TITLES[role], duty ? `${duty.kind} ${duty.story ?? ''}`.trim() : 'idle', ...paused].join(' · ')];
  }
  const more = (count: number, shown: number): string[] =>
    count > shown ? [`${count - shown} more in /quintet:status`] : [];
  const stories = openStories(state).filter(({ backlog }) => !backlog);
  const stages = stories.slice(0, STORIES_SHOWN).map((story) => `${story.id} ${stageOf(state, story)}`);
  const needs = needsYou(state);
  return [
    [TITLES[role], ...paused, ...stages, ...more(stories.length, STORIES_SHOWN)].join(' · '),
    ...needs.slice(0, NEEDS_SHOWN).map(needLine),
    ...more(needs.length, NEEDS_SHOWN),
  ];
}

const settings = z.object({ statusLine: z.object({ command: z.string() }) });

/** What the person's own status line prints, since the role's setting takes its place. */
export async function ownStatusLine(
  root: string,
  { cwd, env }: Launch,
  input: unknown,
  gone: AbortSignal,
): Promise<string> {
  // A worktree's settings are a role's to write, so only the person's checkout is asked.
  const files = [
    join(root, '.claude', 'settings.local.json'),
    join(root, '.claude', 'settings.json'),
    join(claudeHome(), 'settings.json'),
  ];
  const command = files.map((file) => readClaudeFile(settings, file)).find(Boolean)?.statusLine.command;
  if (!command) return '';
  const options = { cwd, env: { ...env, CLAUDE_PROJECT_DIR: root }, extendEnv: false, input: JSON.stringify(input) };
  const { stdout } = await execa(command, {
    ...options,
    shell: true,
    reject: false,
    timeout: OWN_LINE_MS,
    cancelSignal: gone,
  });
  return stdout;
}
