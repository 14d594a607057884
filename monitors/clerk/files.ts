import { readFileSync } from 'node:fs';
import type { Line } from '../../bus/protocol/line.ts';
import { stageOf } from '../../bus/protocol/schedule.ts';
import { lookUp, openStories } from '../../bus/protocol/state.ts';
import type { FinishedStory, Story } from '../../bus/protocol/story.ts';
import { recordOf } from '../../bus/views/record.ts';
import { namesIn, savedAt } from '../../workspace/files/present.ts';
import type { Desk, Task } from './chore.ts';

const FILE_CHECK_MS = 1000;
const BOOKKEEPING = /^(duty-|usage-)/;
const MISSING_FILE_CHECK_MS = 5000;
/** An editor that saves as the person types must not revise the story at every word. */
const SETTLE_MS = 2500;

/** Keeps the markdown files current, takes in hand edits, and writes a missing file again. */
export function keepFiles(desk: Desk): () => Task[] {
  const { bus, project } = desk.team;
  /** The lines of the stories whose files can still change. */
  const histories = new Map<string, Line[]>();
  /** When each story's file had been saved, the last time that it was looked at. */
  const lookedAt = new Map<string, number | undefined>();
  const stages = new Map<string, string>();
  let [readTo, nextLook, nextCheck, round] = [0, 0, 0, 0];

  /** On a shared bus, a story may have finished while nothing ran in this clone. */
  const isBehind = ({ name, stage }: FinishedStory): boolean =>
    round === 0 &&
    project.config.bus.url !== undefined &&
    !readFileSync(project.path('stories', `${name}.md`), 'utf8').includes(`stage: ${stage}`);

  /** Reads these stories' new lines, and returns the ids of those that have news. */
  const catchUp = async (stories: (Story | FinishedStory)[]): Promise<Set<string | undefined>> => {
    const upTo = bus.state.seq;
    const unread = new Set(stories.filter(({ id }) => !histories.has(id)).map(({ id }) => id));
    const from = stories.reduce(
      (first, story) => Math.min(first, unread.has(story.id) ? story.firstSeq : readTo + 1),
      upTo + 1,
    );
    const wanted = ({ story = '', seq }: Line): boolean =>
      seq <= upTo && (unread.has(story) || (seq > readTo && histories.has(story)));
    const fresh = from > upTo ? [] : await bus.history(from, wanted);
    for (const id of unread) histories.set(id, []);
    for (const line of fresh) histories.get(line.story ?? '')?.push(line);
    readTo = upTo;
    return new Set([...unread, ...fresh.flatMap(({ story, type }) => (BOOKKEEPING.test(type) ? [] : story))]);
  };

  const run = async (): Promise<void> => {
    const [{ writeCompanions }, { keepStoryFile }] = await Promise.all([
      import('../../workspace/files/stories.ts'),
      import('./story-file.ts'),
    ]);
    const { state } = bus;
    const thorough = performance.now() >= nextCheck;
    const present = new Set(thorough ? namesIn(project.path('stories')) : []);
    const missing = ({ name }: Story | FinishedStory): boolean => thorough && !present.has(`${name}.md`);
    const untidy = new Set(state.errands.map(({ story }) => story));
    const candidates = thorough
      ? Object.values(state.finished)
      : [...new Set([...histories.keys(), ...untidy])].flatMap((id) => lookUp(state.finished, id) ?? []);
    const finished = candidates.filter(
      (story) => histories.has(story.id) || untidy.has(story.id) || missing(story) || isBehind(story),
    );
    const stories = [...openStories(state), ...finished];
    const changed = await catchUp(stories);
    project.prepare();
    for (const story of stories) {
      const { id } = story;
      const lines = histories.get(id) ?? [];
      if (thorough || changed.has(id)) writeCompanions(project, story, recordOf(lines));
      const saved = savedAt(project.path('stories', `${story.name}.md`));
      const edited = lookedAt.has(id) && saved !== lookedAt.get(id);
      const settling = edited && !desk.once && Math.abs(Date.now() - (saved ?? 0)) < SETTLE_MS;
      // A story also changes stage by other stories' lines, as when its parent merges.
      const stage = (thorough || changed.has(id)) && 'duty' in story && stageOf(state, story);
      const moved = stage !== false && stage !== stages.get(id);
      if (stage) stages.set(id, stage);
      if (!settling && (edited || moved || changed.has(id))) lookedAt.set(id, await keepStoryFile(desk, id, lines));
      if ('duty' in story || untidy.has(id)) continue;
      for (const kept of [histories, lookedAt, stages]) kept.delete(id);
    }
    nextLook = performance.now() + FILE_CHECK_MS;
    if (thorough) nextCheck = performance.now() + MISSING_FILE_CHECK_MS;
    round += 1;
  };

  return () => {
    const due =
      bus.state.counts.stories > 0 && (bus.state.seq > readTo || (!desk.once && performance.now() >= nextLook));
    return due ? [{ key: `files:${round}`, queue: 'files', leaseless: true, run }] : [];
  };
}
