// Every hook loads this, so it imports little.
import { join } from 'node:path';

/**
 * The endpoint file of the plugin's server. It is named after the Claude Code process, so that it outlasts `/clear`.
 * Only a hook is told that process's id.
 */
export function pluginEndpointFile(claude = Number(process.env.CLAUDE_PID) || process.ppid): string | undefined {
  const folder = process.env.CLAUDE_PLUGIN_DATA;
  return folder && join(folder, `${claude}.seat`);
}

/** The script that a shell of that Claude Code runs before each command. It is empty until there is a role. */
export function shellScriptOf(endpointFile: string): string {
  return `${endpointFile}.sh`;
}

/** The role that a typed prompt asks to take. */
export function roleAskedFor(prompt: string): string | undefined {
  return /^\/quintet:(manager|senior-developer|pair-programmer|tester|slacker)(\s|$)/.exec(prompt)?.[1];
}
