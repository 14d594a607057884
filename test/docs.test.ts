import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { configSchema } from '../workspace/config.ts';
import { isCommand } from './support/commands.ts';
import { needs } from './support/needs.ts';
import { playedRepo } from './support/players.ts';
import { packageRoot } from './support/repo.ts';

const PAGES = [
  'README.md',
  ...readdirSync(join(packageRoot, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const textOf = (page) => readFileSync(join(packageRoot, page), 'utf8');
const found = (page, pattern) => [...textOf(page).matchAll(pattern)].map(([, part]) => part);
const blocks = (page, language) => found(page, new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'));
const commandsIn = (page) => blocks(page, 'sh').flatMap((block) => block.match(/^quintet .*/gm) ?? []);

const STORY = '# Export as CSV\n\n## Acceptance criteria\n\n- It prints a header\n';

needs('sh')('the commands on each page run, in order, in a new repository', async () => {
  const walks = {
    'README.md': ['merged'],
    'docs/bus.md': ['plan-review'],
    'docs/stories.md': ['pr-open'],
    'docs/sprints.md': ['planning', 'waiting'],
  };
  for (const [page, stages] of Object.entries(walks)) {
    const { repo } = await playedRepo();
    const [manifest] = blocks('docs/sprints.md', 'yaml');
    repo.write({
      'ideas/csv.md': STORY,
      'implementations/stories/csv.md': STORY,
      'implementations/sprints/exports/manifest.yaml': manifest,
    });
    // `up` needs terminals, and is run in test/claude/.
    const script = commandsIn(page).filter((line) => !line.startsWith('quintet up'));
    await execa('sh', ['-ec', script.join('\n')], { cwd: repo.root, env: repo.env, extendEnv: false, stdin: 'ignore' });
    expect(
      (await repo.status()).stories.map(({ stage }) => stage),
      page,
    ).toEqual(stages);
  }
});

test.each(PAGES)('%s names only commands, flags, files and config that exist', (page) => {
  const commands = [...commandsIn(page), ...found(page, /`(quintet [a-z][^`\n]*)`/g)];
  const words = (command) =>
    command
      .replace(/"[^"]*"|'[^']*'| #.*|[[\]]/g, '')
      .split(/ +/)
      .slice(1);
  expect(commands.filter((command) => !isCommand(words(command)))).toEqual([]);
  const links = found(page, /\]\((?!https?:|#)([^)#]+)/g);
  expect(links.filter((link) => !existsSync(join(packageRoot, dirname(page), link)))).toEqual([]);
  const keys = Object.keys(configSchema().shape);
  const configs = blocks(page, 'json')
    .map((block) => JSON.parse(block))
    .filter((value) => keys.includes(Object.keys(value)[0]));
  for (const config of configs) expect(configSchema().safeParse(config).error?.message).toBeUndefined();
});
