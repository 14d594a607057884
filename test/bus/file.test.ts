import { mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { logFile, note, row, rows, texts } from '../support/logs.ts';

test('a lock whose holder is gone holds a writer up only briefly', async () => {
  const { path, open } = logFile();
  mkdirSync(`${path}.lock`);
  expect((await (await open()).send(note('through'))).seq).toBe(1);
});

test('damaged lines, however long, are reported and take no neighbour with them', async () => {
  const huge = `${'x'.repeat(5_000_000)}\n`;
  const bus = await logFile(
    `\ufeff${row(1)}{"seq":2,"id\n${row(2).replace('\n', '\r\n')}\n${huge}[]\n${row(3)}{"torn`,
  ).open();
  await bus.send(note('after'));
  expect(await texts(bus)).toEqual(['note 1', 'note 2', 'note 3', 'after']);
  expect(bus.store.damage().count).toBe(4);
});

test.each([
  ['deleted', (path) => rmSync(path)],
  ['truncated', (path) => truncateSync(path, 10)],
  ['replaced', (path) => writeFileSync(path, rows(5).replaceAll('"id":"id', '"id":"ID'))],
])('a log that is %s under a running team is named as such', async (what, harm) => {
  const { path, open } = logFile(rows(3));
  const bus = await open();
  harm(path);
  await expect(bus.send(note('more'))).rejects.toThrow(`was ${what}`);
});
