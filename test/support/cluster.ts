import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { clusterIn } from '../../scripts/support/nats.ts';
import { scratchDir } from './scratch.ts';

/** Three running servers, which are stopped when the test ends. */
export async function natsCluster() {
  const servers = await clusterIn(scratchDir());
  onTestFinished(async () => void (await Promise.all(servers.map((server) => server.kill()))));
  return Promise.all(servers.map((server) => server.start()));
}

/** A way to these servers that can be cut, as a network is: bytes stop, and nothing says so. */
export async function cableTo(servers) {
  const sockets = new Set();
  let isCut = false;
  const listen = async ({ port }) => {
    const proxy = createServer((near) => {
      const far = connect(port, '127.0.0.1');
      for (const [from, to] of [
        [near, far],
        [far, near],
      ]) {
        sockets.add(from);
        from.on('data', (bytes) => isCut || to.write(bytes));
        from.on('error', () => {}).on('close', () => isCut || to.destroy());
      }
    });
    onTestFinished(() => void proxy.close());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    return `nats://127.0.0.1:${proxy.address().port}`;
  };
  const dropAll = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(dropAll);
  return {
    url: (await Promise.all(servers.map(listen))).join(','),
    cut() {
      isCut = true;
    },
    mend() {
      isCut = false;
      dropAll();
    },
  };
}
