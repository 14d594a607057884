import { rmSync } from 'node:fs';
import { execa } from 'execa';
import { TITLES } from '../../../bus/protocol/core/address.ts';
import { endStrays, stopProcess } from '../../../roles/runners/leftovers.ts';
import { relayRoutes } from '../../../roles/tools/relay.ts';
import { toolboxOf } from '../../../roles/tools/tools.ts';
import { serve } from '../../../workspace/loopback/server.ts';
import { confinedProcess, endingOf } from '../../../workspace/sandbox/confine.ts';
import { failingClosed, parseEvent } from '../hooks/events.ts';
import { HOOKS_BLOCKED } from '../hooks/settings.ts';
import { prepareLaunch, variablesIn } from '../launch.ts';
import { OwnStatusLine } from '../own-settings/status-line.ts';
import { claudeAbove } from '../session/pid.ts';
import { Session, type SessionOptions } from '../session/session.ts';
import { statusLine } from '../session/status-line.ts';
import { Waker } from '../session/waker.ts';
import { ModLink } from './mod.ts';

const KILL_AFTER_MS = 500;
/** How much later than the waiting hook the served hook of the same prompt may come. */
const SERVED_HOOK_MS = 1000;

/** Why a terminal's Claude Code is gone. A `fault` is what starting it again would not mend. */
type Exit = { by: 'person' } | { by: 'launcher' } | { by: 'crash' | 'fault'; cause: string };

export interface TerminalProcess {
  session: Session;
  mod: ModLink;
  /** Whether a move would leave nothing of the last story behind. */
  canMove(): boolean;
  /** Goes to a worktree, or the person's checkout, and begins a new conversation. If not, it must be ended. */
  moveTo(worktree?: string): Promise<boolean>;
  /** Resolves once nothing of it is left. */
  exited: Promise<Exit>;
  end(): void;
}

/** Starts Claude Code on this process's terminal, with its hooks served from here. */
export async function startTerminal(
  options: Omit<SessionOptions, 'waker'>,
  { worktree, resume }: { worktree?: string; resume?: string },
): Promise<TerminalProcess> {
  const { team, agent, role, meter } = options;
  const { project } = team;
  const waker = new Waker(project.runPath('claude', `${agent}.wake`));
  const session = new Session({
    ...options,
    waker,
    restart: (cause) => end(cause ? { by: 'crash', cause } : { by: 'launcher' }),
  });
  const mod = new ModLink();
  const showStatus = statusLine(team, options);
  const ownLine = new OwnStatusLine(project.root);
  let ending: Exit | undefined;
  let [quitting, hooked] = [false, false];
  const server = await serve({
    hook: failingClosed(async (event, gone) => {
      quitting =
        event.hook_event_name === 'SessionEnd' ? event.reason !== 'clear' && event.reason !== 'resume' : quitting;
      hooked ||= event.hook_event_name === 'UserPromptSubmit';
      return session.answer(event, gone);
    }),
    mod: mod.route,
    wait(body, gone) {
      if (!hooked && parseEvent(body).hook_event_name === 'UserPromptSubmit') {
        setTimeout(() => hooked || end({ by: 'fault', cause: HOOKS_BLOCKED }), SERVED_HOOK_MS).unref();
      }
      return waker.wait(gone);
    },
    async report(body) {
      session.report(body);
      return ownLine.due(body) ?? '';
    },
    status: (body, gone) => showStatus(ownLine.text(body), gone),
    ...relayRoutes(toolboxOf(team, options), {
      linked: async (parent) => session.conversation.toolsListed(await claudeAbove(parent)),
      lost: () => quitting || end({ by: 'crash', cause: 'The Quintet server in Claude Code died.' }),
    }),
  });
  const launch = await prepareLaunch(project, { agent, role, url: server.url, terminal: true, worktree });
  const [program = '', ...args] = [...launch.command, '--name', TITLES[role], ...(resume ? ['--resume', resume] : [])];
  const { cwd, env } = launch;
  const claude = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  });
  function end(why: Exit): void {
    ending ??= why;
    const stop = (signal: NodeJS.Signals): void => {
      if (claude.pid && claude.exitCode === null && claude.signalCode === null)
        stopProcess(confinedProcess(claude.pid), signal);
    };
    stop('SIGTERM');
    setTimeout(stop, KILL_AFTER_MS, 'SIGKILL').unref();
  }
  const exited = claude.then(async (result): Promise<Exit> => {
    const { exitCode, signal } = endingOf(result);
    const cause = `Claude Code ended unexpectedly (${signal ?? `exit ${exitCode}`}).`;
    const neverStarted = !session.started && !signal && !resume;
    const advice = `See that \`claude\` runs in ${project.root}, and trusts that folder.`;
    const unasked: Exit = neverStarted ? { by: 'fault', cause: `${cause} ${advice}` } : { by: 'crash', cause };
    const exit = ending ?? (exitCode === 0 ? { by: 'person' } : unasked);
    session.close(exit.by === 'crash' ? { ending: 'failed', cause: exit.cause } : undefined);
    server.close();
    mod.close();
    rmSync(waker.file, { force: true });
    // What the person started from the Manager's terminal, an editor perhaps, is theirs.
    await launch.cleanUp(role === 'manager' && exit.by === 'person');
    return exit;
  });
  // A role's own servers would stay in the old folder, and on Windows any process there keeps it from being removed.
  const staysClean = process.platform !== 'win32' && !project.config.roles[role]?.mcpServers;
  return {
    session,
    mod,
    exited,
    end: () => end({ by: 'launcher' }),
    canMove: () => staysClean && mod.isListening && session.conversation.hasTools && !session.mayHaveTasks,
    async moveTo(to) {
      const moved = mod.order({ move: { folder: to ?? project.root, variables: await variablesIn(project, to) } });
      meter.conclude(moved);
      await endStrays(launch.mark);
      return (await moved) !== undefined;
    },
  };
}
