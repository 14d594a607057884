import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { unprepared } from '../../monitors/misses.ts';
import { tryGit } from '../../workspace/git/git.ts';
import { clonesOf, natsServer, withNats } from '../support/nats.ts';
import { needs } from '../support/needs.ts';
import { gitRepo, teamRepo } from '../support/repo.ts';
import { storyAt } from '../support/story.ts';

const hangUp = (socket) => socket.end();
const reset = (socket) => socket.resetAndDestroy();
const answer = (status) => (socket) => socket.end(`HTTP/1.1 ${status} No\r\ncontent-length: 0\r\n\r\n`);

/** The address of a server that does this with each request. */
async function serverThat(react) {
  const server = createServer((socket) => socket.on('error', () => {}).once('data', () => react(socket)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** How a turn ends whose fetch met such a server. */
async function endingAt(scheme, react, { asProxy = false, timeout = 30_000 } = {}) {
  const host = await serverThat(react);
  vi.stubEnv('no_proxy', asProxy ? 'other.invalid' : '*');
  vi.stubEnv('GIT_SSH_COMMAND', 'ssh -F none');
  const args = ['-c', `http.proxy=${asProxy ? host : ''}`, 'fetch', `${scheme}://${host}/repo.git`];
  return unprepared((await tryGit(gitRepo().root, args, { timeout })).problem).ending;
}

test.each([
  ['hangs up', 'outage', 'https', hangUp],
  ['resets the connection', 'outage', 'http', reset],
  ['says nothing', 'outage', 'http', () => {}, { timeout: 500 }],
  ['is down behind its gateway', 'outage', 'http', answer(503)],
  ['is down behind a proxy', 'outage', 'https', answer(502), { asProxy: true }],
  ['forbids it', 'failed', 'http', answer(403)],
])('a fetch from a server that %s ends a turn as %s', async (_, ending, scheme, react, options) => {
  expect(await endingAt(scheme, react, options)).toBe(ending);
});

needs('ssh')('a fetch whose ssh is cut off is an outage', async () => {
  expect([await endingAt('ssh', hangUp), await endingAt('ssh', reset)]).toEqual(['outage', 'outage']);
});

withNats('an approved merge outlasts a dropped network, but not a refusal by origin', async () => {
  const { remote, clones } = clonesOf(['laptop'], { bus: { url: (await natsServer()).url } });
  const [laptop] = clones;
  await storyAt(laptop, 'pr-open', { lane: 'tiny' });
  const hook = (code) => writeFileSync(remote.path('hooks/pre-receive'), `#!/bin/sh\nexit ${code}\n`, { mode: 0o755 });
  hook(1);
  expect((await laptop.run(['merge', '001'])).stderr).toContain('origin would not take the merge');
  hook(0);

  laptop.git('remote', 'set-url', '--push', 'origin', `http://${await serverThat(reset)}/repo.git`);
  expect((await laptop.run(['merge', '001'])).stderr).toContain('your approval stands');
  laptop.git('remote', 'set-url', '--push', 'origin', remote.root);
  await laptop.quintet('clerk', '--once');
  expect(remote.git('ls-tree', '--name-only', 'main')).toContain('greeting-001.txt');
});

/** A team whose set-up cannot reach its registry once the file `cause` is checked out, until `reconnect`. */
async function teamOffline(cause, config) {
  const online = join(gitRepo().root, 'online');
  const setup = [`test ! -e ${cause} || test -e '${online}' || { echo 'npm error code ENOTFOUND'; exit 1; }`];
  return { repo: await teamRepo({ config: { setup, ...config } }), reconnect: () => writeFileSync(online, '') };
}

test('adopted work waits for a set-up that lacks the network, and is not sent to the developer', async () => {
  const { repo, reconnect } = await teamOffline('new.txt');
  repo.git('switch', '--quiet', '--create', 'theirs');
  repo.commit({ 'new.txt': 'New\n' });
  await repo.quintet('adopt', 'theirs');
  await repo.run(['clerk', '--once']);
  expect(repo.lines('work-returned')).toEqual([]);
  reconnect();
  await repo.quintet('clerk', '--once');
  expect(repo.lines('story-done')).toHaveLength(1);
});

test('a check after a merge waits for a set-up that lacks the network, and files no bug', async () => {
  const { repo, reconnect } = await teamOffline('later.txt', { afterMerge: ['git --version'] });
  await storyAt(repo, 'pr-open', { lane: 'tiny' });
  repo.git('merge', '--quiet', (await repo.json('story', 'show', '1')).branch);
  repo.commit({ 'later.txt': 'Later\n' });
  await repo.run(['clerk', '--once']);
  expect([repo.lines('story-merged').length, repo.lines('after-merge-failed'), repo.lines('story-tidied')]).toEqual([
    1,
    [],
    [],
  ]);
  reconnect();
  await repo.quintet('clerk', '--once');
  expect(repo.lines('story-tidied')).toHaveLength(1);
});
