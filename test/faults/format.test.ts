import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { messageFor } from '../../bus/protocol/catalogue.ts';
import { BUS, jsonLines, teamRepo } from '../support/repo.ts';

// A simulated team's log, frozen as format version 1 wrote it. It must never be edited.
const log = readFileSync(new URL('../fixtures/format-1/bus.jsonl', import.meta.url), 'utf8');

test('a log in format version 1 opens whole, means the same, and can be added to', async () => {
  const repo = await teamRepo();
  repo.write({ [BUS]: log });
  expect(jsonLines(log).filter((line) => !messageFor(line.type)?.read(line))).toEqual([]);
  expect(jsonLines(await repo.quintet('log', '--json'))).toEqual(jsonLines(log));
  expect((await repo.status()).stories.map(({ stage }) => stage)).toEqual([
    'merged',
    'verified',
    'code-review',
    'building',
  ]);
  await repo.quintet('note', 'tester', 'Hello');
  expect(repo.busText().startsWith(log)).toBe(true);
});
