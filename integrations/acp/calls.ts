import { resolve } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod';
import type { ToolCall } from '../../roles/guards/types.ts';
import { shellQuoted } from '../../workspace/installation.ts';

export const SHELL = process.platform === 'win32' ? 'powershell' : 'posix';

const word = z.string().optional().catch(undefined);
const commandLine = z
  .union([z.string(), z.array(z.string()).transform((words) => words.map(shellQuoted).join(' '))])
  .optional()
  .catch(undefined);

/** The protocol leaves a tool's input to the agent. These are the names that agents commonly use. */
const rawInput = z
  .object({
    ...{ command: commandLine, cmd: commandLine, cwd: word, workdir: word },
    ...{ path: word, file_path: word, filePath: word, filepath: word, server: word, tool: word },
  })
  .partial()
  .catch({});

/** How agents spell one of Quintet's tools: `mcp__quintet__note`, `quintet_note`, `mcp.quintet.note`. */
const OWN_TOOL = /^(?:mcp[_.]+)?(quintet)[_./]+([\w-]+)$/;
const MCP_TOOL = /^mcp__([\w-]+?)__([\w-]+)$/;

const FILE_KINDS = new Map<unknown, 'read' | 'write'>([
  ['read', 'read'],
  ['search', 'read'],
  ['edit', 'write'],
  ['delete', 'write'],
  ['move', 'write'],
]);

/** It `isVague` if the agent has not said which command it runs, or which file it reads. A title only describes that. */
export type AgentCall = ToolCall & { isVague?: boolean };

/** A call that an agent asks leave to make, as the guards judge it. The model writes its input, but not its kind. */
export function toolCallOf(call: ToolCallUpdate, sessionFolder: string): AgentCall {
  const input = rawInput.parse(call.rawInput);
  const tool = call.name ?? call.kind ?? 'other';
  const cwd = resolve(sessionFolder, input.cwd ?? input.workdir ?? '.');
  const command = input.command ?? input.cmd;
  const named = [
    ...(call.locations ?? []).map(({ path }) => path),
    ...(call.content ?? []).flatMap((part) => (part.type === 'diff' ? [part.path] : [])),
    ...[input.path, input.file_path, input.filePath, input.filepath].filter((path) => path !== undefined),
  ];
  const paths = [...new Set(named)];
  const kind = FILE_KINDS.get(call.kind);
  // An editor's `command` is one word, such as `create`, and no shell's.
  if (kind && paths.length > 0 && !/\W/.test(command ?? '')) return { kind, paths, tool, cwd };
  if (input.server && input.tool && !command) return { kind: 'mcp', server: input.server, name: input.tool, tool, cwd };
  if (command !== undefined || call.kind === 'execute')
    return { kind: 'run', shell: SHELL, command: command ?? call.title ?? '', tool, cwd, isVague: !command };
  if (kind) return { kind, paths, tool, cwd, isVague: call.kind === 'read' };
  const label = call.name ?? call.title ?? '';
  const [, server, name] = OWN_TOOL.exec(label) ?? MCP_TOOL.exec(label) ?? [];
  return server && name ? { kind: 'mcp', server, name, tool, cwd } : { kind: 'other', prompts: [], tool, cwd };
}
