import * as z from 'zod';
import type { Conversation, SlackPlace, SlackPost } from '../../bus/protocol/slack.ts';
import { findStory } from '../../bus/protocol/state.ts';
import type { Escalation } from '../../bus/views/escalations.ts';
import { inFull } from '../../roles/digest.ts';
import { ignoring } from './api.ts';
import type { Link } from './bridge.ts';
import { headingOf, laterCard, openCard, textOf } from './cards.ts';
import { type Block, escaped, markerOf, messageFields, section, sections } from './markup.ts';
import { standingOf } from './standing.ts';

/** How far this machine's clock may be from Slack's, in seconds. */
export const SKEW = 600;

const GAVE_UP = 'Sorry, I could not answer this. `quintet status` says why.';

interface Post extends Omit<SlackPlace, 'ts'> {
  key: string;
  /** It cannot have been posted before this, in epoch milliseconds. */
  since: number;
  summary: string;
  blocks: Block[];
}

/** Posts a message, unless an earlier try got through whose answer was lost. */
async function postOnce({ api }: Link, { channel, thread, key, since, summary, blocks }: Post): Promise<SlackPlace> {
  const self = await api.self();
  const there = await api.messages(channel, thread ? { thread } : { oldest: since / 1000 - SKEW });
  const earlier = there.find((each) => each.user === self && each.blocks[0]?.block_id === markerOf(key));
  const fields = { channel, ...messageFields(key, summary, blocks) };
  const placed = { thread_ts: thread, unfurl_links: false, unfurl_media: false };
  // The earlier one may have been shown as settled, if its matter went away and has come back.
  const sent = earlier
    ? api.call('chat.update', { ...fields, ts: earlier.ts })
    : api.call('chat.postMessage', { ...fields, ...placed });
  const { ts } = z.object({ ts: z.string() }).parse(await sent);
  return { channel, ts, thread };
}

async function threadOf(link: Link, channel: string, story: string): Promise<string> {
  const { state } = link.team.bus;
  const known = state.slack.threads[story];
  if (known?.channel === channel) return known.ts;
  const { title, createdAt: since } = findStory(state, story);
  const blocks = [section(`*Story ${story}* ${escaped(title)}`)];
  const place = await postOnce(link, {
    channel,
    key: `story:${story}:${since}`,
    since,
    summary: `Story ${story}: ${title}`,
    blocks,
  });
  await link.send({ type: 'slack-thread-opened', story, payload: place });
  return place.ts;
}

export async function postEscalation(link: Link, channel: string, escalation: Escalation): Promise<void> {
  const { team } = link;
  const { key, kind, id, story, since } = escalation;
  const [after, standing] = [team.bus.state.seq, standingOf(team.bus.state, escalation)];
  if (standing.shown !== 'open') return;
  const card = { key, kind, id, text: textOf(await inFull(team, escalation)).slice(0, 20_000) };
  const thread = story && (await threadOf(link, channel, story));
  const blocks = openCard(card, standing, team.project.config.slack.allow);
  const place = await postOnce(link, {
    channel,
    thread,
    key,
    since,
    summary: `${headingOf(card)}: ${card.text}`,
    blocks,
  });
  await link.send({ type: 'slack-posted', story, payload: { ...card, ...place, after } });
}

export async function updatePost({ team: { bus }, api, send }: Link, post: SlackPost): Promise<void> {
  const { key, channel, ts } = post;
  const standing = standingOf(bus.state, post);
  const lines = await bus.history(post.after + 1, ({ type }) => !type.startsWith('slack-'));
  const blocks = standing.shown === 'open' ? openCard(post, standing, []) : laterCard(post, standing, lines);
  await api
    .call('chat.update', { channel, ts, ...messageFields(key, headingOf(post), blocks) })
    .catch(
      ignoring('message_not_found', 'cant_update_message', 'edit_window_closed', 'channel_not_found', 'is_archived'),
    );
  await send({ type: 'slack-updated', story: post.story, payload: { key, shown: standing.shown } });
}

export async function postReply(link: Link, { id, channel, ts, thread = ts, answer }: Conversation): Promise<void> {
  const { text, reaction } = answer ?? { text: GAVE_UP };
  if (reaction) {
    // An emoji that this workspace lacks must not cost the person their answer.
    const react = (name: string): Promise<unknown> => link.api.call('reactions.add', { channel, timestamp: ts, name });
    await react(reaction.replaceAll(':', ''))
      .catch((error: unknown) => ignoring('invalid_name')(error) ?? react('eyes'))
      .catch(ignoring('already_reacted', 'message_not_found', 'channel_not_found', 'is_archived'));
  }
  if (text) {
    const post = { channel, thread, key: `reply:${ts}`, since: 0, summary: text, blocks: sections(text) };
    await postOnce(link, post).catch(ignoring('channel_not_found', 'not_in_channel', 'is_archived'));
  }
  await link.send({ type: 'slack-replied', payload: { conversation: id } });
}

/** Tells one user something that is not worth keeping, nor trying twice. */
export async function whisper(
  { api }: Link,
  { channel, thread }: SlackPlace,
  user: string,
  text: string,
): Promise<void> {
  await api
    .call('chat.postEphemeral', { channel, thread_ts: thread, user, text: escaped(text), parse: 'none' })
    .catch(() => {});
}
