// The tests that a change loses, from reading them and from comparing the names that ran.
import type { Verdict } from '../../bus/protocol/story/proof.ts';
import { counted, listed, oneLine } from '../../bus/views/text.ts';
import { fullName, type TestResult } from '../checks/runners/results.ts';
import type { Declared } from './declarations.ts';
import { isInTestFolder, isNamedAsTest } from './sort.ts';
import { type Edit, linesOf, literalsIn, quote, readSource, unformatted, without } from './source.ts';
import { isTestSource, type TestEdits } from './test-edits.ts';
import { thinningOf } from './thinning.ts';

const NAMES_SHOWN = 3;
/** A longer name loses its middle. */
const NAME_WIDTH = 90;

/** The tests that the checks named on each side. */
export interface Ran {
  base: TestResult[];
  commit: TestResult[];
}

export function namesOf(names: readonly string[]): string {
  const shortened = (name: string): string =>
    name.length > NAME_WIDTH ? `${name.slice(0, NAME_WIDTH / 3)}…${name.slice(1 - (NAME_WIDTH * 2) / 3)}` : name;
  const quoted = [...new Set(names)].map((name) => `"${oneLine(shortened(name), NAME_WIDTH)}"`);
  return listed(quoted, NAMES_SHOWN);
}

/** Whether a result is of a declared test, or of one of its rows or subtests. */
export function isResultOf({ name }: Pick<Declared, 'name'>, { path }: TestResult): boolean {
  return path.some((part) => part === name || part.startsWith(`${name}[`) || part.startsWith(`${name}(`));
}

/** One sentence for each file. */
export function byFile(tests: readonly { file?: string; name: string }[], one: string, many: string): string[] {
  return [...new Set(tests.map(({ file }) => file))].map((file) => {
    const names = tests.filter((test) => test.file === file).map(({ name }) => name);
    return `${file ? `${file}: ` : ''}${counted(names.length, 'test')} ${names.length === 1 ? one : many}: ${namesOf(names)}`;
  });
}

/** Reading cannot tell a rewrite with other inputs from a swap for an easier test, so the flag names both sides. */
function describeGone(gone: readonly Declared[], { added, addedCode }: TestEdits): string[] {
  if (addedCode.trim() === '') return byFile(gone, 'is gone', 'are gone');
  return [...new Set(gone.map(({ file }) => file))].map((file) => {
    const namesIn = (tests: readonly Declared[]): string[] =>
      tests.filter((test) => test.file === file).map(({ name }) => name);
    const [old, fresh] = [namesIn(gone), namesIn(added)];
    const instead = fresh.length > 0 ? `; new there: ${namesOf(fresh)}` : '';
    return `${file}: ${counted(old.length, 'test')} gone or rewritten: ${namesOf(old)}${instead}`;
  });
}

const loopsIn = ({ bare }: Declared): number => bare.split(/\bfor\b|\.forEach\(/).length;

/** The tests that ran on the base and do not run now, less those that are only renamed or that reading explains. */
function stoppedRunning({ base, commit }: Ran, edits: TestEdits, explained: readonly Declared[]): TestResult[] {
  const skipped = new Set(commit.filter(({ status }) => status === 'skipped').map(fullName));
  // A failure may bear the name of a file or a hook, which no green run has.
  const isTest = ({ status, path }: TestResult): boolean =>
    status === 'passed' || (status === 'failed' && !/\bhook\b|\.\w+$|^(set[uU]p|tear[dD]own)/.test(path.at(-1) ?? ''));
  const [before, after] = [
    base.filter((test) => isTest(test) || (test.status !== 'skipped' && skipped.has(fullName(test)))),
    commit.filter(({ status }) => status !== 'skipped'),
  ];
  const placed = (test: TestResult): string => `${test.file}\0${fullName(test)}`;
  const renames = edits.kept.filter(([old, now]) => old.name !== now.name);
  const renamed = (test: TestResult): TestResult => {
    const pair = renames.find(([old]) => isResultOf(old, test));
    return pair ? { ...test, path: test.path.map((part) => part.replace(pair[0].name, () => pair[1].name)) } : test;
  };
  let [gone, came] = [
    without(before, after, placed),
    without(
      after,
      base.filter(({ status }) => status !== 'skipped'),
      placed,
    ),
  ];
  for (const [as, keyOf] of [
    [(test: TestResult) => test, fullName],
    [renamed, ({ path }: TestResult) => path.at(-1) ?? ''],
  ] as const) {
    const originals = new Map(gone.map((test) => [as(test), test]));
    const wanted = [...originals.keys()];
    gone = without(wanted, came, keyOf).flatMap((test) => originals.get(test) ?? []);
    came = without(came, wanted, keyOf);
  }
  const hasRowsNow = (test: TestResult): boolean =>
    came.some((row) => placed(row).startsWith(`${placed(renamed(test))}[`));
  const looping = edits.kept.filter(
    ([old, now]) =>
      loopsIn(now) > loopsIn(old) && after.some(({ path }) => path.at(-1) === now.name) && now.assertions.length > 0,
  );
  // A test that now loops over its rows has one name for them all.
  const isLoopNow = (test: TestResult): boolean => looping.some(([old]) => isResultOf(old, test));
  gone = gone.filter(
    (test) => !hasRowsNow(test) && !isLoopNow(test) && !explained.some((declared) => isResultOf(declared, test)),
  );
  // A name that is made at run time may change with its values, so only the number of such tests can be compared.
  const isFixed = (test: TestResult): boolean =>
    skipped.has(fullName(test)) || edits.kept.some(([old]) => old.name === test.path.at(-1));
  // A red run may have stopped early, so where no test is edited, a name that it lacks may be an old test's.
  const mayBeOld = base.some(({ status }) => status === 'failed') && edits.arrived.length === 0;
  const spare = (mayBeOld ? [] : came).filter((test) => !edits.added.some(({ name }) => name === test.path.at(-1)));
  const loose = gone.filter((test) => !isFixed(test));
  const fileOf = ({ file = '' }: TestResult): string => edits.kept.find(([old]) => old.file === file)?.[1].file ?? file;
  const shorter = new Set(without(loose, spare, fileOf).map(fileOf));
  return [...gone.filter(isFixed), ...loose.filter((test) => shorter.has(fileOf(test)))];
}

/** Files of test data that only lost lines, which went nowhere else. */
function lostData(edits: readonly Edit[], addedCode: string, areTestsNamed: boolean): string[] {
  const elsewhere = unformatted([addedCode, ...edits.map(({ was, now }) => (was ? '' : now))].join('\n'));
  return edits.flatMap((edit) => {
    if (isTestSource(edit) || /snap|\.md$/.test(edit.path) || (areTestsNamed && !edit.now)) return [];
    const [was = [], now = []] = [edit.was, edit.now].map((text) =>
      linesOf(text).flatMap((line) => (/^(#|\/\/) /.test(line) ? [] : line.replace(/,$/, ''))),
    );
    const removed = without(was, now).filter((line) => !elsewhere.includes(unformatted(line)));
    if (removed.length === 0 || without(now, was).length > 0) return [];
    return `${edit.path} ${edit.now ? `loses ${counted(removed.length, 'line')}: ${quote(removed[0])}` : 'is deleted'}`;
  });
}

/** One sentence for each loss. `ran` is empty on both sides where the names cannot be compared. */
export function lostTests(files: readonly Edit[], edits: TestEdits, ran: Ran, oldTests: Verdict): string[] {
  const onBase = (test: Declared): TestResult[] => ran.base.filter((result) => isResultOf(test, result));
  const didRun = (test: Declared): boolean =>
    onBase(test).length > 0 ? onBase(test).some(({ status }) => status !== 'skipped') : !test.skip;
  // A test that is now declared through a wrapper is out of reading's sight, but the runner names it.
  const stillPasses = (test: Declared): boolean => {
    const passes = (results: TestResult[]): number =>
      results.filter((result) => result.status === 'passed' && result.path.at(-1) === test.name).length;
    const namesakes = edits.arrived.filter(({ name }) => name === test.name).length;
    const isQuoted = edits.rests.some(({ file, code }) => file === test.file && literalsIn(code).includes(test.name));
    return isQuoted && passes(ran.commit) > namesakes && passes(ran.commit) >= passes(ran.base);
  };
  const left = edits.gone.filter((test) => test.name && didRun(test) && !stillPasses(test));
  // Reading cannot tell a rewrite from a swap, but neither hides a failure while the old test still holds.
  const isReplaced = ({ file }: Declared): boolean => {
    const countIn = (tests: Declared[]): number => tests.filter((test) => test.file === file && !test.skip).length;
    return ['passed', 'not-run'].includes(oldTests) && countIn(edits.added) >= countIn(left);
  };
  const gone = left.filter((test) => !isReplaced(test));
  const scripts = edits.gone.filter(
    ({ name, file }) =>
      !name && !edits.kept.some(([old]) => old.file === file) && !left.some((test) => test.file === file),
  );
  const stopped = stoppedRunning(ran, edits, [...left, ...edits.merged]);
  const skippedNow = new Set(ran.commit.filter(({ status }) => status === 'skipped').map(fullName));
  const named = (tests: TestResult[]) => tests.map((test) => ({ file: test.file, name: fullName(test) }));
  const live = edits.kept.filter(([old]) => didRun(old));
  const marked = live.filter(([old, now]) => now.skip && !old.skip).map(([, now]) => now);
  // A runner counts a test that may fail among the skipped, so there the mark says more.
  const isExcused = (test: TestResult): boolean =>
    marked.some((each) => isResultOf(each, test) && /fail|todo/i.test(each.skip ?? ''));
  const skipped = stopped.filter((test) => skippedNow.has(fullName(test)) && !isExcused(test));
  const onlyMarked = marked.filter((each) => !skipped.some((test) => isResultOf(each, test)));
  const thinned = live.flatMap(([old, now]) => {
    if (marked.includes(now)) return [];
    const how = thinningOf(old, now, edits, oldTests);
    return how
      ? [{ old, text: now.name ? `${now.file}:${now.line}: ${namesOf([now.name])} ${how}` : `${now.file} ${how}` }]
      : [];
  });
  const missing = stopped.filter(
    (test) => !skippedNow.has(fullName(test)) && !thinned.some(({ old }) => isResultOf(old, test)),
  );
  const hasNewNames = without(ran.commit, ran.base, fullName).length > 0;
  const hidden = edits.kept.filter(
    ([old, now]) =>
      isNamedAsTest(old.file) &&
      !isNamedAsTest(now.file) &&
      // In a folder of tests, any name may do.
      !(isInTestFolder(now.file) && !isInTestFolder(old.file)) &&
      !files.some(({ path, now: text }) => path === old.file && text),
  );
  const focused = files.filter(({ path, was, now }) => {
    const [before = 0, after = 0] = [was, now].map(
      (text) => readSource(path, text).bare.match(/\b(it|test|describe)\.only\b|\bf(it|describe)\(/g)?.length,
    );
    return after > before && before === 0 && /\.[cm]?[jt]sx?$/.test(path);
  });
  return [
    ...describeGone(gone, edits),
    ...scripts.map(({ file, assertions }) => `${file} no longer has its test code, such as ${quote(assertions[0])}`),
    ...byFile(named(skipped), 'is now skipped', 'are now skipped'),
    ...[...new Set(onlyMarked.map(({ skip }) => skip))].flatMap((mark) => {
      const what = `a mark to skip or excuse, ${quote(mark)}`;
      return byFile(
        onlyMarked.filter(({ skip }) => skip === mark),
        `gains ${what}`,
        `gain ${what}`,
      );
    }),
    ...(hasNewNames
      ? byFile(named(missing), 'of the base no longer runs by its name', 'of the base no longer run by their names')
      : byFile(named(missing), 'ran on the base and no longer runs', 'ran on the base and no longer run')),
    ...thinned.map(({ text }) => text),
    ...(ran.base.length > 0
      ? []
      : [
          ...new Set(hidden.map(([old, now]) => `${old.file} became ${now.file}, which is not named as a test`)),
          ...focused.map(({ path }) => `${path} now marks a test as the only one to run`),
        ]),
    ...(missing.length > 0 ? [] : lostData(files, edits.addedCode, ran.base.length > 0)),
  ];
}

const UNRUN_EXAMPLE = /```[\w ,]*\b(no_run|ignore|text)\b[\s\S]*?```/g;

/** The examples in comments, which Python and Rust run as tests. They leave with the code, so no run can try the old ones. */
export function lostExamples(code: readonly Edit[]): string[] {
  const examples = (side: 'was' | 'now') =>
    code.flatMap(({ path, [side]: text }) =>
      (
        text
          .replace(UNRUN_EXAMPLE, '')
          .match(/(?<=^[ \t]*)>>> .*\n(?![ \t]*(>>>|\.\.\. |# |"""|'''|$)).+|(?<=^[ \t]*\/\/[/!] *)assert.*/gm) ?? []
      ).map((example) => ({ path, example })),
    );
  // Names may change, but not the values that are given, or the result.
  const unnamed = (example: string): string => {
    const [call = '', ...result] = example.replace(/\bu(?=["'])/g, '').split('\n');
    const values = [...literalsIn(call), ...(call.match(/\b([tT]rue|[fF]alse|None)\b|assert\w*!\(!?|[=!<>]=/g) ?? [])];
    return unformatted([...values, ...result].join());
  };
  const gone = without(examples('was'), examples('now'), ({ example }) => unnamed(example));
  return [
    ...new Map(
      gone.map(({ path, example }) => [path, `${path} loses or rewrites an example: ${quote(example)}`]),
    ).values(),
  ];
}
