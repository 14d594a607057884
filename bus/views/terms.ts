import type { Afk } from '../protocol/away.ts';
import { formatDuration } from '../protocol/duration.ts';
import { lookUp, openStories, type State } from '../protocol/state.ts';
import type { Story } from '../protocol/story.ts';
import { timeOfDay } from './digest-text.ts';
import { counted } from './text.ts';

/** Whether a story cannot start until the person merges another. */
function waitsForMerge(state: State, story: Story): boolean {
  return story.developer === undefined && story.dependsOn.some((id) => lookUp(state.stories, id));
}

function storyTerms(state: State, afk: Afk): string[] {
  const all = openStories(state);
  const stories = all.filter(({ backlog }) => !backlog);
  const needYou = (story: Story): boolean =>
    story.parked !== undefined ||
    state.questions.some((each) => each.stories.includes(story.id) && (afk.hold || !each.reversible));
  const stuck = stories.filter(needYou).map(({ id }) => id);
  const behind = stories.filter((story) => waitsForMerge(state, story)).length;
  const share = `${behind} of ${counted(stories.length, 'story', 'stories')}`;
  const backlog = `the backlog (${counted(all.length - stories.length, 'story', 'stories')})`;
  return [
    stories.length === 0
      ? 'No story is under way.'
      : 'Stories go as far as a pull request. Nothing merges without you.',
    behind > 0 &&
      (afk.stack
        ? `${share} will build on verified parents, ahead of your merge.`
        : `${share} would wait for your merge. Add --stack to build on verified parents meanwhile.`),
    stuck.length > 0 && `Waiting for you already, and so going nowhere: ${stuck.join(', ')}. See \`quintet status\`.`,
    all.length > stories.length &&
      (afk.backlog
        ? `The Manager may pull from ${backlog}.`
        : `The Manager leaves ${backlog} alone. Add --backlog to open it.`),
  ].flatMap((text) => text || []);
}

/** What will and will not happen during an absence, a sentence or two for each. */
export function termsOf(state: State, afk: Afk, now: number): string[] {
  const ceiling = afk.ceiling === undefined ? '' : `, or once $${afk.ceiling} is spent`;
  return [
    ...storyTerms(state, afk),
    afk.hold
      ? 'Every question waits for you.'
      : `A reversible question takes its recommended answer after ${formatDuration(afk.grace)}. Any other waits for you.`,
    'A role that needs a permission is told to find another way, or to ask.',
    `No new duty starts after ${timeOfDay(afk.until, now)}${ceiling}. Running ones finish.`,
  ];
}
