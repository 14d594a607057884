import { appendFileSync, existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { BadInput, messageOf } from '../bus/protocol/core/errors.ts';
import { ofAgents } from './agents.ts';
import { type Config, configSchema, parseConfig } from './config/config.ts';
import { configInForce, readLastGood, saveLastGood } from './config/last-good.ts';
import { readIfPresent, savedAt } from './files/present.ts';
import { writeIfChanged } from './files/write.ts';
import { checkoutNote, locate } from './git/locate.ts';
import { isStashed } from './git/stashed.ts';
import { claimPlace, findPlace, worktreeNamesIn } from './place/folder.ts';
import { homePath, OWNER_FILE, readPlace } from './place/records.ts';

/** What Quintet generates. The config, rules, templates and manifests are the person's to commit. */
const GENERATED = [
  '.message-bus.jsonl*',
  '.run',
  'stories/[0-9][0-9][0-9]*-*.md',
  'plans/',
  'bugs/',
  'reviews/',
  'pulls/',
  'Quintet.md',
  'Stories.base',
  '.obsidian/',
].map((name) => `/implementations/${name}`);

/** A person's repository, and where Quintet keeps things in it. */
export class Project {
  /** The person's own checkout. */
  readonly root: string;
  /** Git's common directory. */
  readonly gitDir: string;
  #config?: { changed: number | undefined; value: Config; problem?: string };
  #folder?: string;
  #movedOut = false;
  #prepared = false;
  #given?: Config;

  /** Throws a BadInput outside a git repository. */
  constructor(cwd: string) {
    const found = locate(cwd);
    if (!found)
      throw new BadInput(
        `${cwd} is not in a git repository. Go to your project, or run \`git init\` and commit something.`,
      );
    this.root = found.root;
    this.gitDir = found.gitDir;
  }

  /** A path under `implementations/`. */
  path(...parts: string[]): string {
    return join(this.root, 'implementations', ...parts);
  }

  /** Whether the team's things are still in the checkout, where version 0.1 kept them. `openTeam` moves them out. */
  get livesInCheckout(): boolean {
    this.#movedOut ||= ['run', 'bus.jsonl'].some((name) => existsSync(homePath(this.gitDir, name)));
    if (this.#movedOut) return false;
    const [run, bus] = [this.path('.run'), this.busLink].map((path) => lstatSync(path, { throwIfNoEntry: false }));
    return Boolean(run?.isDirectory() || bus?.isFile());
  }

  get busPath(): string {
    return this.livesInCheckout ? this.busLink : homePath(this.gitDir, 'bus.jsonl');
  }

  /** Where people and their scripts find the bus. */
  get busLink(): string {
    return this.path('.message-bus.jsonl');
  }

  get configPath(): string {
    return this.path('quintet.json');
  }

  /** The folder of locks, logs, attachments and caches. `implementations/.run` is a link to it, for people. */
  get runFolder(): string {
    return this.livesInCheckout ? this.path('.run') : homePath(this.gitDir, 'run');
  }

  inRunFolder(...parts: string[]): string {
    return join(this.runFolder, ...parts);
  }

  /** A path in the run folder, with its folder made. */
  runPath(...parts: string[]): string {
    this.prepare();
    const path = this.inRunFolder(...parts);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  /** The folder that holds the team's worktrees, or will. Asking writes nothing. */
  get worktreesFolder(): string {
    if (this.livesInCheckout && !readPlace(this.gitDir)) return join(this.root, '.worktrees');
    return findPlace(this, this.config.worktrees).folder;
  }

  worktreeNames(): string[] {
    return worktreeNamesIn(this.worktreesFolder);
  }

  /** A path in the worktrees' folder, which is made and marked as this repository's. */
  worktreePath(name: string): string {
    if (this.livesInCheckout) return join(this.worktreesFolder, name);
    if (this.#folder === undefined || !existsSync(join(this.#folder, OWNER_FILE))) {
      const place = findPlace(this, this.config.worktrees);
      claimPlace(place);
      this.#folder = place.folder;
    }
    return join(this.#folder, name);
  }

  /** After a move, finds the worktrees again. After a copy, lets go of the original's. */
  settle(): void {
    const recorded = readPlace(this.gitDir);
    if (recorded && (recorded.gitDir !== this.gitDir || recorded.root !== this.root))
      claimPlace(findPlace(this, this.config.worktrees));
  }

  /**
   * The config in force: the person's file, or the last good one while that is away (see `configInForce`).
   * A running team also keeps the last good one while the file is half edited.
   */
  get config(): Config {
    if (this.#given) return this.#given;
    const changed = savedAt(this.configPath);
    if (this.#config && this.#config.changed === changed) return this.#config.value;
    try {
      const { text, from } = configInForce(this);
      const value = parseConfig(text, this.configPath);
      if (from === 'new') saveLastGood(this, text, value.base);
      this.#config = { changed: from === 'unsure' ? Number.NaN : changed, value };
    } catch (error) {
      if (!this.#config) throw error;
      this.#config = { changed, value: this.#config.value, problem: messageOf(error) };
    }
    return this.#config.value;
  }

  /** What is wrong with the config's file, while this process carries on with the last one that it could read. */
  get configProblem(): string | undefined {
    return this.config && this.#config?.problem;
  }

  /** For work with no team: this config holds whatever the checkout's says, and nothing is written in the checkout. */
  standAlone(config: Config): void {
    this.#given = config;
  }

  get standsAlone(): boolean {
    return this.#given !== undefined;
  }

  /** Whether the project has a config, in its file or as the last good one. */
  get hasConfig(): boolean {
    return existsSync(this.configPath) || readLastGood(this.gitDir) !== undefined;
  }

  /** Lets a command that must work whatever the config says go on with the defaults. True if the config is unreadable. */
  ignoreBrokenConfig(): boolean {
    try {
      return !this.config;
    } catch {
      this.#config = { changed: savedAt(this.configPath), value: configSchema().parse({}) };
      return true;
    }
  }

  /** Makes Quintet's folder, and has git ignore what goes there, in a file that is nobody's to commit. */
  prepare(): void {
    if (!this.#prepared) this.#prepareOnce();
    if (!this.livesInCheckout && !this.#given) this.#linkRunFolder();
  }

  #prepareOnce(): void {
    const exclude = join(this.gitDir, 'info', 'exclude');
    const present = readIfPresent(exclude)?.split(/\r?\n/) ?? [];
    // An agent's local settings are private, and a role's `git add -A` must not pick them up.
    const patterns = [...ofAgents('localSettings').map((file) => `**/${file}`), ...GENERATED];
    const missing = patterns.filter((pattern) => !present.includes(pattern));
    if (missing.length > 0) {
      mkdirSync(dirname(exclude), { recursive: true });
      appendFileSync(exclude, `\n# Generated by Quintet\n${missing.join('\n')}\n`);
    }
    mkdirSync(this.runFolder, { recursive: true });
    writeIfChanged(checkoutNote(this.gitDir), relative(this.gitDir, this.root));
    this.#prepared = true;
  }

  /** Windows makes this a junction, which needs no privilege, but has to be made again after a move. */
  #linkRunFolder(): void {
    const [link, target] = [this.path('.run'), this.runFolder];
    try {
      const found = lstatSync(link, { throwIfNoEntry: false });
      if (found && (!found.isSymbolicLink() || resolve(dirname(link), readlinkSync(link)) === target)) return;
      if (isStashed(this, link)) return;
      rmSync(link, { force: true });
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(relative(dirname(link), target), link, 'junction');
    } catch {
      // The team needs no link, and the checkout may be read-only, or in the middle of a clean.
    }
  }
}

/** A path as git and the bus write it: from the repository's root, with forward slashes. */
export function pathInRepository({ root }: Project, path: string): string {
  return relative(root, path).replaceAll('\\', '/');
}
