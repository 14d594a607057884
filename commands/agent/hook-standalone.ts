import { isRole } from '../../bus/protocol/core/address.ts';
import {
  type HookEvent,
  handled,
  parseEvent,
  type Reply,
  unchecked,
} from '../../integrations/claude-code/hooks/events.ts';
import { guardReply } from '../../integrations/claude-code/hooks/guarding.ts';
import { roleAskedFor } from '../../integrations/claude-code/plugin/address.ts';
import { openTeam } from '../../team/team.ts';
import { registerIntegrations } from '../integrations.ts';

async function replyFor(event: HookEvent, agent: string | undefined): Promise<Reply | undefined> {
  if (event.hook_event_name === 'UserPromptSubmit' && roleAskedFor(event.prompt)) {
    return handled(
      event,
      'The Quintet server of this Claude Code is not running. Reconnect it in /mcp, or restart Claude Code.',
    );
  }
  if (event.hook_event_name !== 'PreToolUse' || agent === undefined) return undefined;
  registerIntegrations();
  try {
    // A shell command may have moved `cwd` out of the repository.
    const team = await openTeam(process.env.CLAUDE_PROJECT_DIR ?? event.cwd ?? process.cwd());
    return await guardReply(team, isRole(agent) ? `${agent}-cli` : agent, event).finally(() => team.bus.close());
  } catch (error) {
    return unchecked(event, error);
  }
}

/** A role's hook with no long-lived process to serve it. It guards tool calls, and is never the person's consent. */
export async function answerHookStandalone(body: unknown, agent: string | undefined): Promise<number> {
  let event: HookEvent;
  try {
    event = parseEvent(body);
  } catch {
    // Exit 2 also makes Claude Code block the call.
    process.stderr.write(
      'quintet: stdin is not a hook event. This command is for Claude Code, which sends one as JSON.\n',
    );
    return 2;
  }
  const reply = await replyFor(event, agent);
  if (reply) process.stdout.write(`${JSON.stringify(reply)}\n`);
  return 0;
}
