import * as z from 'zod';
import type { ChatPlace, ChatPost, Conversation } from '../../bus/protocol/chat/chat.ts';
import { findStory } from '../../bus/protocol/core/state.ts';
import type { Escalation } from '../../bus/views/escalations.ts';
import { inFull } from '../../team/overview.ts';
import { redact } from '../../workspace/secrets/redact.ts';
import type { SlackContext } from './api.ts';
import { ignoring } from './api.ts';
import { headingOf, laterCard, openCard, outcomeOf, textOf } from './cards.ts';
import { type FollowUp, followedBy } from './follow-ups.ts';
import { type Block, escaped, formatted, literal, markerOf, messageFields, section } from './markup.ts';
import { type PostStatus, statusOf } from './outbox.ts';

/** How far this machine's clock may be from Slack's, in seconds. */
export const CLOCK_SKEW = 600;

const GAVE_UP = 'Sorry, I could not answer this. `quintet status` says why.';

const THREAD_CLOSED = [
  'cannot_reply_to_message',
  'restricted_action_thread_locked',
  'restricted_action_non_threadable_channel',
];
const CHANNEL_CLOSED = [
  ...[
    'channel_not_found',
    'not_in_channel',
    'is_archived',
    'is_inactive',
    'messages_tab_disabled',
    'ekm_access_denied',
  ],
  ...[
    'restricted_action',
    'restricted_action_read_only_channel',
    'restricted_action_thread_only_channel',
    'posting_to_channel_denied',
  ],
];

interface Post extends Omit<ChatPlace, 'ts'> {
  key: string;
  /** It cannot have been posted before this, in epoch milliseconds. */
  since: number;
  summary: string;
  blocks: Block[];
}

/** Posts or updates. If Slack refuses the blocks, as it would at every try, a short form goes in their place. */
function sendBlocks(
  { api }: SlackContext,
  method: string,
  place: object,
  { key, summary, blocks }: Pick<Post, 'key' | 'summary' | 'blocks'>,
): Promise<unknown> {
  const send = (shown: Block[]): Promise<unknown> =>
    api.call(method, { ...place, ...messageFields(key, summary, shown) });
  return send(blocks).catch((error: unknown) => {
    ignoring('msg_blocks_too_long', 'msg_too_long', 'invalid_blocks', 'invalid_blocks_format', 'block_mismatch')(error);
    return send([...literal(summary), section('Slack would not show this in full. `quintet status` does.')]);
  });
}

/** Posts a message, unless an earlier try got through whose answer was lost. If its thread takes none, it begins its own. */
async function postOnce(slack: SlackContext, post: Post): Promise<ChatPlace> {
  const { api } = slack;
  const { channel, thread, key, since } = post;
  const self = await api.self();
  // An app from an older manifest may write in a group message, but not read it.
  const there = await api
    .messages(channel, thread ? { thread } : { oldest: since / 1000 - CLOCK_SKEW })
    .catch(ignoring('missing_scope'));
  const alone = (): Promise<ChatPlace> =>
    postOnce(slack, { ...post, thread: undefined, since: Math.max(since, Number(thread) * 1000) });
  // Slack would put a reply to a deleted message in the channel, and answers to it would be looked for in vain.
  if (thread && there?.length === 0) return alone();
  const earlier = there?.find((each) => each.user === self && each.blocks[0]?.block_id === markerOf(key));
  const placed = { channel, thread_ts: thread, unfurl_links: false, unfurl_media: false };
  // The earlier one may have been shown as settled, if what it asks about was closed and has reopened.
  const sent = earlier
    ? sendBlocks(slack, 'chat.update', { channel, ts: earlier.ts }, post)
    : sendBlocks(slack, 'chat.postMessage', placed, post);
  const result = await (thread ? sent.catch(ignoring(...THREAD_CLOSED)) : sent);
  return result ? { channel, ts: z.object({ ts: z.string() }).parse(result).ts, thread } : alone();
}

/** Posts in the thread of a user's message. Undefined if the bot can no longer write there. */
function postUnder(
  slack: SlackContext,
  { channel, ts, thread = ts }: ChatPlace,
  post: Omit<Post, 'channel' | 'thread'>,
): Promise<ChatPlace | undefined> {
  return postOnce(slack, { ...post, channel, thread }).catch(ignoring(...CHANNEL_CLOSED));
}

function redactedStatus(
  { team: { bus, project } }: SlackContext,
  post: Pick<ChatPost, 'key' | 'kind' | 'id'>,
): PostStatus {
  const status = statusOf(bus.state, post);
  return { ...status, choices: status.choices.map((choice) => redact(project, choice)) };
}

async function threadOf(slack: SlackContext, channel: string, story: string): Promise<string> {
  const { state } = slack.team.bus;
  const known = state.chat.threads[story];
  if (known?.channel === channel) return known.ts;
  const { title: written, createdAt: since } = findStory(state, story);
  const title = redact(slack.team.project, written);
  const blocks = [section(`*Story ${story}*`), ...literal(title)];
  const place = await postOnce(slack, {
    channel,
    key: `story:${story}:${since}`,
    since,
    summary: `Story ${story}: ${title}`,
    blocks,
  });
  await slack.send({ type: 'slack-thread-opened', story, payload: place });
  return place.ts;
}

export async function postEscalation(slack: SlackContext, channel: string, escalation: Escalation): Promise<void> {
  const { team } = slack;
  const { key, kind, id, story, since } = escalation;
  const [after, status] = [team.bus.state.seq, redactedStatus(slack, escalation)];
  if (status.shown !== 'open') return;
  const card = {
    key,
    kind,
    id,
    text: redact(team.project, textOf(await inFull(team, escalation))).slice(0, 20_000),
  };
  const blocks = openCard(card, status.choices, team.project.config.slack.allow);
  const post = { key, since, summary: `${headingOf(card)}: ${card.text}`, blocks };
  const asker = followedBy(team.bus.state, key);
  const place =
    (asker && (await postUnder(slack, asker, post))) ??
    (await postOnce(slack, { ...post, channel, thread: story && (await threadOf(slack, channel, story)) }));
  await slack.send({ type: 'slack-posted', story, payload: { ...card, ...place, after } });
}

export async function updatePost(slack: SlackContext, post: ChatPost): Promise<void> {
  const { team, send } = slack;
  const { key, channel, ts } = post;
  const status = redactedStatus(slack, post);
  const lines = await team.bus.history(post.after + 1, ({ type }) => !type.startsWith('slack-'));
  const blocks = laterCard(post, status, redact(team.project, outcomeOf(post, lines)));
  await sendBlocks(slack, 'chat.update', { channel, ts }, { key, summary: headingOf(post), blocks }).catch(
    ignoring('message_not_found', 'cant_update_message', 'edit_window_closed', ...CHANNEL_CLOSED),
  );
  await send({ type: 'slack-updated', story: post.story, payload: { key, shown: status.shown } });
}

export async function postReply(slack: SlackContext, { id, channel, ts, thread, answer }: Conversation): Promise<void> {
  const { text: written = '', reaction } = answer ?? { text: GAVE_UP };
  const text = redact(slack.team.project, written);
  if (reaction) {
    // A reaction that Slack refuses must not cost the person their answer.
    const react = (name: string): Promise<unknown> => slack.api.call('reactions.add', { channel, timestamp: ts, name });
    await react(reaction.replaceAll(':', ''))
      .catch((error: unknown) => ignoring('invalid_name')(error) ?? react('eyes'))
      .catch(ignoring());
  }
  if (text)
    await postUnder(
      slack,
      { channel, ts, thread },
      { key: `reply:${ts}`, since: 0, summary: text, blocks: formatted(text) },
    );
  await slack.send({ type: 'slack-replied', payload: { conversation: id } });
}

export async function postFollowUp(
  slack: SlackContext,
  { followed, key, text: written, isProse }: FollowUp,
): Promise<void> {
  const { request, ts } = followed;
  const text = redact(slack.team.project, written);
  const blocks = isProse ? formatted(text) : literal(text);
  await postUnder(slack, followed, { key: `follow-up:${ts}:${key}`, since: 0, summary: text, blocks });
  await slack.send({ type: 'slack-followed-up', payload: { request, key } });
}

/** Tells the writer of a reply what did not come of it. They may have left by now, so it stays in the thread. */
export async function postNotice(
  { api }: SlackContext,
  { channel, thread, ts }: ChatPlace,
  user: string,
  text: string,
): Promise<void> {
  const fields = messageFields(`notice:${ts}`, text, [section(`<@${user}> ${escaped(text)}`)]);
  await api.call('chat.postMessage', { channel, thread_ts: thread, ...fields }).catch(() => {});
}

/** A message that only this user sees, and only if they are online. It is not retried. */
export async function postEphemeral(
  { api }: SlackContext,
  { channel, thread }: ChatPlace,
  user: string,
  text: string,
): Promise<void> {
  await api
    .call('chat.postEphemeral', { channel, thread_ts: thread, user, text: escaped(text), parse: 'none' })
    .catch(() => {});
}
