import { join } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import type { ToolCall } from '../../../roles/guards/types.ts';
import type { OwnFiles } from '../../../workspace/agents.ts';

/** What one start of an agent is for. */
export interface LaunchContext {
  /** A folder for its files, which is removed afterwards. */
  folder: string;
  model?: string;
  /** The MCP server with the role's tools. */
  tools?: { command: string; args: string[] };
  /** The names of the role's own MCP servers. */
  servers: string[];
}

/** What to add to an agent's command and environment. */
export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** These give it the role's tools, so the session need not. */
  hasTools?: boolean;
}

/** How to start and understand one agent. Only the first six members are needed for one that keeps to the protocol. */
export interface Agent {
  name: string;
  command: string[];
  /** Sentences for the person. */
  howToInstall: string;
  howToLogIn: string;
  /** What the sandbox lets it write of its own. */
  ownFiles: OwnFiles;
  /** How long it waits for one of Quintet's tools before it gives up on the call. */
  toolTimeout: number;
  /** Quintet has it submit every call, so a request does not mean that the agent itself sees a risk. */
  submitsEveryCall?: boolean;
  /** An agent with this member is given its model here, and any other through the session. */
  launch?(context: LaunchContext): Launch;
  /** Reads a permission request in which the agent leaves out the protocol's usual fields. */
  readCall?(call: ToolCallUpdate, cwd: string): ToolCall | undefined;
  /** For an agent that submits its calls through a hook: reads all that a call does, and words a denial. It also runs for each prompt. */
  hook?: { read(event: unknown): ToolCall[]; deny(reason: string): object };
}

/** An agent's folder, less the settings in it that it would obey when the person next starts it. */
export function ownFolder(folder: string, settings: string): OwnFiles {
  return { folders: [folder], settings: settings.split(' ').map((name) => join(folder, name)) };
}
