// Codex has no mode in which it asks before every command. So it is told never to ask, and a hook submits each call.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { isRecord } from '../../../bus/protocol/core/line.ts';
import type { ToolCall } from '../../../roles/guards/types.ts';
import { quintetBin, shellQuoted } from '../../../workspace/installation.ts';
import { SHELL } from '../calls.ts';
import { type Agent, type Launch, type LaunchContext, ownFolder } from './agent.ts';

/** The hook waits for the person, and a tool for the checks. */
const WAIT_SECONDS = 7 * 24 * 3600;

/** Where Codex takes settings from the command line to be. */
const FLAGS_FILE = process.platform === 'win32' ? 'C:\\<session-flags>\\config.toml' : '/<session-flags>/config.toml';

const hookEvent = z.object({ tool_name: z.string().optional(), tool_input: z.unknown().optional(), cwd: z.string() });
const toolInput = z
  .object({ command: z.string().default(''), path: z.string().default('') })
  .catch({ command: '', path: '' });

/** Codex also applies a patch that is given to `apply_patch` in the shell, with or without a `cd` before it. */
const SHELL_PATCH = /^(?:\s*cd\s+(["']?)(.+?)\1\s*&&)?.*?\bapply_?patch\b/s;

function filesIn(patch: string): string[] {
  const named = patch.matchAll(/^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)/gm);
  return [...named].map(([, file = '']) => file.trim());
}

function readCommand(command: string, tool: string, cwd: string): ToolCall[] {
  const run: ToolCall = { kind: 'run', shell: SHELL, command, tool, cwd };
  const paths = filesIn(command);
  const patch = paths.length > 0 && SHELL_PATCH.exec(command);
  return patch ? [{ kind: 'write', paths, tool, cwd: resolve(cwd, patch[2] ?? '.') }, run] : [run];
}

function readHook(event: unknown): ToolCall[] {
  const { tool_name: tool, tool_input, cwd } = hookEvent.parse(event);
  if (tool === undefined) return [];
  const { command, path } = toolInput.parse(tool_input);
  if (tool === 'Bash') return readCommand(command, tool, cwd);
  if (tool === 'view_image') return [{ kind: 'read', paths: [path], tool, cwd }];
  if (tool === 'apply_patch') return [{ kind: 'write', paths: filesIn(command), tool, cwd }];
  const [prefix, server = '', name = ''] = tool.split('__');
  return [prefix === 'mcp' ? { kind: 'mcp', server, name, tool, cwd } : { kind: 'other', prompts: [], tool, cwd }];
}

function hookCommand(): string {
  const words = [process.execPath, quintetBin].map(shellQuoted).join(' ');
  // Only exit code 2 stops a call, so a hook that crashes must end with that.
  return process.platform === 'win32' ? `& ${words} hook` : `${words} hook || exit 2`;
}

/** Codex runs a hook only if it is also given the hook's hash, which is of its JSON with the keys in order. */
function trustedHooks(): object {
  const hooks = [{ async: false, command: hookCommand(), timeout: WAIT_SECONDS, type: 'command' }];
  const state = ['user_prompt_submit', 'pre_tool_use'].map((event) => {
    const hash = createHash('sha256')
      .update(JSON.stringify({ event_name: event, hooks }))
      .digest('hex');
    return [`${FLAGS_FILE}:${event}:0:0`, { trusted_hash: `sha256:${hash}` }];
  });
  return { UserPromptSubmit: [{ hooks }], PreToolUse: [{ hooks }], state: Object.fromEntries(state) };
}

/** A value as `-c key=value` takes it. */
function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(',')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, each]) => `${JSON.stringify(key)}=${toml(each)}`)
    .join(',')}}`;
}

/** There are two adapters called `codex-acp`. Zed's reads the arguments, and its successor the variables. */
function launch({ model, tools }: LaunchContext): Launch {
  const config = {
    ...(model && { model }),
    // Its own sandbox would refuse a commit, the tools' caches and loopback, and cannot be widened inside Quintet's.
    sandbox_mode: 'danger-full-access',
    approval_policy: 'never',
    hooks: trustedHooks(),
    'features.hooks': true,
    // Otherwise a lost network never ends the turn, and so never pauses the role.
    'features.unbounded_connection_retries': false,
    // A login shell would reset the PATH, which holds `quintet`.
    allow_login_shell: false,
    ...(tools && { 'mcp_servers.quintet': { ...tools, required: true, tool_timeout_sec: WAIT_SECONDS } }),
  };
  return {
    args: Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${toml(value)}`]),
    env: { CODEX_CONFIG: JSON.stringify(config), INITIAL_AGENT_MODE: 'agent-full-access' },
    hasTools: true,
  };
}

export const codex = (): Agent => ({
  name: 'Codex',
  command: ['codex-acp'],
  howToInstall: 'Run `npm install -g @openai/codex @zed-industries/codex-acp`.',
  howToLogIn: 'Run `codex login`.',
  ownFiles: ownFolder(
    process.env.CODEX_HOME ?? join(homedir(), '.codex'),
    'config.toml .env hooks.json hooks rules AGENTS.md AGENTS.override.md agents prompts skills plugins packages',
  ),
  toolTimeout: WAIT_SECONDS * 1000,
  submitsEveryCall: true,
  launch,
  hook: {
    read: readHook,
    deny: (permissionDecisionReason) => ({
      hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason },
    }),
  },
});
