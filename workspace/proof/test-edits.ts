// Reads what a change does to its tests: which are new, renamed or gone.
import { type Declared, declaredIn } from './declarations.ts';
import { type Edit, linesOf, literalsIn, readSource, unformatted, without } from './source.ts';

const SOURCE_FILE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|exs|java|kt|scala|cs|php|swift|dart|c|cc|cpp|sh|bash|bats|t|pl)$|(^|\/)[\w-]+$/;
const DATA_FILE = /(^|\/)(fixtures?|testdata|data|__fixtures__)\//;

export interface TestEdits {
  /** Each old test that is still there, under any name and in any file. */
  kept: [Declared, Declared][];
  /** Old tests whose inputs and expectations went into others. */
  merged: Declared[];
  gone: Declared[];
  added: Declared[];
  /** The tests that are new or changed. */
  edited: Declared[];
  /** Each test and rest on the commit, with only the assertions that are new to it. */
  arrived: Declared[];
  /** The rest of each file, on the commit. */
  rests: Declared[];
  /** The code of tests that the change adds. */
  addedCode: string;
}

export const isTestSource = ({ path }: Edit): boolean => SOURCE_FILE.test(path) && !DATA_FILE.test(path);

export function overlap(some: readonly string[], others: readonly string[]): number {
  const [wanted, there] = [new Set(some), new Set(others)];
  return wanted.size === 0 ? 1 : [...wanted].filter((each) => there.has(each)).length / wanted.size;
}

const wordsOf = (text: string): string[] => text.match(/[A-Za-z]\w*/g) ?? [];
const spelling = (name: string): string => name.toLowerCase().replace(/^test|[\W_]/g, '');

const likenessOf = (old: Declared, now: Declared): number =>
  overlap(literalsIn(old.code), literalsIn(now.code)) + overlap(wordsOf(old.bare), wordsOf(now.bare));

/** From the surest sign that two tests are one, to the least sure. */
const SAME_TEST: ((old: Declared, now: Declared) => boolean)[] = [
  (old, now) => old.name === now.name && old.file === now.file && old.code === now.code,
  (old, now) => old.name === now.name && unformatted(old.code) === unformatted(now.code),
  (old, now) =>
    old.name === now.name && old.file === now.file && overlap(literalsIn(old.code), literalsIn(now.code)) > 0.6,
  (old, now) => old.name === now.name && old.file === now.file,
  (old, now) => old.name !== '' && spelling(old.name) === spelling(now.name),
  (old, now) => unformatted(old.code) === unformatted(now.code),
  (old, now) =>
    (old.name === '') === (now.name === '') &&
    overlap(wordsOf(old.bare), wordsOf(now.bare)) > 0.7 &&
    overlap(literalsIn(old.code), literalsIn(now.code)) > 0.7,
];

/** Whether the values that some old code used all appear in what the change adds. */
export function livesOn(code: string, addedCode: string): boolean {
  // A format string is a failure's message, and no input.
  const values = literalsIn(code).filter((value) => !/%[#+]?[a-z]/.test(value));
  return values.length > 0 && overlap(values, literalsIn(addedCode)) === 1;
}

/** A test without its name, or the number of assertions that it plans. */
export const bodyOf = ({ name, code }: Declared): string =>
  code.replace(name, '').replace(/\.(plan|assertions)\(\d+\)/, '');

/** Whether each line of a test is in one of the others. */
export function repeats(test: Declared, ...others: Declared[]): boolean {
  const lines = (each: Declared): string[] => linesOf(bodyOf(each)).map(unformatted);
  return overlap(lines(test), others.flatMap(lines)) === 1;
}

export function readTestEdits(edits: readonly Edit[]): TestEdits {
  const sources = edits.filter(isTestSource);
  const declared = (side: 'was' | 'now'): Declared[] =>
    sources.flatMap((edit) => (edit[side].trim() ? declaredIn(edit.path, edit[side]) : []));
  const lines = (side: 'was' | 'now'): string[] =>
    edits.flatMap((edit) => linesOf(readSource(edit.path, edit[side]).code));
  const addedLines = without(lines('now'), lines('was'));
  const [left, all] = [new Set(declared('was')), declared('now')];
  const free = new Set(all);
  const kept: TestEdits['kept'] = [];
  for (const isSame of SAME_TEST) {
    const pairs = [...left].flatMap((old) =>
      [...free].filter((now) => isSame(old, now)).map((now) => ({ old, now, likeness: likenessOf(old, now) })),
    );
    for (const { old, now } of pairs.sort((a, b) => b.likeness - a.likeness)) {
      if (!left.has(old) || !free.has(now)) continue;
      kept.push([old, now]);
      left.delete(old);
      free.delete(now);
    }
  }
  const arrived = [...kept, ...[...free].map((now) => [undefined, now] as const)].map(([old, now]) => ({
    ...now,
    assertions: without(now.assertions, old?.assertions ?? [], unformatted),
  }));
  const added = [...free].filter(({ name }) => name);
  // A test that is split keeps its lines, in tests with new names.
  const addedCode = [...addedLines, ...added.filter(({ skip }) => !skip).map(({ code }) => code)].join('\n');
  const missing = [...left].filter((old) => old.name || old.assertions.length > 0);
  const isMerged = (old: Declared): boolean =>
    livesOn(old.code, addedCode) ||
    (old.name !== '' && all.some((now) => now.file === old.file && !now.skip && repeats(old, now))) ||
    (old.assertions.length > 0 &&
      old.assertions.every((each) => unformatted(addedCode).includes(unformatted(each))) &&
      literalsIn(old.code).length === 0);
  const merged = missing.filter(isMerged);
  const gone = missing.filter((old) => !merged.includes(old));
  const edited = [...added, ...kept.filter(([old, now]) => now.name && old.code !== now.code).map(([, now]) => now)];
  return { kept, merged, gone, added, edited, arrived, addedCode, rests: all.filter(({ name }) => !name) };
}

/** The functions that a test calls which may assert on its behalf. */
export function helpersOf(test: Declared, rests: readonly Declared[]): string[] {
  const own = rests.find(({ file }) => file === test.file);
  const support = [
    ...(own?.code.matchAll(
      /^.*\b(import|require|use)\b.*(help|util|support|common|shared|conftest|tests?\b[./]|["']\.\/).*$/gm,
    ) ?? []),
  ].join();
  const isHelper = (name: string): boolean =>
    /^_?(check|verify|ensure|compare|run_?[tT]est|must|should|test(?!ing$))/i.test(name) ||
    new RegExp(`\\b${name}\\b`).test(support) ||
    // A fixture may be a function that asserts.
    (new RegExp(`def *\\([^)]*\\b${name}\\b`).test(test.bare) && test.bare.includes(`${name}(`) && name !== 'self') ||
    rests.some(
      (rest) =>
        rest.assertions.length > 0 &&
        new RegExp(`(function|def|func|fn|const|let|var|macro_rules!) ${name}\\b(?! *= *(require|await import))`).test(
          rest.bare,
        ),
    );
  const body = test.bare.slice(test.bare.indexOf('(') + 1);
  return [
    ...[...body.matchAll(/(\w+)!?(?=[(.])/g)].map(([, name = '']) => name).filter(isHelper),
    ...(body.match(
      /\bself\.(?!assert|skip)\w+(?=\()|[\w.]+(?=\((t|done)[,)])(?<!function|async)|\.(unwrap|expect)\(|\?;|, done\)/g,
    ) ?? []),
  ];
}
