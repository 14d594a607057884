// Just enough reading of any language to tell code from comments and strings. Every result keeps the text's offsets.
import { oneLine } from '../../bus/views/text.ts';

const QUOTED = String.raw`"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`;
const SLASH_COMMENT = String.raw`//[^\n]*|/\*[^]*?\*/`;
const BACKTICKS = '`(?:[^`\\\\]|\\\\[^])*`';
const REGEX = String.raw`(?<=[(,=:[!&|?{;>]\s{0,20}|return )/(?![/*])(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;
/** What an example must print. */
const GO_OUTPUT = String.raw`// (?:Unordered o|O)utput:.*(?:\n[ \t]*//.*)*`;
const TRIPLE = `"""[^]*?"""|'''[^]*?'''`;

/** For each family of languages: its files, its comments and its strings. */
const SYNTAXES = [
  [/\.([cm]?[jt]sx?|vue|svelte|json[c5]?)$/, SLASH_COMMENT, `${QUOTED}|${BACKTICKS}|${REGEX}`],
  [/\.go$/, String.raw`(?!//go:|// \+build|${GO_OUTPUT})(?:${SLASH_COMMENT})`, `${GO_OUTPUT}|${QUOTED}|\`[^\`]*\``],
  [/\.rs$/, SLASH_COMMENT, String.raw`r#"[^]*?"#|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\.)'`],
  [
    /\.(java|kts?|scala|groovy|gradle|cs|swift|dart|zig|php|[ch](c|pp|xx)?|s?css)$/,
    SLASH_COMMENT,
    `${TRIPLE}|${QUOTED}`,
  ],
  // A string that starts a line is a docstring, unless the line above is unfinished.
  [/\.pyi?$/, String.raw`#[^\n]*|(?<=(?:^|\n)|[:\w)\]}'"]\n\s+)r?(?:${TRIPLE})`, `${TRIPLE}|${QUOTED}`],
  [/(\.(rb|sh|bash|bats|p[lm]|t|exs?|r|ya?ml|toml|ini|cfg|mk)|(^|\/)\.?\w+)$/, String.raw`(?<!\S)#[^\n]*`, QUOTED],
] as const;

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** A file, or the part of one that is of one kind, with LF line ends. */
export interface Edit {
  path: string;
  was: string;
  now: string;
}

export interface Source {
  /** With spaces in place of the comments. */
  code: string;
  /** With spaces in place of what the strings hold, too. */
  bare: string;
  /** Only the comments. */
  comments: string[];
}

export type Code = Pick<Source, 'code' | 'bare'>;

export function readSource(path: string, text: string): Source {
  const [, comment, string] = SYNTAXES.find(([files]) => files.test(path)) ?? [];
  if (!comment) return { code: text, bare: text, comments: [] };
  const tokens = new RegExp(`(${comment})|${string}`, 'g');
  const comments: string[] = [];
  const code = text.replace(tokens, (token, isComment) => {
    if (isComment) comments.push(token);
    return isComment ? blank(token) : token;
  });
  const inside = (token: string): string => `"${'_'.repeat(token.length - 2)}"`;
  return {
    code,
    comments,
    bare: text.replace(tokens, (token, isComment) => (isComment ? blank(token) : inside(token))),
  };
}

/** The offset after the bracket that closes the one at `open`. */
export function closing(bare: string, open: number): number {
  let depth = 0;
  for (let at = open; at < bare.length; at++) {
    if ('([{'.includes(bare.charAt(at))) depth++;
    else if (')]}'.includes(bare.charAt(at)) && --depth === 0) return at + 1;
  }
  return bare.length;
}

/** Where the statement that starts at `start` ends, with its brackets and chained calls. */
export function statementEnd(bare: string, start: number): number {
  let at = start;
  while (at < bare.length) {
    const character = bare.charAt(at);
    if (')]};'.includes(character) || (character === '\n' && !/^\s*\./.test(bare.slice(at, at + 80)))) break;
    at = '([{'.includes(character) ? closing(bare, at) : at + 1;
  }
  return at;
}

/** The same for two pieces of code that differ only as a formatter makes them. */
export function unformatted(code: string): string {
  return code
    .replace(/['`]/g, '"')
    .replace(/\\"/g, '"')
    .replace(/[\s;]+/g, '')
    .replace(/,(?=[)\]}])/g, '')
    .replace(/\((\w+)\)=>/g, '$1=>');
}

/** What a piece of code does, less its layout. Spaces in strings count, and so does indentation where it is syntax. */
export function meaningOf(path: string, text: string): string {
  const { code, bare } = readSource(path, text);
  const spaced = code.replace(/\s/g, (space, at) => (bare[at] === '_' ? `\\${space.charCodeAt(0)}` : space));
  if (!/\.(pyi?|ya?ml)$/.test(path)) return unformatted(spaced);
  let depth = 0;
  const indented = spaced.replace(/[([{]|[)\]}]|\n[ \t]*(?=\S)/g, (token, at) => {
    if (!token.startsWith('\n')) depth += bare[at] === '_' ? 0 : '([{'.includes(token) ? 1 : -1;
    return token.startsWith('\n') && depth === 0 && token.length > 1 ? `\\${token.length}` : token;
  });
  return unformatted(indented);
}

/** The strings and numbers in a piece of code, without their quotes. */
export function literalsIn(code: string): string[] {
  const found = code.matchAll(/"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`|(?<![\w.])(\d[\d._]*)/g);
  return [...found].map((match) => match[1] ?? match[2] ?? match[3] ?? match[4] ?? '');
}

/** The strings, patterns and numbers in a piece of code, each in one spelling. A failure's message is none. */
export function valuesIn({ code, bare }: Code): string[] {
  const found = bare.matchAll(
    /(\b[tb]\.(?:Error|Fatal|Log|Run)\w*\(\s*)?"_*"|(?<![\w.$])(?:0[xob][\da-fA-F_]+|\d[\d_]*(?:\.\d+)?(?:e-?\d+)?)\b/g,
  );
  return [...found].flatMap(({ 0: token, 1: isMessage, index }) => {
    if (isMessage) return [];
    if (!token.startsWith('"')) return String(Number(token.replaceAll('_', '')));
    return code
      .slice(index, index + token.length)
      .replace(/^(?:r#)?("""|'''|["'`/])(.*)\1#?$/s, '$2')
      .replace(/\\(["'])/g, '$1');
  });
}

/** The lines of code in which a pattern matches outside any string. */
export function linesMatching({ code, bare }: Code, pattern: RegExp): string[] {
  return [...bare.matchAll(/[^\n]+/g)]
    .filter(([line]) => pattern.test(line.trim()))
    .map(({ 0: line, index }) => code.slice(index, index + line.length).trim());
}

const FUNCTION =
  /\b(?:function|def|fn|sub|func(?: \([^)]*\))?) (?!func\b)(\w+)(?= *[(<[{]|[?!]?$)|(\w+) = (?:async )?(?:function|\(.*\) =>|\w+ =>)|^(\w+)\(\) *\{/gm;

export const functionsOf = (path: string, text: string): string[] => functionsIn(readSource(path, text).bare);

export const functionsIn = (bare: string): string[] =>
  [...bare.matchAll(FUNCTION)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');

export const quote = (code = ''): string => `\`${oneLine(code.replace(/,$/, ''), 90)}\``;

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

export const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

/** The items that are left when each of `others` has taken one equal item away. */
export function without<Item>(
  items: readonly Item[],
  others: readonly Item[],
  keyOf: (item: Item) => string = String,
): Item[] {
  const counts = new Map<string, number>();
  for (const key of others.map((item) => keyOf(item))) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}
