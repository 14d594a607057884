import { createHash } from 'node:crypto';
import { appendFileSync, cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Fault } from '../../bus/protocol/core/errors.ts';
import { fenced, oneLine } from '../../bus/views/text.ts';
import { readLog } from '../checks/failures.ts';
import { type LoggedRun, runLogged } from '../checks/logged.ts';
import type { Config } from '../config/config.ts';
import { namesIn, savedAt } from '../files/present.ts';
import { git, tryGit, uncommitted } from '../git/git.ts';
import { type Project, pathInRepository } from '../project.ts';
import { isUnreachable, UNTRANSLATED } from '../unreachable.ts';
import { install } from './installs.ts';
import { keepFiles, nextKeptFolder } from './kept.ts';
import { restoreLockfileNames } from './lockfile-name.ts';
import { creditToTools, writtenFiles } from './loose.ts';
import { memo } from './memo.ts';
import { isToolOutput } from './output.ts';
import { planSetup } from './setup-plan.ts';

/** Who a piece of work in a worktree runs as, and what stops it. */
export interface Worker {
  agent: string;
  signal?: AbortSignal;
}

/** How a checkout is set up. */
export type Recipe = Pick<Config, 'setup' | 'copy' | 'checkTimeout'>;

export interface SetUpRequest extends Worker {
  /** By default, the person's config. */
  recipe?: Recipe;
  /** Told as each set-up command or check starts. */
  onCommand?(command: string): void;
}

export class SetupFailure extends Fault {}

/** A set-up that only lacked the network may work later, so nobody should be sent to mend it. */
export const isBrokenSetup = (error: unknown): error is SetupFailure =>
  error instanceof SetupFailure && !isUnreachable(error.message);

/** Changes with the set-up commands and with the contents of the copied files. */
export function recipeKey(project: Project, { setup, copy }: Recipe = project.config): string {
  const hash = createHash('sha256').update(JSON.stringify([setup, copy]));
  const add = (path: string): void => {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (stat?.isDirectory()) for (const name of namesIn(path)) add(join(path, name));
    else if (stat?.isFile()) hash.update(stat.size < 1e6 ? readFileSync(path) : `${stat.size}:${stat.mtimeMs}`);
  };
  for (const file of copy) add(join(project.root, file));
  return hash.digest('hex');
}

/** The files of `copy` that are missing, or that the person has changed since. Only those that git ignores there. */
async function dueCopies({ root }: Project, worktree: string, copy: readonly string[]): Promise<string[]> {
  const due: string[] = [];
  for (const file of copy) {
    if ((savedAt(join(root, file)) ?? -1) <= (savedAt(join(worktree, file)) ?? -1)) continue;
    if ((await tryGit(worktree, ['check-ignore', '--quiet', '--', file])).ok) due.push(file);
  }
  return due;
}

/** Uncommitted paths, apart from caches and the untracked files that set-up made. */
export async function uncommittedWork(worktree: string): Promise<string[]> {
  const made = memo(worktree, 'made').list();
  return (await uncommitted(worktree))
    .filter(({ path, untracked }) => !(untracked && (made.includes(path) || isToolOutput(join(worktree, path)))))
    .map(({ path }) => path);
}

/** Sets aside the untracked paths that hold no work. A folder then ignores itself, or `git add -A` would commit it. */
async function setAside(worktree: string, work: readonly string[]): Promise<void> {
  const paths = (await uncommitted(worktree))
    .filter(({ path, untracked }) => untracked && !work.some((file) => `${file}/`.startsWith(path)))
    .map(({ path }) => path);
  for (const path of paths) if (path.endsWith('/')) appendFileSync(join(worktree, path, '.gitignore'), '\n*\n');
  const made = memo(worktree, 'made');
  made.writeList([...made.list(), ...paths]);
}

/** A failed command's last words. npm gives the cause first, and ends with advice and the path of its log. */
function causeIn({ log, tail }: LoggedRun): string {
  const ofNpm = [...readLog(log).matchAll(/^npm (?:error|ERR!) +(?!path |workspace |location |A complete log)(.+)/gm)];
  const lines = ofNpm.length > 0 ? ofNpm.slice(0, 3).map(([, line]) => line) : tail.split('\n').slice(-2);
  return oneLine(lines.join(' '), 200);
}

/** Runs one command after another, each with a log of its own. */
function runnerFor(project: Project, worktree: string, request: SetUpRequest): (command: string) => Promise<void> {
  const { agent, signal, recipe: { checkTimeout: timeout } = project.config } = request;
  let count = 0;
  return async (command) => {
    request.onCommand?.(command);
    const name = `${basename(worktree)}-setup-${++count}`;
    const run = await runLogged(project, command, {
      agent,
      signal,
      cwd: worktree,
      timeout,
      name,
      env: UNTRANSLATED,
      keepDaemons: true,
    });
    if (run.ok) return;
    // A parked story shows only the first line, so that holds the cause.
    const cause = causeIn(run);
    const [where, config] = [worktree, project.configPath].map((path) => pathInRepository(project, path));
    const advice = isUnreachable(`${cause}\n${run.tail}`)
      ? 'A server cannot be reached. If its address is right, try again later.'
      : `Mend it, or "setup" in ${config}.`;
    throw new SetupFailure(
      `The set-up command \`${command}\` failed in ${where}: ${cause} ${advice}\nFull output: ${run.log}\n${fenced(run.tail)}`,
    );
  };
}

/**
 * Copies the person's files in and runs the set-up commands, unless that was done for the tree that is there now.
 * With `installOnly` it stops after the install, which is all that git's hooks need. Throws a SetupFailure.
 */
export async function setUp(
  project: Project,
  worktree: string,
  request: SetUpRequest & { installOnly?: boolean },
): Promise<void> {
  const { setup, copy } = request.recipe ?? project.config;
  const done = memo(worktree, 'setup');
  const wanted = setup.length > 0 ? JSON.stringify([setup, await git(worktree, 'rev-parse', 'HEAD^{tree}')]) : '';
  const installed = memo(worktree, 'installed').list();
  const isDone = done.read() === wanted && installed.every((path) => wanted && existsSync(join(worktree, path)));
  const copies = await dueCopies(project, worktree, copy);
  if (isDone && copies.length === 0) return;

  const written = await writtenFiles(project, worktree);
  const replaced = written.filter((file) => copies.some((path) => join(file, '/').startsWith(join(path, '/'))));
  keepFiles(project, worktree, replaced, nextKeptFolder(project, worktree));
  const work = written.filter((file) => !replaced.includes(file));
  try {
    for (const file of copies)
      cpSync(join(project.root, file), join(worktree, file), { recursive: true, dereference: true });
    if (isDone) return;
    done.clear();
    const { before, install: steps, after } = planSetup(setup);
    const run = runnerFor(project, worktree, request);
    if (steps.length > 0 || !request.installOnly) for (const command of before) await run(command);
    await install(project, worktree, { steps, context: [before, steps], hasWork: work.length > 0, run });
    if (request.installOnly) return;
    for (const command of after) await run(command);
    await restoreLockfileNames(project, worktree, 'HEAD');
    done.write(wanted);
  } finally {
    await setAside(worktree, work);
    await creditToTools(worktree, work);
  }
}
