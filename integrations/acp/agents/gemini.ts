import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod';
import type { ToolCall } from '../../../roles/guards/types.ts';
import { SHELL } from '../calls.ts';
import { type Agent, type Launch, type LaunchContext, ownFolder } from './agent.ts';

// Priority 350 outranks `tools.allowed`, which skips a prompt, but not `tools.exclude`.
// A subagent's calls are never submitted, and nobody is at the terminal to answer a question or approve a plan.
const POLICY = `
[[rule]]
toolName = "*"
decision = "ask_user"
priority = 350

[[rule]]
toolName = ["invoke_agent", "ask_user", "enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 360
`;

const mcpCall = z.object({
  'gemini-cli': z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});

function launch({ folder, model, servers }: LaunchContext): Launch {
  const policy = join(folder, 'policy.toml');
  writeFileSync(policy, POLICY);
  // Whatever the policy, it submits no call to a server that the person trusts. Their own list could also leave out Quintet's.
  const only = ['--allowed-mcp-server-names', ['quintet', ...servers].join()];
  return {
    args: ['--policy', policy, '--approval-mode', 'default', ...only, ...(model ? ['--model', model] : [])],
    // In a folder that it does not trust, it starts no MCP server. A relaunch would only double its start-up.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true', GEMINI_CLI_NO_RELAUNCH: 'true' },
  };
}

/** Gemini sends no raw input. A command is the call's title, and its folder starts the explanation. */
function readCall({ kind, title, content, _meta }: ToolCallUpdate, cwd: string): ToolCall | undefined {
  const mcp = mcpCall.safeParse(_meta).data?.['gemini-cli'].mcp;
  if (mcp) return { kind: 'mcp', server: mcp.server_name, name: mcp.tool_name, tool: mcp.tool_name, cwd };
  if (kind !== 'execute' || !title) return undefined;
  const [first] = content ?? [];
  const explanation = first?.type === 'content' && first.content.type === 'text' ? first.content.text : '';
  const folder = /^\[in (.*?)\]( \(| \[background\]$|$)/s.exec(explanation)?.[1] ?? '.';
  return { kind: 'run', shell: SHELL, command: title, tool: 'run_shell_command', cwd: resolve(cwd, folder) };
}

export const gemini = (): Agent => ({
  name: 'Gemini',
  command: ['gemini', '--acp'],
  howToInstall: 'Run `npm install -g @google/gemini-cli`.',
  howToLogIn: 'Run `gemini` and sign in, or set GEMINI_API_KEY.',
  ownFiles: ownFolder(
    join(process.env.GEMINI_CLI_HOME ?? homedir(), '.gemini'),
    'settings.json trustedFolders.json .env GEMINI.md hooks policies agents commands skills extensions',
  ),
  toolTimeout: 600_000,
  submitsEveryCall: true,
  launch,
  readCall,
});
