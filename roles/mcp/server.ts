import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { messageOf } from '../../bus/protocol/errors.ts';
import { version } from '../../package.json';
import type { Who } from '../claude/launch.ts';
import type { Team } from '../team.ts';
import { callTool, listTools } from './tools.ts';

export type Player = Who & { team: Team };

export interface McpOptions {
  /** Undefined while there is no role, and then there are no tools. */
  player(): Player | undefined;
  /** Called once a role's tools have been sent. */
  onListed?(): void;
}

export interface Mcp {
  toolsChanged(): Promise<void>;
  /** Resolves when the client has gone, or `signal` has aborted. */
  closed: Promise<void>;
}

export function serveMcp({ player, onListed }: McpOptions, signal: AbortSignal): Mcp {
  let server: Server | undefined;
  const handle = serveStdio(() => {
    server = new Server({ name: 'quintet', version }, { capabilities: { tools: { listChanged: true } } });
    server.setRequestHandler('tools/list', () => {
      const role = player()?.role;
      if (role && onListed) setImmediate(onListed);
      return { tools: role ? listTools(role) : [] };
    });
    server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
      const who = player();
      try {
        if (!who) throw new Error('No role has been taken here.');
        return {
          content: [
            { type: 'text', text: await callTool(who.team, who, params.name, params.arguments, mcpReq.signal) },
          ],
        };
      } catch (error) {
        return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
      }
    });
    return server;
  });
  const ended = new Promise((resolve) => {
    process.stdin.once('end', resolve).once('close', resolve);
    signal.addEventListener('abort', resolve);
    if (signal.aborted) resolve(undefined);
  });
  return { toolsChanged: async () => server?.sendToolListChanged(), closed: ended.then(() => handle.close()) };
}
