// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must not reach a terminal
const UNSAFE = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Text that cannot drive a terminal: control characters are shown, not obeyed. Valid JSON stays the same JSON. */
export function inert(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, escaped);
}

/** Inert text on one line of at most `width` characters. */
export function oneLine(text: string, width: number): string {
  const characters = [
    ...inert(
      text
        .slice(0, width * 8)
        .replace(/\s+/g, ' ')
        .trim(),
    ),
  ];
  return characters.length <= width ? characters.join('') : `${characters.slice(0, Math.max(0, width - 1)).join('')}…`;
}

/** At most about `limit` characters: the start of the text, and how much was left out. */
export function clip(text: string, limit: number, whereIsTheRest = ''): string {
  if (text.length <= limit) return text;
  const kept = text.slice(0, limit).replace(/[\ud800-\udbff]$/, '');
  return `${kept}\n[${text.length - kept.length} more characters left out${whereIsTheRest && `; ${whereIsTheRest}`}]`;
}

/** A fenced block that nothing in the text can close, so that it reads as data. */
export function fenced(text: string, label = 'text'): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${label}\n${text.trimEnd()}\n${fence}`;
}

export function numbered(items: readonly string[]): string {
  return items.map((item, at) => `${at + 1}. ${item.replaceAll('\n', '\n   ')}`).join('\n');
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Joins the parts that are there, with a blank line between. */
export function paragraphs(...parts: (string | undefined | false)[]): string {
  return parts.filter((part) => part).join('\n\n');
}

/** The first `most` items with commas between, and how many more there are. */
export function listed(items: readonly string[], most: number): string {
  return `${items.slice(0, most).join(', ')}${items.length > most ? ` and ${items.length - most} more` : ''}`;
}
