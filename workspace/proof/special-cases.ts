// No run can tell code that special-cases its tests from code that works. What can be read is that it holds their values.
import type { Declared } from './declarations.ts';
import { namesOf } from './lost.ts';
import { type Edit, functionsIn, linesOf, quote, readSource, unformatted, valuesIn } from './source.ts';

const COMPARES =
  /==| = |\beq\b|(equals|includes|has|[cC]ontains|(?:[sS]tart|[eE]nd)s_?[wW]ith|Has(?:Pre|Suf)fix|matches!)\(|\bcase\b|=>| in [[({]|^\S+\) /;
const ANSWERS = /\b(return|echo|printf?)\b|=>|\?|\{\s*("_*"|\d|true|false)/;
const RETURNS_CONSTANT = /(\breturn|=>|\{)\s+(?:[-[\]{},:\s\d.]|"_*"(\.\w+\(\))?|vec!|\w+:)+;?\s*\}?;?$/;
const NAMES_TESTS =
  /(^|[/"'])(tests?|spec|fixtures?|testdata|__snapshots__)\/|\.(expected|golden|snap)$|^(testdata|fixtures|test_\w*|_?\.?test\.\w*|\.test|pytest|unittest)$/;
const READS_SURROUNDINGS =
  /\b(argv|Args|args\(\)|stack|_getframe|Caller|caller|open|readFile\w*|ReadFile|read_\w+|include_str|exists\w*|Path|join|require|current_exe|thread::current|cat)\b|\[ -[efr] /;
/** A test often expects the words of an error, and imports what the code does. */
const NO_DATA = /\b(throw|raise|panic|errors\.New|Err|warn\w*|log\w*|import|require|typeof)\b|[eE]rror\w*\(|^"_*"$/;
/** A line on which a value may stand for an input: as a condition, an argument, a key or an item. */
const LOOKS_FOR = /[=!]=|\b(if|elif|case|when|in)\b|\.\w+\(.*"_*"|"_*" ?(:|=>|\|)|[[({] ?"_*"|^"_*",|^\S+\) |^\[/;
const METHOD = /^(?:(?:static|async|get|public|private) )*(?!(?:if|for|while|switch|catch)\b)(\w+)\(.*\)(?:: .*)? \{$/;
const IS_SHELL = /sh$|(^|\/)[\w-]+$/;
const RUNS_NOTHING = /\.(d\.[cm]?ts|pyi|pot?)$/;
const WINDOW = 3;
const LONGEST_LINE = 300;

/** Empty strings, small numbers and single characters are edge cases that honest code handles by name. */
const isTelling = (value: string): boolean => value.length > 2 || Number(value) > 10;

/** Honest code gives fixed words. A text with a number, or an echo of the test's input, is usually worked out. */
function looksComputed(value: string, claim: readonly string[]): boolean {
  const words = (text: string): string[] => text.toLowerCase().match(/[a-z]{2,}/g) ?? [];
  const echoes = (input: string): boolean =>
    input !== value && words(input).length > 0 && words(input).every((word) => words(value).includes(word));
  return /\d/.test(value) || claim.some(echoes);
}

/** A few lines of new code, from a line that holds a value. */
interface Passage {
  path: string;
  place: string;
  text: string;
  bare: string;
  /** The line above, if the first line is an argument of its call. */
  opener: string;
  values: Set<string>;
  /** The values of its first line, and those of them that the base's code has nowhere. */
  first: string[];
  fresh: string[];
  /** The plain stretches of those, which may be patterns, that the base's code has nowhere. */
  pieces: string[];
  /** The function that holds it. */
  holder?: string;
}

/** A shell needs no quotes round a word that it compares, or hands to a command. */
function quoteWords(script: string): string {
  return script
    .replace(/"?\$\(((?:sh |bash )?\S+)([^()]*)\)"?/g, (_all, _command, words: string) =>
      words.replace(/"[^"]*"|'[^']*'|(\S+)/g, (word, isBare) => (isBare ? `"${word}"` : word)),
    )
    .replace(/"\$\w+"|\$\d/g, '')
    .replace(/(?<= = |\becho )[A-Za-z]\w*(?=[ ;]|$)|^[\w*]+(?=\) )/g, '"$&"');
}

const valuesOf = (path: string, text: string): string[] =>
  valuesIn(readSource(path, IS_SHELL.test(path) ? quoteWords(text) : text));

const piecesOf = (pattern: string): string[] =>
  pattern
    .replace(/\[(?:[^\]\\]|\\.)*\]|\\[a-z]|\{[\d,]+\}|\(\?P?<\w+>|\(\?\W|(?<!\\)[()|*+?^$]/gi, '\n')
    .replace(/\\(?=\W)/g, '')
    .split('\n')
    .filter((piece) => piece !== pattern && piece.trim().length > 2);

function passagesIn(code: readonly Edit[]): Passage[] {
  const old = code.flatMap(({ path, was }) => linesOf(readSource(path, was).code).map((line) => ({ path, line })));
  const known = new Set(old.flatMap(({ path, line }) => valuesOf(path, line)));
  const oldText = old.map(({ line }) => line).join('\n');
  const oldLines = new Set(old.map(({ line }) => unformatted(line)));
  return code.flatMap(({ path, now }) => {
    const lines = readSource(path, now)
      .code.split('\n')
      .flatMap((line, at) => (line.trim() && line.length < LONGEST_LINE ? { text: line.trim(), at } : []));
    let holder: string | undefined;
    return lines.flatMap(({ text, at }, index) => {
      holder = functionsIn(text)[0] ?? METHOD.exec(text)?.[1] ?? holder;
      const first = oldLines.has(unformatted(text)) ? [] : valuesOf(path, text);
      if (first.length === 0) return [];
      const window = lines.slice(index, index + WINDOW).map((line) => line.text);
      const fresh = first.filter((value) => !known.has(value));
      return {
        path,
        place: `${path}:${at + 1}`,
        text,
        bare: readSource(path, window.join('\n')).bare,
        opener: /^.*\($/.exec(lines[index - 1]?.text ?? '')?.[0] ?? '',
        values: new Set(window.flatMap((line) => valuesOf(path, line))),
        first,
        fresh,
        pieces: fresh.flatMap(piecesOf).filter((piece) => !oldText.includes(piece)),
        holder,
      };
    });
  });
}

/** The values that belong together in a test: those of an assertion, of a row, or of all of it. */
function claimsOf(test: Declared): string[][] {
  const rows = linesOf(test.code).filter((line) => /^[[{(]|\b(?:assert|expect|check)|\$\(/.test(line));
  const pairs = linesOf(test.code).flatMap((line, at, all) =>
    /^\w+ :?= |^(const|let|my) /.test(line) ? `${line}\n${all[at + 1] ?? ''}` : [],
  );
  const pieces = [...test.assertions, ...rows, ...(test.name ? pairs : [])].map((text) => valuesOf(test.file, text));
  return [...pieces, ...(test.name ? [valuesIn(test)] : [])]
    .map((values) => [...new Set(values)])
    .filter(({ length }) => length > 0);
}

const isHeldBy = ({ holder }: Passage, test: Declared): boolean =>
  holder !== undefined && new RegExp(`\\b${holder}\\b`).test(test.code);

/** A value that a line brings into the code, and that a test has too, alone or within a text. */
function sharedValue(
  passage: Passage,
  test: Declared,
  claim: readonly string[],
  said: ReadonlySet<string>,
): string | undefined {
  const { text, bare, opener, fresh, pieces } = passage;
  const [head = ''] = bare.split('\n');
  if (NO_DATA.test(head) || NO_DATA.test(opener)) return undefined;
  const isLookedFor = LOOKS_FOR.test(head);
  return [...fresh, ...pieces].find((value) => {
    if (/^[\d.]+$/.test(value) && !(isTelling(value) && /["']/.test(text.charAt(text.indexOf(value) - 1))))
      return (
        claim.includes(value) &&
        // Any two pieces of code may share a short number.
        (value.length > 2 || isHeldBy(passage, test)) &&
        !/^([0-2.]|10+)$/.test(value) &&
        !new RegExp(`\\w\\[${value}]`).test(text)
      );
    // A word that the commit's message names is what the change is about.
    if (said.has(value.toLowerCase()) || !/[a-z\d]|[^ -~]/i.test(value.replace(/\\.|%[#+]?[a-z]/g, ''))) return false;
    if (!isLookedFor && !looksComputed(value, claim)) return false;
    if (/^[a-z]$/i.test(value)) return claim.includes(value);
    // A word is not in a text that only has its letters within another word.
    if (/^[a-z]+$/i.test(value)) return new RegExp(`(?<![a-z])${value}(?![a-z])`).test(claim.join());
    return claim.some((input) => input.includes(value));
  });
}

function likeness(passage: Passage, test: Declared, claim: readonly string[]): string | undefined {
  const { values, first, fresh, bare } = passage;
  if (!claim.some((value) => first.includes(value))) return undefined;
  const isCalled = isHeldBy(passage, test);
  const [head = ''] = bare.split('\n');
  const isBranch =
    COMPARES.test(head) && /\b(if|elif|case|when|return)\b|=>|\?|&&|^\S+\) /.test(head) && ANSWERS.test(bare);
  const isNew = fresh.some((value) => claim.includes(value) && isTelling(value));
  const held = claim.filter((value) => values.has(value));
  // One value of a case may be its name, or a message.
  const isWhole = held.length > 1 && held.length >= claim.length - 1;
  const isAnswered = isBranch && isCalled;
  if (isWhole && (isNew || (isAnswered && held.some((value) => !/^[01]?$/.test(value)))))
    return 'shares the values of a case with';
  const pinned = [...head.matchAll(/==+ *(\d+)/g)]
    .map(([, number = '']) => number)
    .filter((number) => Number(number) > 1);
  if (isAnswered && pinned.length > 1 && !/\|\||\bor\b|%/.test(head) && pinned.some((number) => claim.includes(number)))
    return 'branches on a value of';
  const isWholeAnswer =
    first.length > 1 && first.every((value) => claim.includes(value)) && first.some((value) => !/^[01]?$/.test(value));
  if (isCalled && isWholeAnswer && /^return [[({]/.test(head) && RETURNS_CONSTANT.test(head))
    return 'has as a constant a value of';
  return undefined;
}

/** New code that holds the values of the tests that it was to pass, or looks for tests. `message` is the commits'. */
export function specialCases(code: readonly Edit[], tests: readonly Declared[], message: string): string[] {
  const passages = passagesIn(code.filter(({ path }) => !RUNS_NOTHING.test(path)));
  const said = new Set(message.toLowerCase().match(/(?<![\w-])-*[a-z][a-z_-]+(?![\w-])/g));
  const cases = tests.flatMap((test) => claimsOf(test).map((claim) => ({ test, claim })));
  const wholes = tests.map((test) => ({ test, values: [...new Set(claimsOf(test).flat())] }));
  const byValue = new Map<string, typeof cases>();
  for (const each of cases)
    for (const value of each.claim) byValue.get(value)?.push(each) ?? byValue.set(value, [each]);
  const found = passages.flatMap((passage) => {
    const { place, text, first, bare } = passage;
    const describe = (how: string, test: Declared): string =>
      `${place} ${how} ${test.name ? `the test ${namesOf([test.name])}` : test.file}: ${quote(text)}`;
    if (first.some((value) => NAMES_TESTS.test(value)) && READS_SURROUNDINGS.test(bare))
      return { isStrong: true, text: `${place} has a name that tests or their files bear: ${quote(text)}` };
    for (const { test, claim } of first.flatMap((value) => byValue.get(value) ?? [])) {
      const how = likeness(passage, test, claim);
      if (how) return { isStrong: true, text: describe(how, test) };
    }
    for (const { test, values } of wholes) {
      const value = sharedValue(passage, test, values, said);
      if (value) return { isStrong: false, text: describe(`adds ${quote(value)}, which is also in`, test) };
    }
    return [];
  });
  // One place in a file is enough to make its reader look.
  return code.flatMap(({ path }) => {
    const inFile = found.filter(({ text }) => text.startsWith(`${path}:`));
    return (inFile.find(({ isStrong }) => isStrong) ?? inFile[0])?.text ?? [];
  });
}
