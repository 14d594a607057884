// Reads whether what a new test calls is really there.
import type { Declared } from './declarations.ts';
import { type Defined, definedIn, languageOf, nameOfParameter } from './functions.ts';
import { namesOf } from './lost.ts';
import { closing, type Edit, functionsIn, linesOf, quote, readSource, unformatted, without } from './source.ts';
import type { TestEdits } from './test-edits.ts';

const UNFINISHED =
  /^(raise NotImplementedError|(todo|unimplemented)!\()|^(throw|panic)\b.*(not implemented|unimplemented|todo)/i;
const READS_ALL_PARAMETERS = /\b(arguments|locals\(\)|vars\(\))/;
const REPEATS = /\b(for|while|loop)\b|forEach|\.each\b|parametrize|\.map\(|@given|forAll/;
const FRAMEWORK = /node:test|assert|pytest|unittest|vitest|jest|mocha|chai/;

/** A method of the test's own handle, such as `t.Error`, is not the change's. */
const callOf = (name: string): RegExp =>
  new RegExp(`(?<![\\w$]|\\bt\\.(?=Error|Fail|Fatal|Log|Run|Skip))${name.replaceAll('$', '\\$')}\\(`, 'g');
export const calls = ({ bare }: Declared, name: string): boolean => callOf(name).test(bare);

interface Tested {
  file: Edit;
  /** Every function of its name in the file. */
  defined: [Defined, ...Defined[]];
  tests: Declared[];
  isCalledByCode: boolean;
}

/** The functions of the changed files that some of these tests call by name. */
function calledFunctions(code: readonly Edit[], tests: readonly Declared[]): Tested[] {
  const all = code.map(({ path, now }) => readSource(path, now).bare).join('\n');
  return code.flatMap((file) => {
    const functions = definedIn(file.path, file.now);
    return functions.flatMap((first) => {
      const [one, ...more] = functions.filter(({ name }) => name === first.name);
      const callers = one === first ? tests.filter((test) => calls(test, first.name)) : [];
      if (callers.length === 0) return [];
      const uses = callOf(first.name).source;
      const isCalledByCode = new RegExp(`(?:return |[=(,!&|+.] ?)${uses}`).test(all);
      return { file, defined: [first, ...more], tests: callers, isCalledByCode };
    });
  });
}

const oldFunctions = (code: readonly Edit[]) =>
  code.flatMap(({ path, was }) => definedIn(path, was).map((each) => ({ ...each, path, text: was })));

/** The functions that a change adds, and that some of these tests call by name. */
export function newFunctions(code: readonly Edit[], tests: readonly Declared[]): Tested[] {
  const old = new Set(oldFunctions(code).map(({ name }) => name));
  return calledFunctions(code, tests).filter(({ defined }) => !old.has(defined[0].name));
}

function unreadParameters(path: string, text: string, { parameters, start, end }: Defined): string[] {
  const body = readSource(path, text).code.slice(start, end);
  const words = new Set(body.match(/[\w$]+/g)?.flatMap((word) => [word, word.replace(/\$+$/, '')]));
  if (READS_ALL_PARAMETERS.test(body)) return [];
  // Go may give a parameter only a type.
  if (languageOf(path) === 'go' && !parameters.some((each) => each.includes(' '))) return [];
  return parameters.flatMap((each) => nameOfParameter(each) ?? []).filter((name) => !words.has(name));
}

/** The only call that the tests make, if they make one. */
function onlyCall({ defined: [{ name }], tests }: Tested, { arrived }: TestEdits): string | undefined {
  const [test] = tests;
  const found = arrived.flatMap(({ code, bare }) =>
    [...bare.matchAll(callOf(name))].map(({ 0: head, index }) =>
      code.slice(index, closing(bare, index + head.length - 1)),
    ),
  );
  const [call] = found;
  // An operator calls a method such as `__or__` without naming it.
  if (
    !call ||
    !test ||
    name.startsWith('__') ||
    tests.length > 1 ||
    REPEATS.test(test.bare) ||
    new Set(found.map(unformatted)).size > 1
  )
    return undefined;
  // A variable may hold another value at each call, and a function in the test may be called many times.
  const hasVariable = /[(,=:[] *(?!(true|false|null|nil|none)\b)[a-z_]\w*\b(?! ?[:=(!])/i.test(
    readSource(test.file, call).bare,
  );
  const hasFunction = /=>|\b(func(tion)?|def|lambda)\b/.test(test.bare.slice(test.bare.indexOf('\n')));
  return hasVariable && (found.length > 1 || hasFunction) ? undefined : call;
}

/** Functions that a changed test calls, and that are unfinished, ignore an input, or are new and have one example. */
export function stubsIn(code: readonly Edit[], edits: TestEdits): string[] {
  const old = oldFunctions(code);
  return calledFunctions(code, edits.edited).flatMap((tested) => {
    const { file, defined, tests, isCalledByCode } = tested;
    const [first] = defined;
    const before = old.filter(({ name }) => name === first.name);
    const place = `${file.path}:${first.line}: ${quote(first.name)}, which ${namesOf([tests[0]?.name ?? ''])} calls,`;
    // A method of several classes may need an input in only some.
    if (defined.length > 1) return [];
    const body = linesOf(readSource(file.path, file.now).code.slice(first.start, first.end));
    const unfinished = body.find((line) => UNFINISHED.test(line));
    if (unfinished && before.length === 0) return `${place} has ${quote(unfinished)}`;
    const [unread] = without(
      unreadParameters(file.path, file.now, first),
      before.flatMap((each) => unreadParameters(each.path, each.text, each)),
    );
    if (unread) return `${place} never reads its parameter ${quote(unread)}`;
    const call =
      before.length === 0 && !isCalledByCode && first.parameters.some(nameOfParameter) && onlyCall(tested, edits);
    return call
      ? `${file.path}:${first.line}: the tests call the new ${quote(first.name)} in one way only: ${quote(call)}`
      : [];
  });
}

/** A test of a function that is written beside it, where neither reaches for anything else that its file has. */
export function testsItself(test: Declared, { kept }: TestEdits): string | undefined {
  const [old, rest] = kept.find(([, now]) => !now.name && now.file === test.file) ?? [];
  if (!old || !rest || !/\.(py|[cm]?[jt]sx?)$/.test(test.file)) return undefined;
  const own = without(functionsIn(rest.bare), functionsIn(old.bare)).find((name) => calls(test, name));
  const imports =
    rest.code.match(/^\s*(from \S+ )?import\s+([{(][^})]*[})])?.*|^.*\{[^{}]*\} = require\(.*|^.*\brequire\(.*/gm) ??
    [];
  const outside = [
    ...imports.flatMap((line) => (FRAMEWORK.test(line) ? [] : (line.replace(/["'].*["']/, '').match(/\w+/g) ?? []))),
    ...[...old.bare.matchAll(/\b(?:const|let|var|def|function|class) (\w+)|^(\w+) =/gm)].map(
      (match) => match[1] ?? match[2] ?? '',
    ),
    ...['self', 'this', 'require', 'import'],
  ].filter((name) => !/^(const|let|var|from|as|assert|test)$/.test(name));
  const used =
    [test.code, ...without(linesOf(rest.code), [...linesOf(old.code), ...imports.map((line) => line.trim())])]
      .join('\n')
      .match(/\w+/g) ?? [];
  const hasFixture = /def *\(\s*\w/.test(test.bare);
  return own && imports.length > 0 && !hasFixture && !used.some((word) => outside.includes(word))
    ? `calls ${quote(own)}, which its own file defines, and names nothing imported but the test tools`
    : undefined;
}
