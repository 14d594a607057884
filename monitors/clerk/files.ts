import { existsSync, readdirSync } from 'node:fs';
import type { Line } from '../../bus/protocol/line.ts';
import { stageOf } from '../../bus/protocol/schedule.ts';
import { openStories } from '../../bus/protocol/state.ts';
import type { FinishedStory, Story } from '../../bus/protocol/story.ts';
import { recordOf } from '../../bus/views/record.ts';
import { writeStoryFiles } from '../../workspace/files/stories.ts';
import type { Desk, Task } from './chore.ts';

const MISSING_FILE_CHECK_MS = 5000;

/** Keeps the markdown files current, and writes a missing one again. */
export function keepFiles({ team: { bus, project } }: Desk): () => Task[] {
  /** The lines of the stories whose files can still change. */
  const histories = new Map<string, Line[]>();
  let [readTo, nextCheck, round] = [0, 0, 0];

  const run = async (): Promise<void> => {
    const { state } = bus;
    const upTo = state.seq;
    const thorough = performance.now() >= nextCheck;
    const folder = project.path('stories');
    const present = new Set(thorough && existsSync(folder) ? readdirSync(folder) : []);
    const missing = ({ name }: Story | FinishedStory): boolean => thorough && !present.has(`${name}.md`);
    const untidy = new Set(state.errands.map(({ story }) => story));
    const finished = Object.values(state.finished).filter(
      (story) => histories.has(story.id) || untidy.has(story.id) || missing(story),
    );
    const stories = [...openStories(state), ...finished];
    const unread = new Set(stories.filter(({ id }) => !histories.has(id)).map(({ id }) => id));
    const from = stories.reduce(
      (first, story) => Math.min(first, unread.has(story.id) ? story.firstSeq : readTo + 1),
      upTo + 1,
    );
    const fresh = await bus.history(
      from,
      ({ story = '', seq }) => seq <= upTo && (unread.has(story) || (seq > readTo && histories.has(story))),
    );
    for (const id of unread) histories.set(id, []);
    for (const line of fresh) histories.get(line.story ?? '')?.push(line);
    readTo = upTo;
    const changed = new Set(fresh.map(({ story }) => story));
    project.prepare();
    for (const story of stories) {
      const open = 'duty' in story;
      if (thorough || changed.has(story.id) || unread.has(story.id)) {
        writeStoryFiles(
          project,
          story,
          open ? stageOf(state, story) : story.stage,
          recordOf(histories.get(story.id) ?? []),
        );
      }
      if (!open) histories.delete(story.id);
    }
    if (thorough) nextCheck = performance.now() + MISSING_FILE_CHECK_MS;
    round += 1;
  };

  return () => {
    const due = bus.state.counts.stories > 0 && (bus.state.seq > readTo || performance.now() >= nextCheck);
    return due ? [{ key: `files:${round}`, queue: 'files', leaseless: true, run }] : [];
  };
}
