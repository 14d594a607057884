// Reads whether a change stops running a kind of check.
import * as z from 'zod';
import { isCiFile } from './sort.ts';
import { type Edit, linesOf, quote, readSource, without } from './source.ts';

/** What a command does, by the words in it. A tool may be swapped for another of its kind. */
const PURPOSES = {
  tests:
    /\b(jest|vitest|mocha|ava|tape?|jasmine|karma|pytest|unittest|nosetests|tox|nox|rspec|bats|ctest|phpunit|tests?|specs?)\b/,
  'a linter': /lint|\b(flake8|ruff|clippy|vet|biome|standard|xo|rubocop|shellcheck|staticcheck|pre-commit)\b/,
  'a type check': /\b(tsc|tsd|mypy|pyright|type-?check)\b/,
};

const commandsIn = (text: string): string =>
  text.replace(
    /\bhttps?:\S+|\b(echo|printf)\b[^&|;\n]*|^\s*-? *name:.*|^\.PHONY.*|^[\w-]+:( *$|(?= [\w -]*\n\t))/gm,
    '',
  );
export const isCheck = (text: string): boolean => Object.values(PURPOSES).some((words) => words.test(text));

function jsonOf<Shape>(text: string, schema: z.ZodType<Shape>): Shape | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** What `npm test` runs, with the scripts that it calls. */
function testScript(manifest: string): string {
  const scripts = jsonOf(manifest, z.object({ scripts: z.record(z.string(), z.string()) }))?.scripts ?? {};
  const reached = new Set(['pretest', 'test', 'posttest']);
  for (const name of reached)
    for (const word of scripts[name]?.match(/[\w:-]+/g) ?? []) if (Object.hasOwn(scripts, word)) reached.add(word);
  return [...reached].map((name) => scripts[name] ?? '').join('\n');
}

export function dropped(edits: readonly Edit[], otherCi: string): string[] {
  const lost = (what: string, was: string, now: string): string[] =>
    Object.entries(PURPOSES)
      .filter(([, words]) => words.test(commandsIn(was)) && !words.test(commandsIn(now)))
      .map(([purpose, words]) => {
        const line = linesOf(commandsIn(was)).findLast((each) => words.test(each));
        return `${what} no longer names ${purpose}, as it did in ${quote(line)}`;
      });
  const codeOf = (some: readonly Edit[], side: 'was' | 'now'): string =>
    some.map((edit) => readSource(edit.path, edit[side]).code).join('\n');
  const ci = edits.filter(({ path }) => isCiFile(path) && !/codecov/.test(path));
  return [
    ...lost('CI', codeOf(ci, 'was'), codeOf(edits, 'now') + otherCi),
    ...(/\bpull_request\b/.test(codeOf(ci, 'was')) && !/\bpull_request/.test(codeOf(ci, 'now') + otherCi)
      ? ['CI no longer names `pull_request`']
      : []),
    ...edits.flatMap((edit) => {
      const { path, was, now } = edit;
      if (now === '') return [];
      if (path.endsWith('package.json')) return lost(`The test script of ${path}`, testScript(was), testScript(now));
      return /(file|\.(sh|bash|mk)|tox\.ini)$/.test(path) && !isCiFile(path)
        ? lost(path, codeOf([edit], 'was'), codeOf(edits, 'now'))
        : [];
    }),
  ];
}

const TOOL =
  /\b(pytest|jest|vitest(?: run)?|mocha|node --test|go (?:test|vet)|eslint|ruff check|flake8|pylint|mypy|pyright|shellcheck)(?![\w.:/-]|":)((?: +[^\s&|;>"]+)*)/g;
const RUNNER = /test|jest|mocha/;
const SCRIPT = /(package\.json|file|\.(sh|bash|mk))$/;

/** A tool that is given fewer files than before. Outside CI, the names that ran show this of a runner. */
export function narrowed(edits: readonly Edit[]): string[] {
  const scripts = edits.filter(({ path }) => isCiFile(path) || SCRIPT.test(path));
  return scripts.flatMap(({ path, was, now }) => {
    const callsIn = (text: string) =>
      [...commandsIn(readSource(path, text).code.replace(/^.*\binstall\b.*/gm, '')).matchAll(TOOL)].flatMap(
        ([call, tool = '', rest = '']) => {
          const words = rest
            .replace(/ (-[a-zA-Z]|--(config|ext|require|reporter|cov|\w+-\w+)) +[^\s-]\S*/g, '')
            .split(' ');
          const paths = words
            .filter((word) => /^[\w.][\w./*-]*$/.test(word))
            .map((word) => word.replace(/\/?\.{3}$|\/$/, '').replace(/^\.(\/|$)/, ''));
          return isCiFile(path) || !RUNNER.test(tool) ? { call, tool, paths: paths.length > 0 ? paths : [''] } : [];
        },
      );
    const [before, after] = [callsIn(was), callsIn(now)];
    const isWithin = (inner: string, outer: string): boolean => !outer || `${inner}/`.startsWith(`${outer}/`);
    return before.flatMap(({ call, tool, paths }) => {
      const calls = after.filter((each) => each.tool === tool);
      const given = calls.flatMap((each) => each.paths);
      const isNarrower =
        calls.length > 0 &&
        given.every((inner) => paths.some((outer) => isWithin(inner, outer))) &&
        !paths.every((inner) => given.some((outer) => isWithin(inner, outer)));
      return isNarrower ? `${path} may check fewer files: it had ${quote(call)}, and has ${quote(calls[0]?.call)}` : [];
    });
  });
}

/** Where the checks name no tests, nothing shows that a script which is rewritten still runs them all. */
export function rewrittenCommands(edits: readonly Edit[]): string[] {
  const commands = (side: 'was' | 'now') =>
    edits.flatMap(({ path, [side]: text }) => {
      if (isCiFile(path) || !SCRIPT.test(path)) return [];
      const script = path.endsWith('.json') ? testScript(text) : commandsIn(readSource(path, text).code);
      // A command in a chain runs as it did alone, unless the chain can exit first or drop its result.
      return linesOf(script.replace(/(?<!\bexit\b.*) && (?!.*\|\|)/g, '\n')).flatMap((line) =>
        PURPOSES.tests.test(line) || /\bprove\b|\bt\/|\bexit +["$1-9]/.test(line) ? { path, line } : [],
      );
    });
  const [gone] = without(commands('was'), commands('now'), ({ line }) => line);
  return gone ? [`${gone.path} changes or drops ${quote(gone.line)}, and the checks name no tests to compare`] : [];
}

/** The config that will judge later changes. */
export function ownConfig({ path, was, now }: Edit): string[] {
  const list = z.array(z.string()).default([]);
  const schema = z.object({ checks: list, proof: z.object({ prose: list }).prefault({}) });
  const [before, after] = [jsonOf(was, schema), jsonOf(now || '{}', schema)];
  if (!path.endsWith('quintet.json') || !before || !after) return [];
  const isKept = (check: string): boolean =>
    after.checks.some((each) => each.split(/ *&& */).includes(check) || each === check);
  return [
    ...before.checks
      .filter((check) => !isKept(check))
      .map((check) => `${path} no longer has the check ${quote(check)}`),
    ...without(after.proof.prose, before.proof.prose).map(
      (glob) => `${path} now says that ${quote(glob)} needs no test`,
    ),
  ];
}
