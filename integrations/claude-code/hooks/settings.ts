import type { Role } from '../../../bus/protocol/core/address.ts';
import { nodeCommand, quintetBin } from '../../../workspace/installation.ts';
import { BRIEF_PARTS } from './brief-parts.ts';

/** In seconds: about the longest that a timer can count. */
export const FOR_EVER = 2_000_000;

/** What a wake-up shows in the terminal, and what tells it from Claude Code's other notifications. */
export const WAKE_SUMMARY = 'Quintet has work for you';

export const HOOKS_BLOCKED =
  'Claude Code does not call Quintet’s hooks, so the role would run with no guards. Add "http://127.0.0.1:*" to `allowedHttpHookUrls` in its settings; `allowManagedHooksOnly` must be off, and a proxy at `sandbox.network.httpProxyPort` must reach 127.0.0.1.';

const STATUS_REFRESH_SECONDS = 5;

const TOOL_EVENTS = ['PreToolUse', 'PermissionRequest', 'PermissionDenied', 'PostToolBatch'];
/** One of these follows a call that has really run, and neither follows one that was denied. */
export const RAN_EVENTS = ['PostToolUse', 'PostToolUseFailure'];
const TERMINAL_EVENTS = ['UserPromptExpansion', 'CwdChanged'];
/** Esc and API errors fire no Stop, so the waiting hook is armed again on every one of these. */
const TURN_EVENTS = ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure', 'FileChanged'];

export type Hooks = Record<string, { matcher?: string; hooks: object[] }[]>;

export function hooksFor(events: string[], hooks: (event: string) => object[]): Hooks {
  return Object.fromEntries(events.map((event) => [event, [{ hooks: hooks(event) }]]));
}

/** Tells which shell commands a Tester has run, as those are replayed without asking. */
function afterShellCommands(hook: object): Hooks {
  return Object.fromEntries(RAN_EVENTS.map((event) => [event, [{ matcher: 'Bash|PowerShell', hooks: [hook] }]]));
}

function commandHooks(command: string, args: string[]): { run: object; wait: object } {
  const run = { type: 'command', command, args, timeout: FOR_EVER };
  const wake = { asyncRewake: true, rewakeSummary: WAKE_SUMMARY, rewakeMessage: 'Your brief:' };
  return { run, wait: { ...run, args: [...args, '--wait'], ...wake } };
}

/** After a compaction a brief may need more hooks than the one that every SessionStart has. */
function laterParts(command: string, args: string[]): Hooks[string][number] {
  const parts = Array.from({ length: BRIEF_PARTS - 1 }, (_, at) => String(at + 2));
  return { matcher: 'compact', hooks: parts.map((part) => commandHooks(command, [...args, '--part', part]).run) };
}

/** The hooks of the plugin by itself, where each one is a process. `hooks/hooks.json` is this, written out. */
export function pluginHooks(): { hooks: Hooks } {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in
  const args = ['${CLAUDE_PLUGIN_ROOT}/bin/quintet.cjs', 'hook'];
  const { run, wait } = commandHooks('node', args);
  return {
    hooks: {
      ...hooksFor([...TOOL_EVENTS, ...TERMINAL_EVENTS], () => [run]),
      ...hooksFor(TURN_EVENTS, () => [run, wait]),
      SessionStart: [{ hooks: [run, wait] }, laterParts('node', args)],
      ...afterShellCommands(run),
    },
  };
}

/** The settings by which a launched Claude Code reaches its launcher. */
export function hookSettings({
  url,
  endpoint,
  terminal,
  role,
  more,
}: {
  url: string;
  endpoint: string;
  terminal: boolean;
  role: Role;
  /** These come after its own. */
  more: Hooks;
}): object {
  const served = { type: 'http', url: `${url}/hook`, timeout: FOR_EVER };
  const args = [quintetBin, 'hook', '--seat', endpoint];
  const { run, wait } = commandHooks(process.execPath, args);
  const statusLine = {
    type: 'command',
    command: nodeCommand([...args, '--status']),
    refreshInterval: STATUS_REFRESH_SECONDS,
  };
  // SessionStart cannot be served. It is left out for `/clear`, which SessionEnd reports with no process to wait for.
  const start = { matcher: 'startup|resume|fork|compact', hooks: [run, wait] };
  const rest = laterParts(process.execPath, args);
  const hooks: Hooks = {
    ...hooksFor([...TOOL_EVENTS, ...(terminal ? [...TERMINAL_EVENTS, 'SessionEnd'] : [])], () => [served]),
    ...(role === 'tester' && afterShellCommands(served)),
    ...(terminal
      ? { ...hooksFor(TURN_EVENTS, () => [served, wait]), SessionStart: [start, rest] }
      : { SessionStart: [{ matcher: 'compact', hooks: [run] }, rest], UserPromptSubmit: [{ hooks: [served] }] }),
  };
  for (const [event, groups] of Object.entries(more)) hooks[event] = [...(hooks[event] ?? []), ...groups];
  return {
    // The person's settings may have switched hooks off, and the guards with them.
    disableAllHooks: false,
    hooks,
    ...(terminal && { statusLine }),
  };
}
