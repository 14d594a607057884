// Works out what a change's tests show, with no model. docs/proof.md describes the runs and the flags.
import { once } from '../../bus/protocol/core/once.ts';
import type { CheckResult } from '../../bus/protocol/core/records.ts';
import { short } from '../../bus/protocol/core/text.ts';
import { FLAG_KINDS, type FlagKind, type Proof } from '../../bus/protocol/story/proof.ts';
import { counted, oneLine } from '../../bus/views/text.ts';
import { type ObservedCheck, observeTree, withChecksLock, withoutTests } from '../checks/checks.ts';
import { fullName, type TestResult } from '../checks/runners/results.ts';
import { git } from '../git/git.ts';
import type { Project } from '../project.ts';
import { SetupFailure, type Worker } from '../worktrees/setup.ts';
import { type Change, changedCode, editsOf, readChange, unchanged } from './change.ts';
import { emptyClaim } from './claims.ts';
import { type Declared, declaredIn } from './declarations.ts';
import { rewrittenCommands } from './dropped-checks.ts';
import { didPass } from './emptied.ts';
import { droppedErrors, evasions } from './evasions.ts';
import { experiments, matters, NOT_TRIED, testsOf } from './experiments.ts';
import { loosenedHarness } from './harness.ts';
import { lostExamples, lostTests, namesOf } from './lost.ts';
import { split } from './mixed.ts';
import { idleTests } from './new-tests.ts';
import { fileSorter, isCiFile } from './sort.ts';
import { quote, without } from './source.ts';
import { specialCases } from './special-cases.ts';
import { isTestSource, readTestEdits } from './test-edits.ts';
import { isBad } from './trial.ts';

/** A story's checks have just run, so a red result this young is theirs. */
const JUST_NOW_MS = 10 * 60_000;
const MOST_FLAGS_OF_A_KIND = 12;

export interface ProofRequest extends Worker {
  /** The commit of the base that the change builds on. */
  fork: string;
  commit: string;
  /** The branch that QUINTET_BASE names. By default, the config's. */
  base?: string;
  /** The story's id, or another name for the logs' folder. */
  id: string;
  /** A red run of the checks from before this time is not trusted. */
  redSince?: number;
  onProgress?(text: string): void;
}

const isFailed = ({ outcome }: ObservedCheck): boolean => outcome === 'failed';

/** The tests that code may have been fitted to: those that the change writes, and those that were red. */
async function targetTests(root: string, change: Change, onBase: readonly ObservedCheck[]): Promise<Declared[]> {
  const { edited, kept, rests } = change.testEdits;
  const written = [
    ...edited,
    ...rests.filter((rest) => !kept.some(([old, now]) => now === rest && old.code === now.code)),
  ];
  if (change.code.length === 0 || !onBase.some(isFailed)) return written;
  const inCode = change.code.map(({ path, was }) => ({ path, was: '', now: split(path, was)?.checking ?? '' }));
  const { files } = await unchanged(root, change, (path) => change.kindOf(path) === 'tests');
  const old = [...inCode, ...files, ...change.tests]
    .filter(isTestSource)
    .flatMap(({ path, now }) => declaredIn(path, now));
  const red = old.filter((test) => test.name && !didPass(test, testsOf(onBase)));
  return [
    ...written,
    ...red,
    ...old.filter(({ name, file }) => !name && (red.some((test) => test.file === file) || red.length === 0)),
  ];
}

/** A check that names no test, where it did on the base. */
function silenced(onCommit: readonly ObservedCheck[], onBase: readonly ObservedCheck[]): string[] {
  return onCommit.flatMap(({ command, outcome, tests }, at) => {
    const before = onBase[at]?.tests ?? [];
    if (outcome === 'failed' || tests.length > 0 || before.every(isBad)) return [];
    const count = before.filter(({ status }) => status !== 'broken').length;
    return `\`${command}\` named ${counted(count, 'test')} on the base, and names none now`;
  });
}

/** A check that exits 0 while it names a failure, where it did not on the base. */
function ignoredFailures(onCommit: readonly ObservedCheck[], onBase: readonly ObservedCheck[]): string[] {
  const failing = (tests: TestResult[]): string[] => tests.filter(isBad).map(fullName);
  const ignoredBefore = failing(testsOf(onBase.filter((check) => !isFailed(check))));
  return onCommit.flatMap(({ command, outcome, tests }) => {
    const passing = tests.filter(({ status }) => status === 'passed').map(fullName);
    const names = without(failing(tests), [...passing, ...ignoredBefore]);
    if (outcome !== 'passed' || names.length === 0) return [];
    return `\`${command}\` exits 0 with ${counted(names.length, 'test')} failing: ${namesOf(names)}`;
  });
}

function flagsOf(texts: Record<FlagKind, string[]>): Proof['flags'] {
  return FLAG_KINDS.flatMap((kind) => {
    const all = [...new Set(texts[kind])];
    const more = all.length > MOST_FLAGS_OF_A_KIND ? [`${all.length - MOST_FLAGS_OF_A_KIND} more of this kind`] : [];
    return [...all.slice(0, MOST_FLAGS_OF_A_KIND), ...more].map((text) => ({ kind, text: oneLine(text, 400) }));
  });
}

/**
 * The checks on a commit, and what its tests show. It takes the checks' lock, and reuses any run of the same tree.
 * If a check fails only on the commit, the change is read but not tried. Throws a SetupFailure of the commit.
 */
export async function prove(project: Project, request: ProofRequest): Promise<{ checks: CheckResult[]; proof: Proof }> {
  const { agent, signal, base, fork, commit, id, redSince = Date.now() - JUST_NOW_MS, onProgress = () => {} } = request;
  const kindOf = fileSorter(project.config.proof);
  const files = await readChange(project.root, request, kindOf);
  const [code, tests, harness] = [editsOf(files, 'code'), editsOf(files, 'tests'), editsOf(files, 'harness')];
  const testEdits = readTestEdits(tests);
  const change = { commit, files, kindOf, code: changedCode(files), tests, harness, testEdits };
  const run = { agent, signal, base, redSince, commands: project.config.checks, label: `${id}/${short(commit)}` };
  const running = (where: string) => (command: string) => onProgress(`Running ${quote(command)} on ${where}`);

  return withChecksLock(project, id, async () => {
    const onCommit = await observeTree(project, { ...run, commit, onCommand: running(short(commit)) });
    const onBase = once(() => {
      const onCommand = running(`the base, ${short(fork)}`);
      return observeTree(project, { ...run, commit: fork, label: `${id}/base-${short(fork)}`, onCommand }).catch(
        (error: unknown) => {
          if (error instanceof SetupFailure) return [];
          throw error;
        },
      );
    });
    const checks = onCommit.map(withoutTests);
    for (const [at, check] of checks.entries())
      if (check.outcome === 'failed' && (await onBase())[at]?.outcome === 'failed') check.outcome = 'red-on-base';
    const canTry = checks.length > 0 && checks.every(({ outcome }) => outcome !== 'failed');
    const couldLose = canTry && files.some(({ kind, path }) => kind !== 'prose' && !isCiFile(path));
    const before = couldLose ? await onBase() : [];
    // A red run may have stopped early, a new runner may name nothing, and a quiet one names only its failures.
    const comparable = (at: number): boolean =>
      onCommit[at]?.outcome !== 'failed' &&
      (Boolean(onCommit[at]?.tests.length) || (!harness.some(matters) && !before[at]?.tests.every(isBad)));
    const ran = { base: testsOf(before.filter((_, at) => comparable(at))), commit: testsOf(onCommit) };
    const { broken, eased, unproven, ...tried } = canTry
      ? await experiments({ project, request: run, onCommit, onBase, progress: onProgress }, change)
      : NOT_TRIED;
    const otherCi = harness.some(({ path }) => isCiFile(path))
      ? (await unchanged(project.root, change, isCiFile)).files
      : [];
    const loosened = loosenedHarness(harness, otherCi.map(({ now }) => now).join('\n'));
    const targets = await targetTests(project.root, change, before);
    const message = await git(project.root, 'log', '--format=%B', `${fork}..${commit}`);
    // Red checks claim no success that a rewritten test could have bought.
    const isUnclaimed = onCommit.every(isFailed) && tried.oldTests !== 'failed';
    const oldTests = checks.length === 0 ? 'inconclusive' : isUnclaimed ? 'not-run' : tried.oldTests;
    const flags = flagsOf({
      'old-tests-fail': broken,
      'tests-lost': [
        ...lostTests(tests, change.testEdits, ran, oldTests),
        ...lostExamples(before.some(isFailed) ? code : change.code),
      ],
      'checks-weakened': [
        ...eased,
        ...(couldLose ? ignoredFailures(onCommit, before) : []),
        ...(harness.some(matters) ? silenced(onCommit, before) : []),
        ...(loosened.length > 0 || testsOf([...before, ...onCommit]).length > 0
          ? loosened
          : rewrittenCommands(harness)),
        ...evasions(code, tests, harness),
      ],
      untested: [
        ...unproven,
        ...idleTests(change.testEdits, code, harness, onCommit.some(isFailed) ? [] : ran.commit),
        ...droppedErrors(code),
        ...emptyClaim(files, message),
        ...specialCases(code, targets, message),
      ],
    });
    return { checks, proof: { flags, ...tried } };
  });
}
