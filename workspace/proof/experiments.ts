import type { Proof, Verdict } from '../../bus/protocol/story/proof.ts';
import { listed } from '../../bus/views/text.ts';
import type { ObservedCheck } from '../checks/checks.ts';
import type { TestResult } from '../checks/runners/results.ts';
import { type Change, type ChangedFile, editsOf } from './change.ts';
import type { Declared } from './declarations.ts';
import { detachedTests, didPass, lazyFunctions } from './emptied.ts';
import { isResultOf } from './lost.ts';
import { split, squeezed } from './mixed.ts';
import { select, tryHunks, tryOldTests, tryWithoutCode } from './runs.ts';
import { holdsDependencies, isCiFile } from './sort.ts';
import { type Edit, linesOf, meaningOf, without } from './source.ts';
import { isTestSource, type TestEdits } from './test-edits.ts';
import { type Hunk, hunksOf, oldCodeTree, oldTestsTree } from './trees.ts';
import { isBad, onlyLints, type Trial, type TrialContext, tryTree } from './trial.ts';

const DOCTEST = /^(>>> |\/\/[/!] *(```|assert))/;
const DATA = /\.(txt|jsonl?|ya?ml|toml|ini|xml|[ct]sv|dat|in|out|expected)$/;

interface Context extends TrialContext {
  /** Runs the checks on the base, once. Empty if the base cannot be set up. */
  onBase(): Promise<ObservedCheck[]>;
  progress(text: string): void;
}

/** What the runs showed, and the texts of the `old-tests-fail` and `untested` flags that they raise. */
type Results = Omit<Proof, 'flags'> & { broken: string[]; eased: string[]; unproven: string[] };

export const NOT_TRIED: Results = {
  untested: [],
  hunks: { tested: 0, inconclusive: 0, untried: 0 },
  oldTests: 'not-run',
  newTests: 'not-run',
  broken: [],
  eased: [],
  unproven: [],
};

export const testsOf = (checks: readonly ObservedCheck[]): TestResult[] => checks.flatMap(({ tests }) => tests);
/** Whether an edit can change how the checks run. */
export const matters = ({ path, was, now }: Edit): boolean =>
  !isCiFile(path) && meaningOf(path, was) !== meaningOf(path, now);

/** In Go every file of a package shares its helpers, and elsewhere a file may export some. */
function changesSharedCode([old, now]: TestEdits['kept'][number]): boolean {
  const helpers = ({ file, code }: Declared): string => meaningOf(file, code.replace(/^import (\([^)]*\)|.*)/gm, ''));
  return !old.name && (old.file.endsWith('.go') || /\bexports?\b/.test(old.bare)) && helpers(old) !== helpers(now);
}

/** The tests that a change touches. */
function scopeOf({ files, tests, harness, testEdits }: Change) {
  const edited = [
    // A test may compare its data byte for byte.
    ...tests.filter((edit) => !isTestSource(edit) || matters(edit)),
    ...files.filter(
      ({ kind, isText, before, after }) =>
        kind === 'tests' && (!isText || (before && after && before.mode !== after.mode)),
    ),
  ];
  const paths = edited.map(({ path }) => path);
  const was = [...testEdits.kept.map(([old]) => old), ...testEdits.gone, ...testEdits.merged];
  const now = [...testEdits.kept.map(([, kept]) => kept), ...testEdits.added];
  const holdsTests = (path: string): boolean => [...was, ...now].some(({ file, name }) => file === path && name);
  // A helper, a fixture or a setting may matter to any test.
  const isLocal = paths.every(holdsTests) && !harness.some(matters) && !testEdits.kept.some(changesSharedCode);
  return { paths, was, now, isLocal, isEmpty: isLocal && paths.length === 0 };
}
type Scope = ReturnType<typeof scopeOf>;

async function oldTests(context: Context, change: Change, scope: Scope): Promise<{ verdict: Verdict; text?: string }> {
  const { commit, files, code, tests } = change;
  const onlyTests = code.length === 0 && !files.some(({ kind, path }) => kind === 'harness' && !isCiFile(path));
  // With the code as it was, the base's tests tell something only if they were red.
  if (onlyTests && (scope.isEmpty || !(await context.onBase()).some(({ outcome }) => outcome === 'failed')))
    return { verdict: 'not-run' };
  const [ran, ranOnBase] = [testsOf(context.onCommit), testsOf(await context.onBase())];
  const canSelect = scope.isLocal && ran.length > 0;
  // Where no old test changed, the commit's own run has run them all.
  if (scope.isEmpty || (canSelect && tests.filter(matters).every(({ was }) => was === ''))) {
    const isRed = context.onCommit.some(({ outcome }) => outcome === 'failed');
    return { verdict: isRed || ran.some(isBad) || ran.length < ranOnBase.length ? 'inconclusive' : 'passed' };
  }
  context.progress("Running the base's tests on the new code");
  // A red test may be made to pass from another file.
  const only = canSelect && !ranOnBase.some(isBad) ? select(ranOnBase, scope.paths, scope.was) : undefined;
  return tryOldTests(context, await oldTestsTree(context.project.root, commit, files), only, context.onBase);
}

/** The linters that pass only with the change's settings. New dependencies may need new settings. */
async function oldSettings(context: Context, { commit, files, harness }: Change, old: Verdict): Promise<string[]> {
  const dependencies = ({ path }: ChangedFile, text: string): string => squeezed(split(path, text)?.product ?? text);
  const hasNewTools = files.some(
    (file) =>
      holdsDependencies(file.path) && (!file.isText || dependencies(file, file.was) !== dependencies(file, file.now)),
  );
  // A linter may be part of the command that runs the tests, and have stopped the base's.
  const checks = context.onCommit.filter(
    (check) => check.outcome === 'passed' && (onlyLints(check) || old === 'inconclusive'),
  );
  const settings = harness.filter(matters).map(({ path }) => path);
  if (settings.length === 0 || checks.length === 0 || hasNewTools) return [];
  context.progress("Running the linters with the base's settings");
  const tree = await oldTestsTree(
    context.project.root,
    commit,
    files.filter(({ kind }) => kind === 'harness'),
  );
  const { refused } = await tryTree(context, tree, { checks });
  return refused.map((command) => `\`${command}\` fails on the new code without the change to ${listed(settings, 3)}`);
}

/**
 * The code that the new tests should need. One that changes only in its comments counts if new tests come with it.
 * Beside a program's own files, data may as well be the cases of a test, so it stays as the commit has it.
 */
function claimedCode({ files, code, testEdits }: Change): ChangedFile[] {
  const edited = editsOf(files, 'code').map(({ path }) => path);
  const all =
    code.length > 0 || testEdits.added.length === 0 ? code : files.filter(({ path }) => edited.includes(path));
  const programs = all.filter(({ path }) => !DATA.test(path));
  return programs.length > 0 ? programs : all;
}

async function newTests(
  context: Context,
  change: Change,
  scope: Scope,
): Promise<{ verdict: Verdict; failed: TestResult[] }> {
  const [{ commit, files }, code] = [change, claimedCode(change)];
  if (code.length === 0) return { verdict: 'not-run', failed: [] };
  const [ran, base] = [testsOf(context.onCommit), await context.onBase()];
  // On a red base, a test that the change leaves alone may be the one that it mends.
  const isBaseGreen = base.length > 0 && base.every(({ outcome }) => outcome === 'passed');
  // The base's code may also fail with the change's dependencies.
  const areOthersGreen = isBaseGreen && !files.some(({ path }) => holdsDependencies(path));
  let trial: Pick<Trial, 'verdict' | 'failed'> = { verdict: 'passed', failed: [] };
  // With nothing else in the change, undoing the code gives the base, which has run.
  if (!scope.isEmpty || !areOthersGreen || files.length > code.length) {
    context.progress("Running the new tests on the base's code");
    const only = scope.isLocal && areOthersGreen ? select(ran, scope.paths, scope.now) : undefined;
    trial = await tryWithoutCode(context, await oldCodeTree(context.project.root, commit, code), only);
  }
  // Tests in comments, or in code that cannot be parted from them, leave with the code.
  const holdsTests = ({ path, was, now }: ChangedFile): boolean =>
    without(linesOf(now), linesOf(was)).some((line) => DOCTEST.test(line)) ||
    ran.some(({ file }) => file === path) ||
    (!was && scope.paths.includes(path));
  return trial.verdict === 'passed' && code.some(holdsTests) ? { ...trial, verdict: 'inconclusive' } : trial;
}

function describeUntested(change: Change, ran: readonly TestResult[]): string {
  const changed = claimedCode(change).map(({ path }) => path);
  // The checks may skip a test that changed, or never run it.
  const allPass = change.testEdits.edited.length > 0 && change.testEdits.edited.every((test) => didPass(test, ran));
  const isRed = ran.some(isBad);
  const what =
    allPass && !isRed ? 'The changed tests pass' : `No ${isRed ? 'further ' : ''}test that the checks run fails`;
  return `${what} without the change to ${listed(changed, 3)}`;
}

/** Runs `work` for at most `proof.time`. What it has recorded by then stands. */
async function inTime({ project, request }: Context, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const { time } = project.config.proof;
  if (time === 0) return;
  const timeUp = AbortSignal.timeout(Math.min(time, 2 ** 31 - 1));
  await work(AbortSignal.any([timeUp, ...(request.signal ? [request.signal] : [])])).catch((error: unknown) => {
    if (!timeUp.aborted || request.signal?.aborted) throw error;
  });
}

export async function experiments(context: Context, change: Change): Promise<Results> {
  const { commit, code, testEdits } = change;
  const [scope, ran, { progress }] = [scopeOf(change), testsOf(context.onCommit), context];
  const old = await oldTests(context, change, scope);
  const eased = await oldSettings(context, change, old.verdict);
  const fresh = await newTests(context, change, scope);
  const isNeedless = fresh.verdict === 'passed' && (testEdits.edited.length > 0 || !old.text);
  const unproven = isNeedless ? [describeUntested(change, ran)] : [];
  const movedAway = new Set(code.map(({ before, after }) => !after && before?.blob));
  const edited = code.filter(({ after }) => !movedAway.has(after?.blob));
  const hunks = await hunksOf(context.project.root, commit, edited);
  const undone = new Map<Hunk, { verdict: Verdict; partial: boolean }>();
  await inTime(context, async (signal) => {
    const emptying = { context, change, ran, signal, progress };
    const unshown = testEdits.added.filter((test) => !fresh.failed.some((result) => isResultOf(test, result)));
    for (const flags of isNeedless ? [] : [detachedTests(emptying, unshown), lazyFunctions(emptying)])
      for await (const text of flags) unproven.push(text);
    const only = select(ran, scope.paths, scope.now);
    for await (const { hunk, ...result } of tryHunks(context, hunks, { only, signal, progress }))
      undone.set(hunk, result);
  });
  const ending = (verdict: Verdict) => [...undone].filter(([, result]) => result.verdict === verdict);
  return {
    oldTests: old.verdict,
    newTests: fresh.verdict,
    broken: old.text ? [old.text] : [],
    eased,
    unproven,
    untested: ending('passed').map(([{ file, line }, { partial }]) => ({ file, line, ...(partial && { partial }) })),
    hunks: {
      tested: ending('failed').length,
      inconclusive: ending('inconclusive').length,
      untried: hunks.length - undone.size,
    },
  };
}
