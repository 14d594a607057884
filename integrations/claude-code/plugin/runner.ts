import { writeFileSync } from 'node:fs';
import { isRecord } from '../../../bus/protocol/core/line.ts';
import { paragraphs } from '../../../bus/views/text.ts';
import { rolePrompt } from '../../../roles/prompts.ts';
import type { Runner } from '../../../roles/runners/runner.ts';
import { unsettingTokens } from '../../../roles/runners/shell-tokens.ts';
import type { Toolbox } from '../../../roles/tools/server.ts';
import { toolboxOf } from '../../../roles/tools/tools.ts';
import type { Outcome, Turn } from '../../../roles/turn.ts';
import { shellQuoted } from '../../../workspace/installation.ts';
import { deactivated } from '../../../workspace/worktrees/activated.ts';
import { worktreeVariables } from '../../../workspace/worktrees/environment.ts';
import { allowances, commandToEnter, isPlainlyAllowed } from '../allowances.ts';
import { piecesOf } from '../hooks/brief-parts.ts';
import { denial, type HookEvent, type Reply, replyTo } from '../hooks/events.ts';
import { WAKE_PROMPT } from '../launch.ts';
import { ownSettings } from '../own-settings/read.ts';
import { bashOf } from '../own-settings/shell.ts';
import { Meter } from '../session/meter.ts';
import { Session, type SessionOptions } from '../session/session.ts';

/** Claude Code takes up a changed list of tools at a typed prompt or after a tool call, but not at a wake-up. */
const LATE_TOOLS = 'If your Quintet tools are not listed yet, they appear after your first tool call.';

/**
 * A role in a Claude Code that was running already. What a launcher sets at the start is supplied through hooks here:
 * the role's prompt, its allowances and its shell's variables.
 */
export class PluginRunner implements Runner {
  readonly name = 'plugin';
  readonly voice = 'tools';
  readonly toolbox: Toolbox;
  readonly #options: Omit<SessionOptions, 'meter'>;
  wasBusy = false;
  readonly #session: Session;
  readonly #meter: Meter;
  /** What this conversation has yet to hear of the role's prompt. Each hook carries one piece. */
  #untold?: string[];
  #worktree?: string;

  constructor(options: Omit<SessionOptions, 'meter'>) {
    this.#options = options;
    this.toolbox = toolboxOf(options.team, options);
    this.#meter = new Meter(options.team, options.agent);
    this.#session = new Session({ ...options, meter: this.#meter });
  }

  toolsListed(pid: number): void {
    this.#session.conversation.toolsListed(pid);
  }

  ready(signal: AbortSignal): Promise<void> {
    const { conversation } = this.#session;
    return conversation.until(() => conversation.isIdle && conversation.hasTools, signal);
  }

  play(turn: Turn, signal: AbortSignal): Promise<Outcome> {
    this.#worktree = turn.worktree;
    const move =
      turn.worktree && `First run \`${commandToEnter(turn.worktree)}\` by itself, which also sets its ports.`;
    return this.#session.conversation.play(turn, paragraphs(turn.brief, move), signal);
  }

  close(): Promise<void> {
    this.wasBusy = !this.#session.conversation.isIdle;
    this.#session.close();
    return this.#meter.recorded();
  }

  async answer(event: HookEvent, gone: AbortSignal): Promise<Reply> {
    const { team, role } = this.#options;
    const { hook_event_name: name, tool_name: tool } = event;
    if (event.env_file) await this.#exportVariables(event.env_file);
    if (tool === 'AskUserQuestion' && role === 'manager') return {};
    if (tool === 'AskUserQuestion' && name === 'PreToolUse')
      return denial(event, 'Nobody watches this terminal. Send a `question`.');
    // The script that takes the tokens out of a shell runs before Bash's commands alone.
    if (tool === 'PowerShell' && name === 'PreToolUse' && bashOf(ownSettings(team.project.root)))
      return denial(event, 'Use the Bash tool: only there does this role have its own variables and ports.');
    if (name === 'PermissionRequest' && isPlainlyAllowed(team.project, event, this.#worktree)) {
      const rules = allowances(team.project, role, this.#worktree);
      const updatedPermissions = [
        { type: 'addRules', rules, behavior: 'allow', destination: 'session' },
        // Claude Code takes its shell back out of any folder that is not among its own.
        { type: 'addDirectories', directories: [team.project.worktreesFolder], destination: 'session' },
      ];
      return replyTo(event, { decision: { behavior: 'allow', updatedPermissions } });
    }
    const reply = await this.#session.answer(event, gone);
    if (name === 'SessionStart') this.#untold = undefined;
    // A compaction can come in the middle of a turn, which then goes on to a tool call with no new prompt.
    const listens = !event.agent_id && (name === 'UserPromptSubmit' || name === 'PreToolUse');
    const own = isRecord(reply.hookSpecificOutput) ? reply.hookSpecificOutput : {};
    if (!listens || reply.decision === 'block' || own.permissionDecision === 'deny') return reply;
    this.#untold ??= piecesOf(paragraphs(WAKE_PROMPT, LATE_TOOLS, rolePrompt(team.project, role)), 'Your role');
    const additionalContext = own.additionalContext ?? this.#untold.shift();
    // Only the answer to a prompt can add the worktrees to its folders, and a mode or a rule may raise none.
    const enters = this.#worktree && event.tool_input.command === commandToEnter(this.#worktree);
    const permissionDecision = enters ? 'ask' : own.permissionDecision;
    return additionalContext || permissionDecision ? replyTo(event, { additionalContext, permissionDecision }) : {};
  }

  /** Writes the script that runs before each shell command, to give it the environment that a launcher would have. */
  async #exportVariables(file: string): Promise<void> {
    const { team, agent } = this.#options;
    const kept = deactivated(team.project, process.env);
    const names = Object.keys(process.env).filter((name) => /^\w+$/.test(name));
    // Git Bash writes a list of paths in another way than Windows does, so there a list stays as it is.
    const shortened = names.filter((name) => kept[name] !== process.env[name] && process.platform !== 'win32');
    const variables = {
      ...Object.fromEntries(shortened.map((name) => [name, kept[name] ?? ''])),
      ...(this.#worktree && (await worktreeVariables(team.project, this.#worktree))),
      QUINTET_AGENT: agent,
    };
    const exported = Object.entries(variables).map(([name, value]) => `export ${name}=${shellQuoted(value)}\n`);
    const dropped = names.filter((name) => !(name in kept)).map((name) => `unset ${name}\n`);
    writeFileSync(file, [...exported, ...dropped, `${unsettingTokens()}\n`].join(''));
  }
}
