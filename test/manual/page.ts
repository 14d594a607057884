import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect } from 'vitest';
import { packageRoot, until } from '../support/repo.ts';

export const PAGES = [
  'README.md',
  ...readdirSync(join(packageRoot, 'docs'), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name.replaceAll('\\', '/')}` : [],
  ),
];

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

/** A page of the manual, and a reader who types its commands into a shell. Commands are named by how they start. */
export class Page {
  /** What stands in for an address or a port that the page gives as an example. */
  standIns = {};

  constructor(path) {
    this.text = readFileSync(join(packageRoot, path), 'utf8');
    this.nodes = flatten(fromMarkdown(this.text));
    const linesOf = (language) => this.blocks(language).flatMap((block) => block.split('\n'));
    this.commands = [
      ...linesOf('sh').filter((line) => !/^(#|$)/.test(line)),
      ...linesOf('console').flatMap((line) => (line.startsWith('$ ') ? line.slice(2) : [])),
    ];
    this.untried = [...this.commands];
  }

  all(type) {
    return this.nodes.filter((node) => node.type === type);
  }

  blocks(language) {
    return this.all('code').flatMap(({ lang, value }) => (lang === language ? `${value}\n` : []));
  }

  #take(start) {
    const at = this.untried.findIndex((line) => `${line} `.startsWith(`${start} `));
    if (at < 0) throw new Error(`The page has no further command that starts with "${start}".`);
    return this.untried.splice(at, 1)[0];
  }

  #shell(repo, start, before = '', options = { stdin: 'ignore' }) {
    const line = Object.entries(this.standIns).reduce((text, pair) => text.replaceAll(...pair), this.#take(start));
    return execa('sh', ['-c', before + line], {
      cwd: repo.root,
      env: repo.env,
      extendEnv: false,
      all: true,
      reject: false,
      ...options,
    });
  }

  /** Runs a command, which must exit 0 and print what matches. Returns its stdout. */
  async type(repo, start, prints, options) {
    const { exitCode, all, stdout } = await this.#shell(repo, start, '', options);
    expect.soft({ exitCode, all }, start).toEqual({ exitCode: 0, all: expect.stringMatching(prints) });
    return stdout;
  }

  /** Runs the command that opens a `console` block, which must print the rest of that block. */
  async typeShown(repo, start) {
    const block = this.blocks('console').find((each) => each.startsWith(`$ ${start}`));
    expect(await this.type(repo, start, /./)).toBe(block.replace(/.*\n/, '').trimEnd());
  }

  /** Starts a command that runs until it is stopped, and stops it once it has printed what matches and `meanwhile` is done. */
  async watch(repo, start, prints, meanwhile = (_printed) => {}) {
    const child = this.#shell(repo, start, 'exec ', { stdin: 'pipe', buffer: false });
    let printed = '';
    child.all.on('data', (text) => {
      printed += text;
    });
    try {
      await until(
        () => prints.test(printed) || child.exitCode !== null,
        () => `${start} to print ${prints}, after: ${printed}`,
      );
      expect(printed, start).toMatch(prints);
      await meanwhile(printed);
    } finally {
      child.kill();
      await child;
    }
  }

  /** Leaves commands to another test file, which must exist, because they need terminals or are slow. */
  leaveTo(testFile, ...starts) {
    expect(existsSync(join(packageRoot, testFile)), testFile).toBe(true);
    for (const start of starts) this.#take(start);
  }

  /** Leaves out a command whose very words are run from another page. */
  sameAs(path, ...starts) {
    const other = new Page(path).commands.map((line) => line.replace(/ +#.*/, ''));
    for (const start of starts) expect(other, path).toContain(this.#take(start).replace(/ +#.*/, ''));
  }

  /** Leaves out the commands that build, test or measure this package, once their scripts are seen to exist. */
  leaveScripts() {
    const { scripts } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
    for (const line of [...this.untried]) {
      const [start, script] = /^npm (?:run |(?=start|test))([\w:-]+)/.exec(line) ?? [];
      if (script) expect(scripts, this.#take(start)).toHaveProperty([script]);
    }
  }
}
