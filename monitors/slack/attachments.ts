import { writeFile } from 'node:fs/promises';
import { type SlackMessage, tokenOf } from './api.ts';
import type { Link } from './bridge.ts';

const MOST_BYTES = 10_000_000;
const TIME_LIMIT_MS = 30_000;

/** A file can be a link to anywhere, and the bot's token goes to Slack alone. */
function isSlacks(url: URL, { api }: Link): boolean {
  const base = new URL(api.client.slackApiUrl);
  return url.origin === base.origin || url.origin === `${base.protocol}//files.${base.host}`;
}

/** Saves an attachment where the Slacker can read it. Returns its path, or why there is none. */
export async function saveAttachment(link: Link, file: SlackMessage['files'][number]): Promise<string> {
  const name = `${file.id}-${file.name ?? 'file'}`.replace(/[^\w.-]+/g, '_').slice(-100);
  const { url_private: url = '', size = 0 } = file;
  if (!URL.canParse(url) || !isSlacks(new URL(url), link)) return `${name} was not fetched: Slack does not hold it.`;
  if (size > MOST_BYTES) return `${name} was not fetched: it is over the limit of ${MOST_BYTES / 1e6} MB.`;
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${tokenOf('bot')}` },
    redirect: 'manual',
    signal: AbortSignal.any([link.signal, AbortSignal.timeout(TIME_LIMIT_MS)]),
  });
  if (response.status === 429 || response.status >= 500)
    throw new Error(`an attachment gave status ${response.status}`);
  if (!response.ok) return `${name} was not fetched: Slack answered ${response.status}.`;
  const path = link.team.project.runPath('slack', name);
  await writeFile(path, Buffer.from(await response.arrayBuffer()));
  return path;
}
