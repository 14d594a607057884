// Makes the trees that proof tries, in git's object store. No index, ref or checkout is touched.
import { Fault } from '../../bus/protocol/core/errors.ts';
import { type FileChange, git, gitPaths, gitWithInput, tryGit } from '../git/git.ts';
import { behaviourOf, type ChangedFile, plain } from './change.ts';
import { combine, split } from './mixed.ts';
import { holdsDependencies, isCiFile } from './sort.ts';
import { linesOf, readSource } from './source.ts';

type Entry = FileChange['before'];
/** The new entry of each path. Undefined removes it. */
type Overrides = Map<string, Entry>;

const IMPORT =
  /^(import\b|from \S+ import|(pub )?use |using |#include|(const|let|var) .*= require\(|"[\w./-]+"$|[()]$)/;

/** Undefined if nothing is left in it. */
async function rewrite(root: string, tree: string | undefined, overrides: Overrides): Promise<string | undefined> {
  const listed = tree ? await gitPaths(root, 'ls-tree', '-z', tree) : [];
  const rows = new Map(listed.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, row.indexOf('\t'))]));
  const folders = new Map<string, Overrides>();
  const subtrees = new Map([...rows].map(([name, row]) => [name, /^040000 tree (\w+)/.exec(row)?.[1]]));
  for (const [path, entry] of overrides) {
    const [name = '', ...rest] = path.split('/');
    if (rest.length > 0) folders.set(name, (folders.get(name) ?? new Map()).set(rest.join('/'), entry));
    else if (entry) rows.set(name, `${entry.mode} ${entry.mode === '160000' ? 'commit' : 'blob'} ${entry.blob}`);
    else rows.delete(name);
  }
  for (const [name, inside] of folders) {
    const subtree = await rewrite(root, subtrees.get(name), inside);
    if (subtree) rows.set(name, `040000 tree ${subtree}`);
    else if (!overrides.get(name)) rows.delete(name);
  }
  if (rows.size === 0) return undefined;
  return gitWithInput(root, [...rows].map(([name, row]) => `${row}\t${name}\0`).join(''), 'mktree', '-z', '--missing');
}

async function treeWith(root: string, commit: string, overrides: Overrides): Promise<string> {
  if (overrides.size === 0) return git(root, 'rev-parse', `${commit}^{tree}`);
  return (await rewrite(root, commit, overrides)) ?? gitWithInput(root, '', 'mktree');
}

async function entryOf(root: string, text: string, mode = '100644'): Promise<Entry> {
  return { mode, blob: await gitWithInput(root, text, 'hash-object', '-w', '--stdin') };
}

async function entryWith(root: string, file: ChangedFile, text: string): Promise<Entry> {
  if (text === file.was || text === file.now) return text === file.now ? file.after : file.before;
  return entryOf(root, text, file.after?.mode);
}

/** The commit, with other texts in some of its files. */
export async function treeWithTexts(
  root: string,
  commit: string,
  texts: readonly { path: string; text: string }[],
): Promise<string> {
  const rows = await gitPaths(
    root,
    '--literal-pathspecs',
    'ls-tree',
    '-z',
    commit,
    '--',
    ...texts.map(({ path }) => path),
  );
  const modes = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, 6)]));
  const overrides: Overrides = new Map();
  for (const { path, text } of texts) overrides.set(path, await entryOf(root, text, modes.get(path)));
  return treeWith(root, commit, overrides);
}

const isEditedText = ({ isText, before, after }: ChangedFile): boolean => Boolean(isText && before && after);

const isMixed = (file: ChangedFile): boolean =>
  Boolean(file.kind !== 'tests' && file.isText && file.before && file.after && split(file.path, file.now));

/** The commit's code and dependencies, with the base's tests and harness among these files. */
export async function oldTestsTree(root: string, commit: string, files: readonly ChangedFile[]): Promise<string> {
  const overrides: Overrides = new Map();
  for (const file of files) {
    const { path, kind } = file;
    if (isMixed(file)) overrides.set(path, await entryWith(root, file, combine(path, file.now, file.was)));
    else if (kind === 'tests' || (kind === 'harness' && !holdsDependencies(path) && !isCiFile(path)))
      overrides.set(path, file.before);
  }
  return treeWith(root, commit, overrides);
}

/** The commit, with these files of code as they were on the base. Tests in them stay. */
export async function oldCodeTree(root: string, commit: string, code: readonly ChangedFile[]): Promise<string> {
  const overrides: Overrides = new Map();
  for (const file of code) {
    const { path, was, now, before } = file;
    overrides.set(path, isMixed(file) ? await entryWith(root, file, combine(path, was, now)) : before);
  }
  return treeWith(root, commit, overrides);
}

export interface Hunk {
  file: string;
  /** Its first line of code, in the commit. */
  line: number;
  /** The commit with this hunk undone. */
  tree(): Promise<string>;
}

/** A file's hunks, less those of only comments, layout, imports or tests. A new or binary file is one hunk. */
function hunksIn(root: string, commit: string, file: ChangedFile, diff = ''): Hunk[] {
  const { path, before, after } = file;
  if (!after) return [];
  if (!before || !file.isText)
    return [{ file: path, line: 1, tree: () => treeWith(root, commit, new Map([[path, before]])) }];
  const [was = [], now = []] = [file.was, file.now].map((text) => text.split(/(?<=\n)/));
  const [oldCode = [], newCode = []] = [file.was, file.now].map((text) =>
    readSource(path, plain(text)).code.split('\n'),
  );
  const behaviour = behaviourOf(path, file.now);
  return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)].flatMap((header) => {
    // An empty side is numbered by the line before it.
    const span = (start = '', count = '1'): [number, number] => {
      const first = Number(start) - (count === '0' ? 0 : 1);
      return [first, first + Number(count)];
    };
    const [removed, [start, end]] = [span(header[1], header[2]), span(header[3], header[4])];
    const touched = linesOf([...oldCode.slice(...removed), ...newCode.slice(start, end)].join('\n'));
    if (touched.every((line) => IMPORT.test(line))) return [];
    const undone = combine(
      path,
      [...now.slice(0, start), ...was.slice(...removed), ...now.slice(end)].join(''),
      file.now,
    );
    if (behaviourOf(path, undone) === behaviour) return [];
    const line =
      start +
      1 +
      Math.max(
        0,
        newCode.slice(start, end).findIndex((each) => each.trim()),
      );
    return [
      {
        file: path,
        line: Math.min(line, now.length),
        tree: () => treeWithTexts(root, commit, [{ path, text: undone }]),
      },
    ];
  });
}

/** The diff of each edited text file, by its place in the list. One git for each file would take seconds on a wide change. */
async function diffsOf(root: string, files: readonly ChangedFile[]): Promise<Map<number, string>> {
  if (!files.some(isEditedText)) return new Map();
  const treeOf = (side: 'before' | 'after'): Promise<string> => {
    const rows = files.map((file, at) => (isEditedText(file) ? `100644 blob ${file[side]?.blob}\t${at}\0` : ''));
    return gitWithInput(root, rows.join(''), 'mktree', '-z');
  };
  const flags = ['-p', '--unified=0', '--inter-hunk-context=0', '--text', '--no-renames'];
  const trees = [await treeOf('before'), await treeOf('after')];
  const { ok, stdout, problem } = await tryGit(root, ['diff-tree', ...flags, ...trees], { limit: 2 ** 30 });
  if (!ok) throw new Fault(`Git could not compare the change's files: ${problem}`);
  const [, ...diffs] = `\n${stdout}`.split('\ndiff --git a/');
  return new Map(diffs.map((diff) => [Number.parseInt(diff, 10), diff]));
}

export async function hunksOf(root: string, commit: string, files: readonly ChangedFile[]): Promise<Hunk[]> {
  const diffs = await diffsOf(root, files);
  return files.flatMap((file, at) => hunksIn(root, commit, file, diffs.get(at)));
}
