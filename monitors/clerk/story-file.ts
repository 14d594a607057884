import { hostname } from 'node:os';
import { crc32 } from 'node:zlib';
import { BadInput, Refusal } from '../../bus/protocol/errors.ts';
import type { Line } from '../../bus/protocol/line.ts';
import { stageOf } from '../../bus/protocol/schedule.ts';
import { findOpenStory, findStory } from '../../bus/protocol/state.ts';
import { recordOf, valuesOf } from '../../bus/views/record.ts';
import { storyLines } from '../../roles/overview.ts';
import type { Team } from '../../roles/team.ts';
import { savedAt } from '../../workspace/files/present.ts';
import { readText } from '../../workspace/files/read.ts';
import { linksOf } from '../../workspace/files/stories.ts';
import { BY_HAND, editsIn } from '../../workspace/files/story-edits.ts';
import { MAX_PAGE_BYTES, readStoryPage, renderStoryPage } from '../../workspace/files/story-page.ts';
import { writeIfChanged } from '../../workspace/files/write.ts';
import { knownTokens, redact } from '../../workspace/secrets.ts';
import type { Desk } from './chore.ts';

/** Takes in a hand edit, or else returns the file as it should be. Throws if it can do neither. */
async function reconcile(team: Team, id: string, path: string, lines: readonly Line[]): Promise<string | undefined> {
  const { bus, project } = team;
  const story = findStory(bus.state, id);
  const record = recordOf(lines);
  const saved = savedAt(path);
  // The bus keeps no token, so a file that held one would never agree with its story.
  const page = saved === undefined ? undefined : readStoryPage(redact(readText(path, MAX_PAGE_BYTES), knownTokens()));
  const known = valuesOf(story, record);
  // A finished story that began with no line of its own has its texts in its file alone.
  const values = page && known.acceptance.length === 0 ? page.values : known;
  const { changes = {}, conflicts = [] } = page ? editsIn(page, saved ?? 0, values, record.versions) : {};
  if (Object.keys(changes).length > 0) {
    // That line brings the clerk back here, to a file that agrees with its story.
    if ('duty' in story)
      await bus.send({ from: 'human', type: 'story-revised', story: id, payload: { ...changes, reason: BY_HAND } });
    return undefined;
  }
  if (conflicts.length > 0) {
    throw new BadInput(
      `The story’s ${conflicts.join(' and ')} changed after this copy was made. Remove its \`hash\` line to use the file as it is, or delete the file to keep the story as it is.`,
    );
  }
  const stage = stageOf(bus.state, story);
  return renderStoryPage(values, { id, stage, branch: story.branch, ...linksOf(project, bus.state, story) }, page);
}

/** Takes in a hand edit that no clerk has got to yet. One that cannot be used is the clerk's to report. */
export async function takeInEdit(team: Team, typed: string): Promise<void> {
  const story = findOpenStory(await team.bus.sync(), typed);
  const path = team.project.path('stories', `${story.name}.md`);
  if (savedAt(path) === undefined) return;
  await reconcile(team, story.id, path, await storyLines(team.bus, story)).catch((error: unknown) => {
    if (!(error instanceof BadInput || error instanceof Refusal)) throw error;
  });
}

/**
 * Keeps one story and its file in agreement, and tells the person for as long as an edit cannot be used.
 * Returns when the file that it dealt with was saved.
 */
export async function keepStoryFile(desk: Desk, id: string, lines: readonly Line[]): Promise<number | undefined> {
  const { bus, project } = desk.team;
  const story = findStory(bus.state, id);
  const path = project.path('stories', `${story.name}.md`);
  // On a shared bus each clone has a file of its own.
  const key = `edit:${id}${project.config.bus.url ? `:${crc32(hostname() + project.root)}` : ''}`;
  let saved = savedAt(path);
  let text: string | undefined;
  try {
    const next = await reconcile(desk.team, id, path, lines);
    // The person may have saved it again meanwhile.
    if (next !== undefined && savedAt(path) === saved) {
      writeIfChanged(path, next);
      saved = savedAt(path);
    }
  } catch (error) {
    if (!(error instanceof BadInput || error instanceof Refusal)) throw error;
    if ('duty' in story)
      text = `Your edit of implementations/stories/${story.name}.md is kept, but not used. ${error.message}`.slice(
        0,
        2000,
      );
  }
  if (bus.state.troubles.find((trouble) => trouble.key === key)?.text !== text)
    await desk.send({ type: 'trouble-reported', story: id, payload: { key, text } });
  return saved;
}
