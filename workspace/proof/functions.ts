// Finds the named functions of a file of code, by their look, in the languages whose functions proof can replace.
import { split } from './mixed.ts';
import { closing, lineAt, readSource, statementEnd } from './source.ts';

export type Language = 'js' | 'ts' | 'py' | 'go' | 'rs' | 'sh';

export interface Defined {
  name: string;
  line: number;
  /** Each parameter as it is written, with its type and default. */
  parameters: string[];
  /** The type of its result, where that is written. */
  result: string;
  /** Where its body starts and ends, without the braces. */
  start: number;
  end: number;
  /** An arrow function with no braces. */
  isExpression?: boolean;
}
type Found = Omit<Defined, 'line'> & { at: number };

const LANGUAGES: [RegExp, Language][] = [
  [/\.[cm]?jsx?$/, 'js'],
  [/(?<!\.d)\.[cm]?tsx?$/, 'ts'],
  [/\.py$/, 'py'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rs'],
  [/\.(ba)?sh$/, 'sh'],
];
export const languageOf = (path: string): Language | undefined => LANGUAGES.find(([files]) => files.test(path))?.[1];

const GENERICS = String.raw`(?:<[^()\n]*>)?`;
const JS_HEAD = new RegExp(
  [
    String.raw`(?:([\w$]+|"_*")(?:: [^=\n(]+)? ?[=:]|export (default))\s*(?:async\s*)?(?:function\b[ *]*([\w$]*))? ?${GENERICS}(?=\(|[\w$]+ ?=>)`,
    String.raw`\bfunction\b[ *]*([\w$]+) ?${GENERICS}(?=\()`,
    String.raw`(?<=(?:^|[{},;])[ \t]*(?:(?:static|async|[gs]et|public|private|protected|override) )*[*#]?)(?!(?:if|for|while|switch|catch|with|function|return|async)\b)([\w$]+) ?${GENERICS}(?=\()`,
  ].join('|'),
  'gm',
);
/** Where the parameters start, and what stands between them and the body. The first group of that is the result. */
const SHAPES = {
  py: [/\bdef (\w+) ?(?:\[[^\n]*?\])?(?=\()/g, /^(?: *->([^:\n]+))?:\s*/],
  go: [/^func (?:\([^)]*\) )?(\w+)(?:\[[^\n(]*\])?(?=\()/gm, /^((?:[^\n{]|(?<=interface|struct)\{)*) \{/],
  rs: [/\bfn (\w+)(?:<[^{;]*?>)?(?=\()/g, /^\s*(?:->((?:[^{};]|;(?= ?\w+\]))*?))?(?:\bwhere\b[^{};]*)?\s*\{/],
  sh: [/^(?:function )?([\w-]+) ?(?=\()/gm, /^\s*\{/],
} as const;

function parametersIn(bare: string): string[] {
  let depth = 0;
  const marked = bare.replace(/[=-]>|[([{<>}\]),]/g, (token) => {
    if (token.length === 1 && token !== ',') depth += '([{<'.includes(token) ? 1 : -1;
    return token === ',' && depth === 0 ? '\0' : token;
  });
  return marked.split('\0').flatMap((each) => each.trim() || []);
}

function inJavaScript(bare: string, isTyped: boolean): Found[] {
  return [...bare.matchAll(JS_HEAD)].flatMap(({ 0: head, index: at, ...names }) => {
    const open = at + head.length;
    const lone = /^[\w$]+/.exec(bare.slice(open, open + 80))?.[0];
    const close = lone ? open + lone.length : closing(bare, open);
    const between = /^(?:: ((?:[^{};=\n]|(?<=[:<|] ?)\{[^{}]*\})+?))?\s*(=>\s*)?(\{|(?<==>\s*)(?=\S))/.exec(
      bare.slice(close, close + 300),
    );
    if (!between) return [];
    const [start, isExpression] = [close + between[0].length, between[3] === ''];
    // In TypeScript, the type of a function looks like one.
    const line = bare.slice(bare.lastIndexOf('\n', at) + 1, open);
    if (isTyped && between[2] && (/\btype\b/.test(line) || !/=|export default/.test(head))) return [];
    return {
      name: [names[3], names[1], names[2], names[4], names[5]].find(Boolean) ?? '',
      at,
      parameters: lone ? [lone] : parametersIn(bare.slice(open + 1, close - 1)),
      result: between[1]?.trim() ?? '',
      start,
      end: isExpression ? expressionEnd(bare, start) : closing(bare, start - 1) - 1,
      isExpression,
    };
  });
}

/** An expression goes on while its lines are indented under the one that names it. */
function expressionEnd(bare: string, start: number): number {
  let end = statementEnd(bare, start);
  while (
    /^\n\s*[?:&|+*/-]/.test(bare.slice(end, end + 80)) ||
    (bare[end] === '\n' && /[?:&|+*/>-]/.test(bare[end - 1] ?? ''))
  )
    end = statementEnd(bare, end + 1);
  return end;
}

/** A line that continues a bracket may have any indentation. */
function indentedEnd(bare: string, at: number, start: number): number {
  const outer = new RegExp(
    `^\\n[ \\t]{0,${/^[ \t]*/.exec(bare.slice(bare.lastIndexOf('\n', at) + 1, at))?.[0].length}}\\S`,
  );
  let end = start;
  while (end < bare.length && !(bare[end] === '\n' && outer.test(bare.slice(end, end + 200))))
    end = '([{'.includes(bare.charAt(end)) ? closing(bare, end) : end + 1;
  return end;
}

function inOthers(bare: string, language: keyof typeof SHAPES): Found[] {
  const [head, opening] = SHAPES[language];
  return [...bare.matchAll(head)].flatMap(({ 0: text, 1: name = '', index: at }) => {
    const close = closing(bare, at + text.length);
    const between = opening.exec(bare.slice(close));
    if (!between) return [];
    const start = close + between[0].length;
    const end =
      language === 'py' ? indentedEnd(bare, at, close + between[0].trimEnd().length) : closing(bare, start - 1) - 1;
    const parameters = parametersIn(bare.slice(at + text.length + 1, close - 1));
    return start > end ? [] : { name, at, parameters, result: between[1]?.trim() ?? '', start, end };
  });
}

/** In the order of the text, and without those of the tests that the file holds. */
export function definedIn(path: string, text: string): Defined[] {
  const language = languageOf(path);
  if (!language) return [];
  const { bare } = readSource(path, text);
  const tests = split(path, text)?.checking.split('\n') ?? [];
  return (language === 'js' || language === 'ts' ? inJavaScript(bare, language === 'ts') : inOthers(bare, language))
    .map(({ at, ...found }) => ({ ...found, line: lineAt(text, at) }))
    .filter(({ line }) => !tests[line - 1]?.trim());
}

/** The name that a function's body knows a parameter by. Undefined for a receiver, a pattern or a rest. */
export function nameOfParameter(parameter: string): string | undefined {
  const name = /^(?:mut )?([A-Za-z_$][\w$]*)\s*(?:$|[?:=]|(?<= )[\w*[.<])/.exec(parameter)?.[1];
  return /^(_|self|cls|this|public|private|protected|readonly)$/.test(name ?? '') ? undefined : name;
}
