// What Claude Code's permission rules decide for its roles is decided here for any other agent.
import { resolve } from 'node:path';
import { guardContextOf } from '../../roles/guards/context.ts';
import { guardToolCall } from '../../roles/guards/judge.ts';
import type { ToolCall } from '../../roles/guards/types.ts';
import { noteRun } from '../../roles/runners/already-run.ts';
import { askPerson } from '../../roles/runners/permissions.ts';
import { mayRunUnasked } from '../../roles/runners/unasked/rule.ts';
import type { Question } from '../../roles/second-opinion.ts';
import type { Turn } from '../../roles/turn.ts';
import type { Team } from '../../team/team.ts';
import { isInside, withoutLinks } from '../../workspace/files/paths.ts';
import { homePath } from '../../workspace/place/records.ts';
import { sandboxStatus } from '../../workspace/sandbox/status.ts';
import type { Agent } from './agents/agent.ts';
import type { AgentCall } from './calls.ts';
import { isHarmless, reachesOut } from './commands.ts';

const NOT_ASKED = 'This needs the person’s permission, and they are not asked. Find another way.';

type Seat = Pick<Turn, 'agent' | 'role' | 'worktree'>;

/** Codex spells a server's name with underscores for anything but letters and digits. */
const plainName = (server: string): string => server.replace(/\W/g, '_');

/** Whether a call that the guards have passed needs nobody's leave. */
function needsNoLeave(team: Team, agent: Agent, { agent: member, role, worktree }: Seat, call: AgentCall): boolean {
  const { project } = team;
  const { permissionMode = 'auto', roles } = project.config;
  if (permissionMode === 'bypassPermissions') return true;
  if (call.isVague && !agent.submitsEveryCall) return false;
  const isIn = (folders: string[], path: string, cwd: string): boolean =>
    folders.some((folder) => isInside(withoutLinks(folder), withoutLinks(resolve(cwd, path))));
  const readable = [worktree ?? project.root, project.path(), homePath(project.gitDir)];
  // An agent that submits every call makes no judgement of its own, so here the sandbox stands in for `auto`'s.
  const confined =
    permissionMode === 'auto' && agent.submitsEveryCall === true && sandboxStatus(project).state === 'on';
  switch (call.kind) {
    case 'read':
      return confined || call.paths.every((path) => isIn(readable, path, call.cwd));
    case 'write':
      return (
        confined ||
        (worktree !== undefined &&
          call.paths.length > 0 &&
          call.paths.every((path) => isIn([worktree], path, call.cwd)))
      );
    case 'mcp':
      return Object.keys(roles[role]?.mcpServers ?? {}).some((server) => plainName(server) === plainName(call.server));
    case 'run': {
      const context = guardContextOf(team, member);
      return (
        (call.shell === 'posix' && mayRunUnasked(team, member, call.command, call.cwd)) ||
        isHarmless(call, context, roles[role]?.allow ?? [], (path, cwd) => isIn(readable, path, cwd)) ||
        (confined && !reachesOut(call, context))
      );
    }
    default:
      // What is left of Codex's and Gemini's own tools only keeps their plans and notes.
      return call.tool === 'think' || (agent.submitsEveryCall === true && call.tool !== 'fetch');
  }
}

/** The guards judge a call first, and then the person if it needs their leave. */
async function objection(
  team: Team,
  agent: Agent,
  seat: Seat,
  { call, title }: { call: ToolCall; title: string },
  signal: AbortSignal,
): Promise<string | undefined> {
  if (signal.aborted) return 'The turn is over.';
  if (call.kind === 'mcp' && call.server === 'quintet') return undefined;
  const denial = await guardToolCall(team, seat.agent, call);
  if (denial !== undefined || needsNoLeave(team, agent, seat, call)) return denial;
  if (team.project.config.permissionMode === 'dontAsk') return NOT_ASKED;
  const summary = call.kind === 'run' ? call.command : ('paths' in call && call.paths.join(', ')) || title;
  const decision = await askPerson(
    team,
    seat.agent,
    { tool: call.kind === 'run' ? 'Bash' : call.tool, summary, isCommand: call.kind === 'run' },
    signal,
  );
  if (!decision) return 'The person did not answer.';
  return decision.behavior === 'deny' ? decision.message : undefined;
}

/** Why a role may not make a call, if it may not. */
export const judgeRole: typeof objection = async (team, agent, seat, request, signal) => {
  const denial = await objection(team, agent, seat, request, signal);
  if (denial === undefined && request.call.kind === 'run') noteRun(team, seat.agent, request.call.command);
  return denial;
};

/** The same for a second opinion, which changes nothing and never disturbs the person. */
export async function judgeAdviser(
  team: Team,
  agent: Agent,
  { asker, worktree }: Question,
  call: ToolCall,
): Promise<string | undefined> {
  if (call.kind === 'write') return 'A second opinion changes nothing.';
  const denial = await guardToolCall(team, asker, call);
  const seat = { agent: asker, role: 'pair-programmer', worktree } as const;
  return denial ?? (needsNoLeave(team, agent, seat, call) ? undefined : NOT_ASKED);
}
