import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { execa } from 'execa';
import * as z from 'zod';
import { TITLES } from '../../bus/protocol/address.ts';
import { Doorbell } from './doorbell.ts';
import { parseEvent } from './events.ts';
import { prepareLaunch } from './launch.ts';
import { serve } from './server.ts';
import { Session, type SessionOptions } from './session.ts';
import { ownStatusLine, teamLines } from './status-line.ts';

const KILL_AFTER_MS = 500;
/** Claude Code also stops its servers in the ordinary way, just before it exits. */
const EXITING_MS = 400;

/** Why a terminal's Claude Code is gone: the person quit it, the launcher ended it, or neither. */
export type Exit = { by: 'person' | 'launcher' } | { by: 'crash'; cause: string };

export interface TerminalProcess {
  session: Session;
  worktree?: string;
  /** Resolves once nothing of it is left. */
  exited: Promise<Exit>;
  end(): void;
}

/** Starts Claude Code on this process's terminal, with its hooks served from here. */
export async function startTerminal(
  options: Omit<SessionOptions, 'bell'>,
  { worktree, resume }: { worktree?: string; resume?: string },
): Promise<TerminalProcess> {
  const { team, agent, role, meter } = options;
  const { project } = team;
  const bell = new Doorbell(project.runPath('claude', `${agent}.bell`));
  const session = new Session({ ...options, bell });
  let ending: Exit | undefined;
  let quitting = false;
  const server = await serve({
    async hook(body, gone) {
      const event = parseEvent(body);
      quitting =
        event.hook_event_name === 'SessionEnd' ? event.reason !== 'clear' && event.reason !== 'resume' : quitting;
      return session.answer(event, gone);
    },
    wait: (_, gone) => bell.wait(gone),
    async status(body, gone) {
      meter.report(body);
      const own = await ownStatusLine(project.root, launch, body, gone);
      return [own || [], await teamLines(team, options)].flat().join('\n');
    },
    async link(body, gone) {
      session.conversation.toolsListed(z.object({ pid: z.number() }).parse(body).pid);
      await once(gone, 'abort');
      // Claude Code does not restart a dead server, and the role has no tools without it.
      setTimeout(
        () => quitting || end({ by: 'crash', cause: 'The Quintet server in Claude Code died.' }),
        EXITING_MS,
      ).unref();
      return '';
    },
  });
  const launch = await prepareLaunch(project, { agent, role, url: server.url, terminal: true, worktree });
  const args = [...launch.args, '--name', TITLES[role], ...(resume ? ['--resume', resume] : [])];
  const { cwd, env } = launch;
  const claude = execa('claude', args, {
    cwd,
    env,
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
    forceKillAfterDelay: KILL_AFTER_MS,
  });
  function end(why: Exit): void {
    ending ??= why;
    claude.kill();
  }
  const exited = claude.then(async ({ exitCode, signal }): Promise<Exit> => {
    const crash = { by: 'crash', cause: `Claude Code ended unexpectedly (${signal ?? `exit ${exitCode}`}).` } as const;
    const exit = ending ?? (exitCode === 0 ? { by: 'person' } : crash);
    session.close(exit.by === 'crash' ? { ending: 'failed', cause: exit.cause } : undefined);
    server.close();
    rmSync(bell.file, { force: true });
    // What the person started from the Manager's terminal, an editor perhaps, is theirs.
    await launch.cleanUp(role === 'manager' && exit.by === 'person');
    return exit;
  });
  return { session, worktree, exited, end: () => end({ by: 'launcher' }) };
}
