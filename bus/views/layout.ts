import { eastAsianWidth } from 'get-east-asian-width';
import { inert, oneLine } from './text.ts';

export type Tone = 'strong' | 'faint' | 'good' | 'warn' | 'bad' | 'command';
export type Span = string | { tone: Tone; text: string };

/** One row of a terminal. Its texts may come straight from the bus, since `render` makes them inert. */
export type Row = Span[];

export const WIDTH = 80;

const SGR: Record<Tone, number> = { strong: 1, faint: 2, good: 32, warn: 33, bad: 31, command: 36 };
const ASCII = /^[ -~]*$/;
const MARK = /[\u0300-\u036f\u200b-\u200d]/;

export function toned(tone: Tone | undefined, text: string): Span {
  return tone ? { tone, text } : text;
}

/** The only escape codes in the result are its own colours. */
export function render(rows: readonly Row[], colour = false): string {
  const paint = (span: Span): string => {
    if (typeof span === 'string') return inert(span);
    return colour && span.text.trim() ? `\u001b[${SGR[span.tone]}m${inert(span.text)}\u001b[0m` : inert(span.text);
  };
  return rows.map((row) => row.map(paint).join('').trimEnd()).join('\n');
}

function columns(text: string): number {
  if (ASCII.test(text)) return text.length;
  return [...text].reduce((sum, each) => sum + (MARK.test(each) ? 0 : eastAsianWidth(each.codePointAt(0) ?? 0)), 0);
}

/** The longest start of the text that fits. */
function head(text: string, width: number): string {
  if (ASCII.test(text)) return text.slice(0, Math.max(0, width));
  let [kept, used] = ['', 0];
  for (const character of text) {
    used += columns(character);
    if (used > width) break;
    kept += character;
  }
  return kept;
}

/** Inert text on one line of at most `width` columns. */
export function fit(text: string, width: number): string {
  const line = oneLine(text, width * 2);
  return columns(line) <= width ? line : `${head(line, width - 1)}…`;
}

/** The same in exactly `width` columns. */
export function cell(text: string, width: number): string {
  const fitted = fit(text, width);
  return fitted + ' '.repeat(Math.max(0, width - columns(fitted)));
}

/** Breaks at spaces, and a word that is too long after a slash. What does not fit in `most` lines is cut. */
function wrap(text: string, width: number, most = 8): string[] {
  const lines: string[] = [];
  let rest = oneLine(text, width * (most + 1));
  while (columns(rest) > width && lines.length < most - 1) {
    const start = head(rest, width);
    const space = rest.lastIndexOf(' ', start.length);
    const at = space > 0 ? space : start.lastIndexOf('/') + 1 || start.length;
    lines.push(rest.slice(0, at));
    rest = rest.slice(at).trimStart();
  }
  return [...lines, fit(rest, width)];
}

/** Wrapped text after a label, which the later rows hang under. */
export function hanging(label: Row, text: string, width: number, tone?: Tone, most?: number): Row[] {
  const indent = columns(render([[...label, '.']])) - 1;
  return wrap(text, width - indent, most).map((line, at) => [
    ...(at === 0 ? label : [' '.repeat(indent)]),
    toned(tone, line),
  ]);
}

/** Joins the blocks that have rows, with a blank row between. */
export function blocks(...parts: Row[][]): Row[] {
  return parts.filter((rows) => rows.length > 0).flatMap((rows, at) => (at === 0 ? rows : [[], ...rows]));
}

export function titled(title: string, rows: Row[], tone: Tone = 'strong'): Row[] {
  return rows.length > 0 ? [[toned(tone, title)], ...rows] : [];
}

/** How long ago, in its one largest unit. */
export function age(since: number, now: number): string {
  const seconds = Math.max(0, Math.floor((now - since) / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

/** The local date and time of day. */
export function clock(time: number): { day: string; time: string } {
  const date = new Date(time);
  const two = (...parts: number[]): string[] => parts.map((part) => String(part).padStart(2, '0'));
  return {
    day: two(date.getFullYear(), date.getMonth() + 1, date.getDate()).join('-'),
    time: two(date.getHours(), date.getMinutes(), date.getSeconds()).join(':'),
  };
}

/** A time of day, with its date unless that is within a day of `now`. */
export function timeOfDay(time: number, now: number): string {
  const { day, time: exact } = clock(time);
  return `${Math.abs(time - now) < 86_400_000 ? '' : `${day} `}${exact.slice(0, 5)}`;
}
