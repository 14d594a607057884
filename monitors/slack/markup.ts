import { clip, inert, oneLine } from '../../bus/views/text.ts';

const SECTION_CHARACTERS = 2900;
const MESSAGE_CHARACTERS = 12_000;
const LABEL_CHARACTERS = 36;

export type Block = Record<string, unknown>;

/** Text that Slack shows as it is, and cannot take for a mention or a link. */
export function escaped(text: string): string {
  return inert(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** What a person typed, from what Slack made of it. */
export function unescaped(text: string): string {
  return text
    .replace(/<([a-z]+:[^|<>]*)(?:\|([^<>]*))?>/g, (_, url: string, label?: string) =>
      label === undefined || url.endsWith(label) ? (label ?? url) : `${label} (${url})`,
    )
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');
}

/** `markup` is Quintet's own, with any other text in it escaped already. */
export function section(markup: string): Block {
  return { type: 'section', text: { type: 'mrkdwn', text: markup, verbatim: true } };
}

/** Anyone's text, in as many sections as it needs. As `code`, no character of it is taken for formatting. */
export function sections(text: string, code = false): Block[] {
  const whole = clip(text, MESSAGE_CHARACTERS, '`quintet status` has the rest');
  const safe = escaped(code ? whole.replace(/`(?=``)/g, '`\u200b') : whole);
  const parts = [''];
  for (const piece of safe.match(/&\w+;|./gsu) ?? []) {
    if ((parts.at(-1)?.length ?? 0) + piece.length > SECTION_CHARACTERS) parts.push('');
    parts[parts.length - 1] += piece;
  }
  return parts.filter((part) => part.trim()).map((part) => section(code ? `\`\`\`\n${part}\n\`\`\`` : part));
}

export function buttons(key: string, labels: readonly string[]): Block[] {
  const elements = labels.map((label, at) => ({
    type: 'button',
    action_id: `choice-${at}`,
    value: key,
    text: { type: 'plain_text', text: oneLine(label, LABEL_CHARACTERS), emoji: false },
    ...(at === 0 && { style: 'primary' }),
  }));
  return elements.length > 0 ? [{ type: 'actions', elements }] : [];
}

export function markerOf(key: string): string {
  return `quintet:${key}`;
}

/** The fields of a post or an update. Its first block carries the marker by which it can be found again. */
export function messageFields(key: string, summary: string, blocks: readonly Block[]): Record<string, unknown> {
  return {
    text: escaped(oneLine(summary, 300)),
    blocks: blocks.map((block, at) => (at === 0 ? { ...block, block_id: markerOf(key) } : block)),
    parse: 'none',
    link_names: false,
  };
}
