// Finds the tests that a file declares, in any common language, by their look.
import { assertionsIn } from './assertions.ts';
import { closing, lineAt, linesMatching, readSource, type Source } from './source.ts';

export interface Declared {
  file: string;
  line: number;
  /** Empty for what is left of a file without its tests: its helpers, its tables, or the whole of a script. */
  name: string;
  /** Its code, without its name and comments; and the same with its strings blanked. */
  code: string;
  bare: string;
  assertions: string[];
  /** The line that can skip it, or let it fail. */
  skip?: string;
}

interface Span {
  name: string;
  start: number;
  /** Where its name stands. */
  named: [number, number];
  end: number;
  isGroup: boolean;
}

const CALL =
  /(?<![\w.$]|function )(?:(?:t\w?|[cs]\w?t|Deno|tap|QUnit|assert|test)\.(?=test)|(?:t|Deno|tap|QUnit)\.)?[xf]?(it|test|specify|describe|suite|context)(?:\.(?:only|skip\w*|todo\w*|fail\w*|fixme|ignore|each|for|if|runIf|concurrent|sequential|serial|parallel|shuffle|describe|prop|cb))*(?=\s*[("])/g;
const INDENTED =
  /^([ \t]*)(?:(?:async )?def (?:self\.)?(test\w*)|class (\w+)|x?(?:it|test|specify)[ (]("_*")|(?:RSpec\.)?x?(?:describe|context) ([^\n]+))/dgm;
const BRACED =
  /^func (?:\([^)]*\) )?((?:Test(?!Main\b)|Example|Fuzz)(?![a-z])\w*)\(|(?:#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)[^{;]*?\b(?:fn|void|fun|Task) (\w+)|^[ \t]*(?:public )?(?:function |func )?(test_?\w+) ?\([^)\n]*\)[^{\n;]*\s*(?=\{)|^@test ("_*")/dgm;
const SKIP =
  /^x(it|test|describe|context|specify)\b|\b(it|test|describe|context|suite|specify|t|this|ctx|pytest)(\.\w+)?\.(skip|todo|failing|fails|fixme|skipIf)\b|@(\w+\.)*(skip\w*|expectedFailure|Disabled|Ignore)\b|\.(xfail|skipif|skipTest|importorskip)\b|\b([tbf]|T\(\))\.Skip(f|Now)?\(|#\[cfg_attr\(.*\bignore|\bSkipTest\b|#\[ignore|^\s*(skip|pending)( +"|$)|\bSkip = "/m;
const SKIP_OPTION = /\b(skip|todo)\s*:\s*(?!false)\S/;

const holds = (outer: Span, inner: Span): boolean =>
  outer !== inner && outer.start <= inner.start && inner.end <= outer.end;

const extent = ({ start, end }: Span): [number, number] => [start, end];

function calledTests({ code, bare }: Source): Span[] {
  return [...bare.matchAll(CALL)].flatMap(({ 0: head, 1: word = '', index: start }) => {
    let open = bare.indexOf('(', start + head.length);
    // The table of `test.each`, or the condition of `test.skipIf`, comes first.
    if (/\.(each|for|skipIf|runIf)$/.test(head) && bare[start + head.length] === '(') open = closing(bare, open);
    const title = /^\(\s*("_*"|[^,(){\s][^,()]*(?=,))/d.exec(bare.slice(open, open + 500))?.indices?.[1];
    if (!title) return [];
    const named: Span['named'] = [open + title[0], open + title[1]];
    const name = code
      .slice(...named)
      .replace(/^(["'`])(.*)\1$/s, '$2')
      .replace(/\\(["'`\\])/g, '$1');
    return { name, start, named, end: closing(bare, open), isGroup: /describe|suite|context/.test(word) };
  });
}

function spanOf(code: string, match: RegExpExecArray, firstGroup: number): Pick<Span, 'name' | 'named' | 'start'> {
  const named = match.indices?.slice(firstGroup).find(Boolean) ?? [0, 0];
  return { name: code.slice(...named).replace(/^["']|["']$/g, ''), named, start: match.index };
}

function indentedTests({ code, bare }: Source): Span[] {
  // A line that continues a bracket may have any indentation.
  let depth = 0;
  const joined = bare.replace(/[([{]|[)\]}]|\n/g, (token) => {
    if (token !== '\n') depth = Math.max(0, depth + ('([{'.includes(token) ? 1 : -1));
    return token === '\n' && depth > 0 ? ' ' : token;
  });
  const spans = [...joined.matchAll(INDENTED)].map((match) => {
    const span = spanOf(code, match, 2);
    const next = new RegExp(`\\n[ \\t]{0,${match[1]?.length}}\\S`, 'g');
    next.lastIndex = span.named[1];
    let start = span.start;
    for (let above = start; above > 0; start = above) {
      above = joined.lastIndexOf('\n', start - 2) + 1;
      if (!/^\s*@/.test(joined.slice(above, start))) break;
    }
    return { ...span, start, end: next.exec(joined)?.index ?? bare.length, isGroup: Boolean(match[3] ?? match[5]) };
  });
  // A fixture, or a function inside a test, is no test whatever its name.
  return spans.filter(
    (span) =>
      !/@(\w+\.)*fixture\b/.test(bare.slice(span.start, span.named[0])) &&
      !spans.some((outer) => !outer.isGroup && holds(outer, span)),
  );
}

function bracedTests({ code, bare }: Source): Span[] {
  return [...bare.matchAll(BRACED)].map((match) => {
    const span = spanOf(code, match, 1);
    const attributes = /((#\[|@)[^\n]*\s*)*$/.exec(bare.slice(Math.max(0, span.start - 200), span.start))?.[0] ?? '';
    const end = closing(bare, bare.indexOf('{', span.named[1]));
    return { ...span, start: span.start - attributes.length, end, isGroup: false };
  });
}

function cut(text: string, start: number, end: number, holes: readonly (readonly [number, number])[]): string {
  let [kept, at] = ['', start];
  for (const [from, to] of holes) {
    if (from < at) continue;
    kept += text.slice(at, from);
    at = to;
  }
  return kept + text.slice(at, end);
}

/** A file's tests, and last the rest of the file. */
export function declaredIn(file: string, text: string): Declared[] {
  const source = readSource(file, text);
  const find = /\.[cm]?[jt]sx?$|\.dart$/.test(file)
    ? calledTests
    : /\.(py|rb|exs)$/.test(file)
      ? indentedTests
      : bracedTests;
  // In Go, a name that begins in lower case is a helper's.
  const spans = find(source).filter(({ name }) => !file.endsWith('.go') || /^[A-Z]/.test(name));
  const piece = (start: number, end: number, holes: [number, number][]) => {
    const [code = '', bare = ''] = [source.code, source.bare].map((whole) => cut(whole, start, end, holes));
    return { file, line: lineAt(text, start), code, bare, assertions: assertionsIn(file, code, bare) };
  };
  const runnable = spans.filter(({ isGroup }) => !isGroup);
  // A test that only holds others is a group. One that also asserts is a test, of what lies outside them.
  const tests = runnable.flatMap((span) => {
    const inner = runnable.filter((other) => holds(span, other)).map(extent);
    const test = piece(span.start, span.end, [span.named, ...inner]);
    return inner.length === 0 || test.assertions.length > 0 ? { span, test } : [];
  });
  const markOn = ({ start, named }: Span): string | undefined => {
    const options = /^\s*,\s*\{[^}]*\}/.exec(source.bare.slice(named[1], named[1] + 200))?.[0] ?? '';
    const head = piece(start, named[1] + options.length, []);
    return [SKIP, SKIP_OPTION].flatMap((mark) => linesMatching(head, mark))[0];
  };
  const marks = new Map(spans.map((span) => [span, markOn(span)]));
  const [onFile] = linesMatching(source, /^pytestmark\b.*\b(skip|xfail)/);
  return [
    ...tests.map(({ span, test }) => {
      const marked = spans.find((group) => marks.get(group) && (group === span || holds(group, span)));
      return {
        ...test,
        name: span.name,
        skip: onFile ?? (marked && marks.get(marked)) ?? linesMatching(test, SKIP)[0],
      };
    }),
    {
      ...piece(
        0,
        text.length,
        tests.map(({ span }) => extent(span)),
      ),
      name: '',
    },
  ];
}
