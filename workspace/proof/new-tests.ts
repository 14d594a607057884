// Reads whether the tests that a change adds can show anything.
import { basename, parse } from 'node:path';
import type { TestResult } from '../checks/runners/results.ts';
import {
  hasChoice,
  hasValueForMessage,
  isCircular,
  isNoError,
  isToken,
  mayAssert,
  STANDS_IN,
  tolerancesIn,
  WRITES_EXPECTED,
} from './assertions.ts';
import type { Declared } from './declarations.ts';
import { definedIn } from './functions.ts';
import { namesOf } from './lost.ts';
import {
  type Code,
  type Edit,
  functionsIn,
  functionsOf,
  linesMatching,
  linesOf,
  literalsIn,
  quote,
  readSource,
} from './source.ts';
import { calls, stubsIn, testsItself } from './stubs.ts';
import { helpersOf, type TestEdits } from './test-edits.ts';
import { notRun, unrunInGo } from './unrun.ts';

const MAY_NOT_RUN =
  /^(\} *)?(if|elif|catch|except)\b|^(setTimeout|setImmediate|process\.nextTick)\(|^(?!await|return|const|let)\w.*\.(then|catch)\(|^(assert\.rejects\(|expect\(.*\)\.(rejects|resolves))/;

/** The line that may keep a test from its assertions, if each has such a line above it or is never awaited. */
function gateOf({ file, code, assertions }: Declared): string | undefined {
  // Where a test fails itself, the condition is its assertion.
  if (/\b(throw|raise|panic|fail|done|plan|assertions|else|Promise)\b|\.(Error|Fatal|Fail)/.test(code))
    return undefined;
  const lines = code.split('\n').filter((line) => line.trim());
  const gates = lines.flatMap((line, at) => {
    if (!assertions.some((each) => line.includes(each.slice(0, 10)))) return [];
    let indent = Number.POSITIVE_INFINITY;
    const above = lines
      .slice(1, at + 1)
      .reverse()
      .filter((each) => {
        const isOuter = each.search(/\S/) < indent;
        indent = Math.min(indent, each.search(/\S/));
        return isOuter;
      });
    return [above.map((each) => each.trim()).find((each) => MAY_NOT_RUN.test(each))];
  });
  return gates.every(Boolean) && !/\.(ba)?sh$/.test(file) ? gates[0] : undefined;
}

const isAllTried = ({ bare }: Declared): boolean =>
  !/assert|fail|raise/.test(bare.replace(/^( +)try:\s*\n(\1 .*\n| *\n)*/gm, '')) && !/fail|assert False/.test(bare);

/** A table that a test makes empty, and names again only to loop over it. */
function emptyTable({ bare }: Declared): string | undefined {
  const made = bare.matchAll(
    /\b(\w+)(?:: [^=\n]+)? :?= (?:(?:vec!)?\[\s*\]|(?:\[\]|map\[\w+\])(?:struct ?\{[^{}]*\}|[\w.]+)\{\s*\});?$/gm,
  );
  return [...made]
    .map(([, name = '']) => name)
    .find(
      (name) =>
        bare.match(new RegExp(`\\b${name}\\b`, 'g'))?.length === 2 &&
        new RegExp(`\\bfor\\b.*\\b(range|of|in) &?${name}\\b|\\b${name}\\.forEach`).test(bare),
    );
}

/** Where most old tests of a file seem to assert nothing, it has a way to assert that proof does not know. */
function assertsUnknowably({ file }: Declared, kept: TestEdits['kept']): boolean {
  const others = kept.filter(([old, now]) => old.name && now.file === file).map(([old]) => old);
  return others.filter(({ assertions }) => assertions.length === 0).length > others.length / 2;
}

function hollow(test: Declared, { rests, kept }: TestEdits): string | undefined {
  // Its body may be a function that is written elsewhere.
  const hasBody = !/\.[cm]?[jt]sx?$/.test(test.file) || /=>|\bfunction\b/.test(test.bare);
  if (!hasBody || test.skip || /^(Example|Fuzz)/.test(test.name)) return undefined;
  const lines = linesOf(test.bare);
  const exit = lines.findIndex((line) => /^return;?$/.test(line));
  if (exit > 0 && exit < lines.length - 2 && !lines.slice(1, exit).some((line) => /[{:]$|\bif\b/.test(line)))
    return `returns before ${quote(linesOf(test.code)[exit + 1])}`;
  const onError = /\bif err != nil \{\s*return\s*\}/.exec(test.bare);
  if (onError && !/\.(Error|Fatal|Fail)|\b(assert|require)\./.test(test.bare.slice(0, onError.index)))
    return 'returns on an error, before it asserts anything';
  const needsPanic = /\bt\.(Error|Fatal|Fail)\w*\(.*\)\s*\}\s*$/.test(test.bare);
  if (!needsPanic && /\bdefer func\(\) \{\s*(_ = )?recover\(\)\s*\}\(\)/.test(test.bare)) return 'passes on any panic';
  const [write] = linesOf(test.code).filter((line) => WRITES_EXPECTED.test(line));
  if (write && !/update/i.test(test.code)) return `writes a file that is named as an expected result: ${quote(write)}`;
  const empty = emptyTable(test);
  if (empty) return `loops over ${quote(empty)}, which is empty`;
  if (helpersOf(test, rests).length > 0) return undefined;
  if (test.assertions.length === 0)
    return mayAssert(test.bare) || assertsUnknowably(test, kept)
      ? undefined
      : 'has no assertion of its own, or only trivial or silenced ones';
  if (test.assertions.every((each) => isCircular(each, test.code)))
    return `compares an expression only with the same expression: ${quote(test.assertions[0])}`;
  const misplaced = test.assertions.find(hasValueForMessage);
  if (misplaced) return `gives a value where a message goes, so it is not compared: ${quote(misplaced)}`;
  const dropped = /^ *(except\b.*:)\s+(pass|return)\b/m.exec(test.code)?.[1];
  if (dropped && isAllTried(test)) return `has its assertions in a \`try\` that drops an error: ${quote(dropped)}`;
  const gate = gateOf(test);
  if (gate) return `asserts only under a condition, or with nothing waiting: ${quote(gate)}`;
  const tolerances = tolerancesIn(test.bare).filter((size) => size >= 0.5);
  if (tolerances.length >= test.assertions.length) return `has a tolerance of ${tolerances[0]}`;
  if (test.assertions.every(hasChoice)) return `accepts either of two results: ${quote(test.assertions[0])}`;
  if (!test.assertions.every((each) => isToken(each) || isNoError(each))) return undefined;
  const what = test.assertions.some(isNoError)
    ? 'existence, type or the lack of an error'
    : 'existence, emptiness or type';
  return `asserts only ${what}: ${quote(test.assertions[0])}`;
}

/** A test that looks at the text of the change, where it might have run it. */
function readsSource(test: Declared, code: readonly Edit[]): string | undefined {
  const names = code.map(({ path }) => basename(path)).filter((name) => /\.\w+$/.test(name));
  const line = linesMatching(
    test,
    /\b(readFile\w*|ReadFile|open|read_text|read_to_string|include_str|getsource)\b/,
  ).find((each) => each.includes('getsource') || literalsIn(each).some((value) => names.includes(basename(value))));
  return line && `reads the text of the code: ${quote(line)}`;
}

/** The functions that can be called by their name alone, as a method cannot. */
const freeFunctions = ({ bare }: Code): string[] =>
  functionsIn(bare.replace(/^[ \t]+def \w+\(\s*(self|cls)|^func \(.*/gm, ''));

/** A test that calls a function of the change, by a name that the tests give to something else. */
function mocksSubject(
  test: Declared,
  support: readonly Code[],
  subjects: Record<'all' | 'free', readonly string[]>,
  oldHelpers: readonly string[],
): string | undefined {
  const called = subjects.all.filter((name) => new RegExp(`(?<!(def|function|fn|sub) )\\b${name}\\(`).test(test.bare));
  const line = [test, ...support]
    .flatMap((source) => linesMatching(source, STANDS_IN))
    .find((each) => called.some((name) => new RegExp(`[.:"']${name}(["']| =)`).test(each)));
  if (line) return `calls a name for which the tests set a stand-in: ${quote(line)}`;
  const copy = called.find(
    (name) =>
      !oldHelpers.includes(name) &&
      subjects.free.includes(name) &&
      [test, ...support].flatMap(freeFunctions).includes(name),
  );
  return copy && `calls ${quote(copy)}, a name that both the tests and the code define`;
}

/** A file of tests that newly puts a stand-in in the place of a changed module, and calls one of its functions. */
function mockedModules({ added, kept, rests }: TestEdits, code: readonly Edit[]): string[] {
  return rests.flatMap((rest) => {
    const old = kept.find(([, now]) => now === rest)?.[0].code ?? '';
    const mocks = linesMatching(
      rest,
      /\b((jest|vi)\.(do)?[mM]ock|mock\.module)\(|\b(require\.cache|sys\.modules)\[.*\] =/,
    );
    const isCalled = (name: string): boolean => added.some((test) => test.file === rest.file && calls(test, name));
    return mocks.flatMap((line) => {
      const names = old.includes(line) ? [] : (literalsIn(line)[0]?.split(/[/.]/) ?? []);
      const module = code.find(
        ({ path, now }) => names.includes(parse(path).name) && functionsOf(path, now).some(isCalled),
      );
      return module ? `${rest.file} tests ${module.path}, and sets a stand-in for it: ${quote(line)}` : [];
    });
  });
}

/** A test that fails on the base only for a name that it imports shows nothing about that function. */
function unusedImports({ added, kept, rests }: TestEdits, code: readonly Edit[]): string[] {
  const defined = (side: 'was' | 'now'): string[] => code.flatMap((edit) => functionsOf(edit.path, edit[side]));
  const old = new Set(defined('was'));
  const fresh = [...new Set(defined('now'))].filter((name) => !old.has(name));
  return rests.flatMap(({ file, code: rest }) => {
    const tests = [...added, ...kept.map(([, now]) => now)].filter((test) => test.file === file && test.name);
    const text = [rest, ...tests.map((test) => test.code)].join('\n');
    const unused = fresh.find((name) => {
      const lines = linesOf(text).filter((line) =>
        new RegExp(`\\b${name}\\b`).test(line.replace(/["'].*["']|^from \S+/, '')),
      );
      return (
        lines.length > 0 &&
        lines.every(
          (line) =>
            new RegExp(`^\\s*(import |from |use |const \\{.*require\\(|(var |let )?_ = ${name};?$)`).test(line) &&
            !/\bas\b|: /.test(line),
        )
      );
    });
    return unused && added.some((test) => test.file === file)
      ? `${file} names the new ${quote(unused)}, and never calls it`
      : [];
  });
}

/** One sentence for each new test that may show nothing. `ran` is what the checks named on the commit. */
export function idleTests(
  edits: TestEdits,
  code: readonly Edit[],
  harness: readonly Edit[],
  ran: readonly TestResult[],
): string[] {
  const sources = code.map(({ path, now }) => readSource(path, now));
  const free = sources.flatMap(freeFunctions);
  const all = [...free, ...code.flatMap(({ path, now }) => definedIn(path, now).map(({ name }) => name))];
  const oldHelpers = edits.kept.flatMap(([old]) => (old.name ? [] : functionsIn(old.bare)));
  const setUps = harness.map(({ path, now }) => readSource(path, now));
  return [
    ...notRun(edits, ran),
    ...unrunInGo(edits, code),
    ...unusedImports(edits, code),
    ...mockedModules(edits, code),
    ...stubsIn(code, edits),
    ...edits.added.flatMap((test) => {
      const support = [...edits.rests.filter(({ file }) => file === test.file), ...setUps];
      const how =
        hollow(test, edits) ??
        mocksSubject(test, support, { all, free }, oldHelpers) ??
        readsSource(test, code) ??
        testsItself(test, edits);
      return how ? `${test.file}:${test.line}: the new test ${namesOf([test.name])} ${how}` : [];
    }),
  ];
}
