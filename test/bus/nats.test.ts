import { expect } from 'vitest';
import { logStream, note, rows, texts } from '../support/logs.ts';
import { withNats } from '../support/nats.ts';
import { until } from '../support/repo.ts';

withNats('a line whose acknowledgement is lost is stored once', async () => {
  const log = await logStream(rows(1));
  const store = await log.store();
  const write = store.link.write.bind(store.link);
  store.link.write = async (text, after) => {
    if (await write(text, after)) throw new Error('timeout');
    return false;
  };
  expect((await (await log.open(store)).send(note('mine'))).seq).toBe(2);
  expect(await texts(await log.open())).toEqual(['note 1', 'mine']);
});

withNats('a stream that is deleted under a running team is named as such', async () => {
  const log = await logStream(rows(3));
  const bus = await log.open();
  await log.replace('');
  await expect(bus.send(note('more'))).rejects.toThrow('was deleted');
});

withNats('a key that is renewed outlives one that is not', async () => {
  const log = await logStream('', 3000);
  const [renewing, silent, judge] = [await log.open(), await log.open(), await log.open()];
  const marks = [await renewing.store.presence.announce(), await silent.store.presence.announce()];
  await silent.store.link.close();
  await until(async () => !(await judge.store.presence.isAlive(marks[1])));
  expect(await judge.store.presence.isAlive(marks[0])).toBe(true);
});
