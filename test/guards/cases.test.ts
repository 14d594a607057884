import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GUARDS } from '../../roles/guards/registry.ts';
import { guardedTeam } from './stage.ts';

const FOLDER = new URL('../fixtures/guards/', import.meta.url);

/** See the README beside the cases for their format. */
function casesIn(file) {
  let section = {};
  return readFileSync(new URL(file, FOLDER), 'utf8')
    .split(/\r?\n/)
    .flatMap((line) => {
      const [, label, role, inMain] = /^## (\S+)(?: as (\S+))?( in main)?$/.exec(line) ?? [];
      if (label) section = { label, role, inMain: Boolean(inMain) };
      if (label || line === '') return [];
      const [, tool = 'Bash', text] = /^(?:@(\S+) )?(.*)$/s.exec(line.replaceAll('⏎', '\n'));
      const input = ['Bash', 'PowerShell', 'Monitor'].includes(tool) ? { command: text } : JSON.parse(text);
      return [{ ...section, line, call: { tool, input } }];
    });
}

test('every labelled call is allowed, or denied by the group that it names', async () => {
  const { verdict } = await guardedTeam({ everyone: true });
  const cases = readdirSync(FOLDER)
    .filter((file) => file.endsWith('.txt'))
    .flatMap(casesIn);
  const wrong = [];
  const spoke = new Set();
  for (const { label, line, call, ...who } of cases) {
    const got = await verdict(call, who);
    spoke.add(got);
    if (got.split('/')[0] !== label) wrong.push(`${label}, but ${got}: ${line}`);
  }
  expect(wrong).toEqual([]);
  const silent = GUARDS.map(({ group, id }) => `${group}/${id}`).filter((guard) => !spoke.has(guard));
  expect(silent).toEqual(['destructive/stash', 'conventionalCommits/message', 'noCoAuthor/trailer', 'lanes/scope']);
});
