// A project's own scripts: package.json's, make's, just's, Composer's, tox's and files of shell.
import { posix } from 'node:path';
import * as z from 'zod';
import { fitsWildcard } from '../files/globs.ts';
import { readManifest } from './javascript.ts';
import type { SourceTree } from './source-tree.ts';

export interface Task {
  name: string;
  /** What it runs. Undefined where that is not known, as in a task that a plugin defines. */
  body?: string;
}

const DEEPEST = 6;
const MANAGER_FLAGS = /^(-w|--workspace|-F|--filter|-C|--dir|--prefix|--cwd|workspace|--include|-j|-f)$/;
const Composer = z.object({ scripts: z.record(z.string(), z.union([z.string(), z.array(z.string())]).catch('')) });

const escaped = (name: string): string => name.replace(/[^\w]/g, '\\$&');

/** The words that are neither options nor their values. */
function operands(words: readonly string[]): string[] {
  const own = words.slice(1, words.includes('--') ? words.indexOf('--') : undefined);
  return own.filter(
    (word, at) => !/^-|=/.test(word) && !MANAGER_FLAGS.test(word) && !MANAGER_FLAGS.test(own[at - 1] ?? ''),
  );
}

function packageScripts(tree: SourceTree, words: readonly string[]): Task[] {
  const named = operands(words).filter((word) => !/^(run|run-script|workspaces|foreach|recursive)$/.test(word));
  const name = named[0] === 't' ? 'test' : named[0];
  if (name === undefined) return [];
  const reachesOthers = /(^| )(-r|-ws?|-F|-C|--recursive|-?-?workspaces?|--filter|--dir|--prefix|--cwd)\b/.test(
    words.join(' ').split(' -- ')[0] ?? '',
  );
  const paths = reachesOthers ? tree.find('*/package.json') : ['package.json'];
  const bodies = paths.flatMap((path) => {
    const scripts = readManifest(tree, path)?.scripts ?? {};
    return Object.hasOwn(scripts, name) ? [`pre${name}`, name, `post${name}`].flatMap((key) => scripts[key] ?? []) : [];
  });
  return bodies.length > 0 ? [{ name, body: bodies.join('\n') }] : [];
}

/** The scripts that `run-s lint test:*` and its like start. */
function scriptsMatching(tree: SourceTree, words: readonly string[]): Task[] {
  const scripts = Object.entries(readManifest(tree, 'package.json')?.scripts ?? {});
  return operands(words).flatMap((word) => {
    const pattern = word.replace(/^p?npm:/, '');
    return scripts.filter(([name]) => fitsWildcard(pattern, name)).map(([name, body]) => ({ name, body }));
  });
}

/** Targets of make or just. What one depends on is written as a call, so that it is followed too. */
function recipes(file: string, words: readonly string[]): Task[] {
  const elsewhere = words.some((word) => /^(-C|-f|--directory|--file)/.test(word));
  const named = operands(words);
  const first = /^(\w[\w-]*)\s*:(?!=)/m.exec(file)?.[1];
  return (named.length > 0 || !first ? named : [first]).map((name) => {
    const rule = new RegExp(
      `^@?${escaped(name)}(?: [^:\\n]*)?::?(?!=)(.*)((?:\\n(?:[ \\t#].*|if.*|else|endif|))*)`,
      'gm',
    );
    const bodies = [...file.matchAll(rule)].map(([, needs = '', lines = '']) => {
      const before = needs.replace(/#.*/, '').trim();
      return `${before && `${words[0]} ${before}`}${lines.replace(/\$[({]MAKE[)}]/g, 'make').replace(/^\s+[@-]+/gm, '\n')}`;
    });
    return { name, body: elsewhere || bodies.length === 0 ? undefined : bodies.join('\n') };
  });
}

function composerScripts(tree: SourceTree, words: readonly string[]): Task[] {
  const name = operands(words).find((word) => !/^run(-script)?$/.test(word)) ?? '';
  try {
    const body = Composer.parse(JSON.parse(tree.read('composer.json'))).scripts[name];
    return body
      ? [
          {
            name,
            body: [body]
              .flat()
              .join('\n')
              .replace(/^@(php )?/gm, (_, php) => (php ? '' : 'composer ')),
          },
        ]
      : [];
  } catch {
    return [];
  }
}

function toxEnvironments(tree: SourceTree, words: readonly string[]): Task[] {
  const names = /(?:^| )-[es] ?([\w,.-]+)/.exec(words.join(' '))?.[1]?.split(',') ?? [];
  return names.map((name) => ({ name, body: tree.read('tox.ini').split(`[testenv:${name}]`)[1]?.split(/^\[/m)[0] }));
}

/** The project's scripts that a command starts. */
export function tasksOf(tree: SourceTree, words: readonly string[]): Task[] {
  const [program = '', second = ''] = words;
  const unread = (names: string[]): Task[] => names.map((name) => ({ name }));
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) return packageScripts(tree, words);
  if (/^(run-[sp]|npm-run-all2?|concurrently)$/.test(program)) return scriptsMatching(tree, words);
  if (program === 'make') return recipes(['GNUmakefile', 'makefile', 'Makefile'].map(tree.read).join('\n'), words);
  if (program === 'just') return recipes(tree.read('justfile') || tree.read('Justfile'), words);
  if (program === 'composer') return composerScripts(tree, words);
  if (/^(tox|nox)$/.test(program)) return toxEnvironments(tree, words);
  if (/^(rake|turbo|task|poe)$/.test(program)) return unread(operands(words).filter((word) => word !== 'run'));
  if (program === 'deno' && second === 'task') return unread(words.slice(2, 3));
  const path = /^(bash|sh|node|python3?|ruby)$/.test(program) ? second : program;
  const isOwnFile = /[/.]/.test(path) && /^[\w./-]+$/.test(path) && !/^\/|\.\./.test(path) && tree.tracks(path);
  if (!isOwnFile) return [];
  const text = tree.read(path);
  const isShell = /\.(ba)?sh$/.test(path) || /^(ba)?sh$/.test(program) || /^#!.*sh\b/.test(text);
  return [{ name: posix.basename(path).replace(/\.\w+$/, ''), body: isShell ? text : undefined }];
}

/** What stands before a program only to find it, or to set its variables. */
const LAUNCHER =
  /^(?:\w+=(?:"[^"]*"|'[^']*'|\S*) |(?:env|time|cross-env|npx(?: -y| --yes| --no-install)?|bunx|uvx|pipx run|(?:npm|pnpm|yarn|bundle|composer) exec(?: --)?|(?:poetry|pipenv|pdm) run|uv run(?: --(?:group|extra|with|python|only-group|package) \S+| -\S+)*|(?:\S*\/)?python[\d.]*(?: -[WX] ?\S+)* -I?m|coverage run(?: --\S+)* -m|php) |(?:\.\/)?(?:node_modules\/\.bin|vendor\/bin|\.?venv\/bin)\/|(?:\.\/)?bin\/(?=(?:rails|rake|rspec|rubocop|brakeman)\b))+/;

/** A command from its program on: `npx eslint .` gives `eslint .`. */
export const unwrapped = (command: string): string => command.trim().replace(LAUNCHER, '');

export const wordsOf = (command: string): string[] => unwrapped(command).replace(/["']/g, '').split(/\s+/);

/** A command and every line of the scripts that it reaches, as far as they can be followed. */
export function expand(tree: SourceTree, command: string, seen = new Set<string>(), depth = 0): string[] {
  if (seen.has(command) || depth > DEEPEST) return [];
  seen.add(command);
  const inner = tasksOf(tree, wordsOf(command))
    .flatMap(({ body = '' }) => body.replace(/^\s*(#|\/\/).*/gm, '').split(/\n|&&|\|\||;/))
    .map((line) => line.trim())
    .filter((line) => line !== '' && !/^(echo|printf)\b[^|>]*$/.test(line));
  return [command, ...inner.flatMap((line) => expand(tree, line, seen, depth + 1))];
}
