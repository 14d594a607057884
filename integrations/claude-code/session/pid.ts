// An MCP server's parent need not be Claude Code: CLAUDE_CODE_SHELL_PREFIX, or a version manager's `node`, may stand between.
import { ancestry } from '../../../roles/runners/leftovers.ts';
import { sessionOf } from '../files.ts';

/**
 * The Claude Code that started a server, from that server's parent upwards. One Claude Code can run inside another,
 * so a launcher looks no further than itself, and the server names its `session`.
 */
export async function claudeAbove(parent: number, session?: string): Promise<number> {
  if (process.platform === 'win32' || sessionOf(parent)) return parent;
  const parentOf = await ancestry();
  for (let pid = parentOf(parent); pid > 1 && pid !== process.pid; pid = parentOf(pid)) {
    const found = sessionOf(pid);
    if (found) return session === undefined || found === session ? pid : parent;
  }
  return parent;
}
