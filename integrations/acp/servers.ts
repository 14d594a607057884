import type { McpServer } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod';
import { parseInput } from '../../bus/protocol/core/fields.ts';
import { findOnPath } from '../../workspace/detect/missing.ts';

const pairs = z
  .record(z.string(), z.string())
  .default({})
  .transform((record) => Object.entries(record).map(([name, value]) => ({ name, value })));

const server = z.union([
  z.object({
    // The protocol wants a full path.
    command: z.string().transform((program) => findOnPath(program) ?? program),
    args: z.array(z.string()).default([]),
    env: pairs,
  }),
  z.object({
    type: z.enum(['http', 'sse']).or(z.literal('streamable-http').transform(() => 'http' as const)),
    url: z.string(),
    headers: pairs,
  }),
]);

/** Fills in variables as `.mcp.json` does. One that is not set, and has no default, stays as it is written. */
function expanded(value: unknown, env: NodeJS.ProcessEnv): unknown {
  const fill = (written: string, name: string, otherwise?: string): string => env[name] ?? otherwise ?? written;
  return JSON.parse(JSON.stringify(value), (_, each) =>
    typeof each === 'string' ? each.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, fill) : each,
  );
}

/** A role's `mcpServers`, which are written as in `.mcp.json`, in the protocol's form. */
export function serversOf(configured: Record<string, unknown> = {}, env: NodeJS.ProcessEnv = {}): McpServer[] {
  return Object.entries(configured).map(([name, each]) => ({
    name,
    ...parseInput(server, expanded(each, env), `The MCP server "${name}"`),
  }));
}
