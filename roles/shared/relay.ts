// A role's environment holds no credentials, yet its `quintet send`, `mcp` and `hook` need the bus. So a long-lived
// process lends them its link, on loopback: this team's log and keys, and nothing else on the server.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Link } from '../../bus/log/nats/link.ts';
import { Fault, messageOf } from '../../bus/protocol/errors.ts';
import type { Project } from '../../workspace/project.ts';
import { post, readSeat, writeSeat } from '../claude/seat.ts';
import { type Route, serve } from '../claude/server.ts';

const POLL_MS = 250;
const reply = z.object({ value: z.unknown().optional(), fault: z.string().optional(), error: z.string().optional() });
const extent = z.object({ first: z.number(), last: z.number(), stamp: z.string() }).nullable();
const rows = z.array(z.object({ position: z.number(), text: z.string() }));

function route<Given>(schema: z.ZodType<Given>, call: (given: Given) => Promise<unknown>): Route {
  return (body) =>
    call(schema.parse(body)).then(
      (value) => ({ value }),
      (error: unknown) => ({ [error instanceof Fault ? 'fault' : 'error']: messageOf(error) }),
    );
}

/** Lends `link` to the roles of this clone. Resolves to the function that stops that. */
export async function lend(project: Project, link: Link): Promise<() => void> {
  const [nothing, key] = [z.tuple([]), z.tuple([z.string().regex(/^\w+$/)])];
  const server = await serve({
    place: route(nothing, async () => link.place),
    extent: route(nothing, () => link.extent()),
    read: route(z.tuple([z.int(), z.int()]), (given) => link.read(...given)),
    write: route(z.tuple([z.string(), z.int()]), (given) => link.write(...given)),
    time: route(nothing, () => link.time()),
    renew: route(key, (given) => link.renew(...given)),
    isHeld: route(key, (given) => link.isHeld(...given)),
    release: route(key, (given) => link.release(...given)),
  });
  const path = project.runPath('relays', new URL(server.url).port);
  writeSeat(path, { url: server.url });
  return () => {
    rmSync(path, { force: true });
    server.close();
  };
}

/** Any lender will do, so a role carries on when one of several stops. */
async function askAny(folder: string, name: string, given: unknown[]): Promise<string> {
  for (const file of existsSync(folder) ? readdirSync(folder) : []) {
    const seat = readSeat(join(folder, file));
    const answer = seat && (await post(seat, name, JSON.stringify(given)).catch(() => undefined));
    if (answer) return answer;
  }
  throw new Error('no process of the team is running in this clone');
}

/** The link that a running process of this clone lends, if one does. */
export async function borrow(project: Project): Promise<Link | undefined> {
  async function ask<Value>(name: string, schema: z.ZodType<Value>, ...given: unknown[]): Promise<Value> {
    const { value, fault, error } = reply.parse(JSON.parse(await askAny(project.path('.run', 'relays'), name, given)));
    if (fault !== undefined) throw new Fault(fault);
    if (error !== undefined) throw new Error(error);
    return schema.parse(value);
  }
  const place = await ask('place', z.string()).catch(() => undefined);
  if (place === undefined) return undefined;
  return {
    place,
    extent: () => ask('extent', extent),
    read: (from, to) => ask('read', rows, from, to),
    write: (text, after) => ask('write', z.boolean(), text, after),
    time: () => ask('time', z.number()),
    renew: (key) => ask('renew', z.unknown(), key),
    isHeld: (key) => ask('isHeld', z.boolean(), key),
    release: (key) => ask('release', z.unknown(), key),
    listen(changed) {
      const poll = setInterval(changed, POLL_MS);
      return () => clearInterval(poll);
    },
    close: async () => {},
  };
}
