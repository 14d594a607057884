import { createHash } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { type CheckResult, checkResult } from '../../bus/protocol/core/records.ts';
import { short } from '../../bus/protocol/core/text.ts';
import type { StorySummary } from '../../bus/protocol/story/story.ts';
import { listed } from '../../bus/views/text.ts';
import { savedAt } from '../files/present.ts';
import { baseBranch } from '../git/base.ts';
import { git, headOf } from '../git/git.ts';
import { withLock } from '../lock.ts';
import { readRecord } from '../place/records.ts';
import type { Project } from '../project.ts';
import { restoreLockfileNames } from '../worktrees/lockfile-name.ts';
import { looseEntries } from '../worktrees/loose.ts';
import { isCompilerCache } from '../worktrees/output.ts';
import { withCheckout } from '../worktrees/pool.ts';
import { isBrokenSetup, recipeKey, type SetUpRequest } from '../worktrees/setup.ts';
import { failuresIn } from './failures.ts';
import { runObserved } from './runners/observe.ts';
import { testResult } from './runners/results.ts';

const PATHS_SHOWN = 20;

export interface TreeRequest extends SetUpRequest {
  /** A commit, or a tree that no commit holds. */
  commit: string;
  /** The branch that QUINTET_BASE names. By default, the config's. */
  base?: string;
  commands: readonly string[];
  /** The start of each log's name, under `.run/logs/`. */
  label: string;
  /** Lets a command pass although it changes the commit's files. */
  mayRewrite?: boolean;
  /** A red run that ended after this time is used again. By default none is. */
  redSince?: number;
}

const observedCheck = () => checkResult().extend({ tests: z.array(testResult()) });
/** A check's result with each of its tests, where the runner is known. */
export type ObservedCheck = z.infer<ReturnType<typeof observedCheck>>;

interface CheckRequest extends SetUpRequest {
  story: Pick<StorySummary, 'id' | 'base'>;
  commit: string;
  /** The commit of the base that it builds on, where a failing check is tried too. */
  fork: string;
  waived: readonly string[];
}

const isFailed = ({ outcome }: CheckResult): boolean => outcome === 'failed';

/** Runs one check, and once more if it fails. A check that rewrites the commit's files fails, whatever its exit code. */
async function check(project: Project, request: TreeRequest, cwd: string, command: string): Promise<ObservedCheck> {
  const { agent, signal, label, recipe: { checkTimeout: timeout } = project.config } = request;
  const [head, before] = await Promise.all([headOf(cwd), looseEntries(cwd)]);
  const known = new Set(before.map(({ path }) => path));
  const attempt = async (suffix: string) => {
    const name = `${label}-${crc32(command).toString(16)}${suffix}`;
    const run = await runObserved(project, command, { cwd, agent, signal, name, timeout });
    // The last line says how it ended.
    if (!run.ok) run.tail = `${failuresIn(run.output)}\n${run.tail.split('\n').at(-1)}`.trim();
    await restoreLockfileNames(project, cwd, head);
    const added = (await looseEntries(cwd)).filter(({ path }) => !known.has(path));
    const rewritten = added.filter(({ kind }) => kind === 'changed').map(({ path }) => path);
    if (request.mayRewrite || (rewritten.length === 0 && (await headOf(cwd)) === head))
      return { ...run, added, isFinal: run.timedOut };
    const what = listed(rewritten, PATHS_SHOWN) || 'a new commit';
    const tail = `${run.tail}\n[The checkout changed while this ran (${what}), so it says nothing about the commit. Run it, and commit what it writes.]`;
    return { ...run, ok: false, tail: tail.trim(), added, isFinal: true };
  };
  request.onCommand?.(command);
  const first = await attempt('');
  if (first.ok) return { command, outcome: 'passed', ms: first.ms, tests: first.tests };
  const failure = { command, ms: first.ms, output: first.tail, log: first.log, tests: first.tests };
  if (first.isFinal) return { ...failure, outcome: 'failed' };
  // A check that passes only with what its first run left behind is red in a fresh clone, not flaky.
  for (const path of first.added.map((entry) => join(cwd, entry.path)))
    if (!isCompilerCache(path)) rmSync(path, { recursive: true, force: true });
  const second = await attempt('-again');
  return second.ok ? { ...failure, outcome: 'flaky', tests: second.tests } : { ...failure, outcome: 'failed' };
}

/**
 * Runs commands in order, in a clean checkout. Each is `passed`, `flaky` or `failed`. Throws a SetupFailure.
 * A green run is remembered by tree. A red one may have come from the machine, which can be mended with no new commit.
 */
export async function observeTree(project: Project, request: TreeRequest): Promise<ObservedCheck[]> {
  const { commit, commands, recipe, redSince = Number.POSITIVE_INFINITY } = request;
  if (commands.length === 0) return [];
  const inputs = [
    await git(project.root, 'rev-parse', `${commit}^{tree}`),
    request.mayRewrite,
    await baseBranch(project, request),
    recipeKey(project, recipe),
  ];
  const keyOf = (count?: number): string =>
    createHash('sha256')
      .update(JSON.stringify([inputs, commands.slice(0, count)]))
      .digest('hex');
  // Whoever asks while the same tree is being checked waits for that result.
  return withLock(project, `tree-${keyOf(0).slice(0, 16)}`, async () => {
    const saved = project.runPath('checked', keyOf());
    const known = readRecord(saved, z.array(observedCheck()));
    if (known && (!known.some(isFailed) || (savedAt(saved) ?? 0) > redSince)) return known;
    return withCheckout(project, request, async (cwd) => {
      const results: ObservedCheck[] = [];
      for (const command of commands) {
        results.push(await check(project, request, cwd, command));
        // The base is asked only for the checks up to one that failed, so each start of the list is remembered.
        writeFileSync(project.runPath('checked', keyOf(results.length)), JSON.stringify(results));
      }
      return results;
    });
  });
}

export const withoutTests = ({ tests: _tests, ...result }: ObservedCheck): CheckResult => result;

/** `observeTree`, with results that are small enough to store in a line. */
export async function checkTree(project: Project, request: TreeRequest): Promise<CheckResult[]> {
  return (await observeTree(project, request)).map(withoutTests);
}

/** Runs `work` while no other story's checks run, unless the config allows that. */
export function withChecksLock<Result>(project: Project, id: string, work: () => Promise<Result>): Promise<Result> {
  return withLock(project, project.config.parallelChecks ? `checks-${id}` : 'checks', work);
}

/** Runs the person's checks, from the person's own config, on exactly a commit. Those that fail are tried on the base. */
export function checkCommit(project: Project, request: CheckRequest): Promise<CheckResult[]> {
  const { story, commit, fork, waived } = request;
  const commands = project.config.checks;
  return withChecksLock(project, story.id, async () => {
    const results = await checkTree(project, {
      ...request,
      base: story.base,
      commands,
      label: `${story.id}/${short(commit)}`,
    });
    if (!results.some(isFailed)) return results;
    // The earlier checks run too, since one of them may build what a later one needs.
    const upToLastFailure = commands.slice(0, results.findLastIndex(isFailed) + 1);
    const base = { ...request, commit: fork, commands: upToLastFailure, label: `${story.id}/base-${short(fork)}` };
    const onBase = await checkTree(project, { ...base, base: story.base }).catch((error: unknown) => {
      // A base that cannot be set up shows nothing about the check.
      if (isBrokenSetup(error)) return [];
      throw error;
    });
    return results.map((result, at) => {
      if (!isFailed(result) || onBase[at]?.outcome !== 'failed') return result;
      return { ...result, outcome: waived.includes(result.command) ? 'waived' : 'red-on-base' };
    });
  });
}
