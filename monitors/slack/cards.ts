import { titleOf } from '../../bus/protocol/address.ts';
import { payloadOf } from '../../bus/protocol/catalogue.ts';
import type { Line } from '../../bus/protocol/line.ts';
import type { SlackPost } from '../../bus/protocol/slack.ts';
import { bullets, short } from '../../bus/protocol/text.ts';
import { gist } from '../../bus/views/describe.ts';
import type { Escalation } from '../../bus/views/escalations.ts';
import { paragraphs } from '../../bus/views/text.ts';
import { type Block, buttons, escaped, section, sections } from './markup.ts';
import type { Standing } from './standing.ts';

type Card = Pick<SlackPost, 'key' | 'kind' | 'id' | 'text'>;

const HEADINGS: Record<string, (id: string) => string> = {
  question: (id) => `Question ${id}`,
  permission: (id) => `Permission ${id}`,
  merge: (id) => `Story ${id} is ready to merge`,
  parked: (id) => `Story ${id} is parked`,
  digest: () => 'While you were away',
};

const HOW_TO_REPLY: Record<string, string> = {
  question: 'Or reply in this thread.',
  permission: 'Or reply `allow`, or `deny` and a reason.',
  merge: 'Or reply `merge`.',
  parked: 'Or reply `resume` and a hint.',
};

export function headingOf({ kind, id }: Card): string {
  return HEADINGS[kind]?.(id) ?? id;
}

export function textOf({ kind, text, from = '', recommended, options = [], commit = '', pull }: Escalation): string {
  if (kind === 'merge') return `${text}, at commit ${short(commit)}.\n${pull ?? ''}`.trim();
  if (kind !== 'question') return text;
  const choices = options.length > 0 && `Options:\n${bullets(options)}`;
  return paragraphs(`From the ${titleOf(from)}: ${text}`, choices, `Recommended: ${recommended}`);
}

function body(card: Card, mentions: readonly string[] = []): Block[] {
  const heading = [`*${escaped(headingOf(card))}*`, ...mentions.map((user) => `<@${user}>`)].join(' ');
  return [section(heading), ...sections(card.text, card.kind === 'permission' || card.kind === 'digest')];
}

/** It mentions those who may answer, since a reply in a thread would otherwise alert nobody. */
export function openCard(card: Card, { choices }: Standing, mentions: readonly string[]): Block[] {
  const hint = HOW_TO_REPLY[card.kind];
  return [...body(card, mentions), ...buttons(card.key, choices), ...(hint ? [section(hint)] : [])];
}

const STORY_OUTCOMES: Record<string, (line: Line) => string> = {
  'story-merged': ({ payload }) => `Merged into ${payload.into}.`,
  'merge-refused': (line) => `Not merged. ${gist(line)}`,
  'landing-failed': (line) => `Not merged, and back with the developer. ${gist(line)}`,
  'story-resumed': () => 'Resumed.',
  'story-cancelled': () => 'The story was cancelled.',
  'verdict-overruled': () => 'Overruled.',
  'check-waived': () => 'Waived.',
};

function outcomeIn(post: SlackPost, line: Line): string | undefined {
  if (post.kind === 'digest') return line.type === 'afk-ended' ? 'Welcome back.' : undefined;
  if (line.payload.question === post.id && line.type !== 'question-escalated') {
    const verb = { answer: 'Answered', 'decision-ratified': 'Ratified', 'decision-overturned': 'Overturned' }[
      line.type
    ];
    return verb && `${verb}: ${gist(line)}`;
  }
  const permission = payloadOf(line, 'permission-answered');
  if (permission?.permission === post.id) return permission.allow ? 'Allowed.' : 'Denied.';
  if (payloadOf(line, 'permission-closed')?.permission === post.id) return 'Settled in the role’s own terminal.';
  return post.story !== undefined && line.story === post.story && post.kind !== 'permission'
    ? STORY_OUTCOMES[line.type]?.(line)
    : undefined;
}

/** A post whose matter has moved on. `lines` are those since it was posted. */
export function laterCard(post: SlackPost, { shown, choices }: Standing, lines: readonly Line[]): Block[] {
  if (shown === 'merging') return [...body(post), section('Approved. It is being merged.')];
  if (shown === 'decided') {
    const labels = choices.map((choice, at) => (at === 0 ? 'Keep it' : `Change to: ${choice}`));
    return [
      ...body(post),
      ...sections(`Decided for you: ${choices[0]}`),
      ...buttons(post.key, labels),
      section('Or reply `overturn` and your own answer.'),
    ];
  }
  const outcome = lines.map((line) => outcomeIn(post, line)).find(Boolean);
  return [...body(post), ...sections((outcome ?? 'This no longer waits for you.').slice(0, 2000))];
}
