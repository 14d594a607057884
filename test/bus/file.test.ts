import { appendFileSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Bus } from '../../bus/log/bus.ts';
import { FileStore } from '../../bus/log/file.ts';
import { inbox } from '../../bus/protocol/schedule.ts';
import { configSchema } from '../../workspace/config.ts';
import { scratchDir } from '../support/repo.ts';

const row = (seq, id = `id${seq}`, text = `note ${seq}`) =>
  `${JSON.stringify({ seq, id, ts: '2027-01-02T00:00:00.000Z', from: 'human', to: 'tester-*', type: 'note', payload: { text } })}\n`;
const rows = (count) => Array.from({ length: count }, (_, at) => row(at + 1)).join('');
const note = (text) => ({ from: 'human', to: 'tester', type: 'note', payload: { text } });
const texts = async (bus) => (await bus.history(0, () => true)).map(({ payload }) => payload.text);

function logFile(content = '') {
  const path = join(scratchDir(), 'bus.jsonl');
  writeFileSync(path, content);
  const open = async (store = new FileStore(path, () => {})) => {
    const snapshot = { path: `${path}.snapshot`, prepare: () => {} };
    const bus = await Bus.open(store, { now: Date.now, policy: () => configSchema().parse({}), snapshot });
    onTestFinished(() => bus.close());
    return bus;
  };
  return { path, open };
}

test('a line counts only with a higher seq and an id that is no repeat', async () => {
  const bus = await logFile(
    row(1) + row(1, 'late', 'lost the race') + row(2, 'id1', 'repeat') + row(2) + row(5),
  ).open();
  expect(await texts(bus)).toEqual(['note 1', 'note 2', 'note 5']);
  expect(bus.store.damage().count).toBe(0);
});

test('a writer that loses a race, lock or no lock, decides again and is stored once', async () => {
  const { path, open } = logFile();
  const store = new FileStore(path, () => {});
  const append = store.append.bind(store);
  store.append = (line) => {
    if (line.seq === 1) appendFileSync(path, row(1));
    return append(line);
  };
  const bus = await open(store);
  expect((await bus.send(note('mine'))).seq).toBe(2);
  expect(await texts(await open())).toEqual(['note 1', 'mine']);
});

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

test('a snapshot changes nothing: whole, damaged, missing or from another log', async () => {
  const { path, open } = logFile(rows(700));
  await (await open()).send(note('tail'));
  const snapshot = readFileSync(`${path}.snapshot`, 'utf8');
  const { state } = await open();
  expect(state.seq).toBe(701);
  writeFileSync(`${path}.snapshot`, snapshot.replace('"tester-*":[1,', '"tester-*":[9,'));
  expect((await open()).state).toEqual(state);
  rmSync(`${path}.snapshot`);
  expect((await open()).state).toEqual(state);
  writeFileSync(path, rows(800).replaceAll('"id":"id', '"id":"ID').replaceAll('tester', 'tuster'));
  expect(inbox((await open()).state, 'tester-a')).toEqual([]);
});

test('any lines can be read again by their seq', async () => {
  const bus = await logFile(rows(9000)).open();
  const seqs = [1, 255, 256, 257, 4000, 8999, 9000];
  expect((await bus.lines(seqs)).map(({ seq }) => seq)).toEqual(seqs);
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

test('a follower gets the last line of every burst', async () => {
  const { path, open } = logFile();
  const bus = await open();
  const seen = [];
  bus.follow({ lines: (fresh) => seen.push(...fresh.map(({ seq }) => seq)), failed: () => {} });
  for (let seq = 1; seq <= 60; seq++) {
    appendFileSync(path, row(seq));
    if (seq % 3 === 0) await bus.until((state) => state.seq === seq);
  }
  expect(seen).toEqual(Array.from({ length: 60 }, (_, at) => at + 1));
});
