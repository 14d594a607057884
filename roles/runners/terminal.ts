import { EventEmitter, once } from 'node:events';
import { statSync } from 'node:fs';
import { Fault } from '../../bus/protocol/errors.ts';
import { lookUp } from '../../bus/protocol/state.ts';
import type { Who } from '../claude/launch.ts';
import { Meter } from '../claude/meter.ts';
import type { Typed } from '../claude/session.ts';
import { startTerminal, type TerminalProcess } from '../claude/terminal-process.ts';
import type { Team } from '../team.ts';
import type { Outcome, Turn } from '../turn.ts';
import type { Runner } from './runner.ts';

const START_MS = 60_000;
/** So many crashes, each so soon after its start, mean that restarting will not help. */
const CRASH_LOOP = { crashes: 5, withinMs: 10_000 };

/** `folder` tells a worktree from one that was removed and made again at its path. */
type Place = Pick<Turn, 'worktree' | 'story'> & { folder?: number };

function folderAt(path: string | undefined): number | undefined {
  return path === undefined ? undefined : statSync(path, { throwIfNoEntry: false })?.ino;
}

/**
 * Claude Code on this process's terminal. It is started anew in the worktree of each story that the role turns to,
 * which gives the story a fresh conversation, its own folder and its own ports.
 */
export class TerminalRunner implements Runner {
  readonly name = 'terminal';
  readonly voice = 'tools';
  readonly #options: Who & { team: Team; typed: Typed; meter: Meter };
  readonly #starts = new EventEmitter();
  #place: Place = {};
  #running?: TerminalProcess;

  constructor(team: Team, who: Who, typed: Typed) {
    this.#options = { ...who, team, typed, meter: new Meter(team, who.agent) };
  }

  /** Keeps a Claude Code running, until the person quits it or `signal` aborts. */
  async keepOpen(signal: AbortSignal): Promise<void> {
    let crashes = 0;
    let resume: string | undefined;
    while (!signal.aborted) {
      const since = performance.now();
      if (folderAt(this.#place.worktree) === undefined) this.#place = {};
      const place = this.#place;
      const running = await startTerminal(this.#options, { worktree: place.worktree, resume });
      const over = new AbortController();
      signal.addEventListener('abort', running.end, { signal: over.signal });
      if (signal.aborted || place !== this.#place) running.end();
      else this.#running = running;
      this.#starts.emit('start');
      this.#leaveWhenFinished(running, place, over.signal).catch(() => {});
      const exit = await running.exited;
      this.#running = undefined;
      over.abort();
      if (exit.by === 'person') break;
      if (exit.by === 'launcher' || signal.aborted) continue;
      if (exit.by === 'fault') throw new Fault(exit.cause);
      crashes = performance.now() - since < CRASH_LOOP.withinMs ? crashes + 1 : 1;
      if (crashes >= CRASH_LOOP.crashes)
        throw new Fault(`${exit.cause} That makes ${crashes} times in a row. Try \`claude doctor\`.`);
      // A worker gets all that it needs in its brief; the Manager's conversation is the person's.
      resume = this.#options.role === 'manager' ? running.session.resumable : undefined;
    }
    await this.#options.meter.recorded();
  }

  async ready(signal: AbortSignal): Promise<void> {
    const conversation = (await this.#current(signal))?.session.conversation;
    // A worker that is held up by the trust dialog gets past it by its restart, once the person has answered any one.
    const needsTools = this.#options.role === 'manager';
    await conversation?.until(
      () => conversation.closed || (conversation.isIdle && (conversation.hasTools || !needsTools)),
      signal,
    );
  }

  async play(turn: Turn, signal: AbortSignal): Promise<Outcome> {
    await this.ready(signal);
    const stuck = this.#options.role !== 'manager' && !this.#running?.session.conversation.hasTools;
    const there = turn.worktree === this.#place.worktree && folderAt(turn.worktree) === this.#place.folder;
    if (turn.worktree && (!there || stuck)) await this.#moveTo(turn);
    const conversation = (await this.#current(signal))?.session.conversation;
    await conversation?.until(
      () => conversation.closed || conversation.hasTools,
      AbortSignal.any([signal, AbortSignal.timeout(START_MS)]),
    );
    if (conversation?.hasTools) return conversation.play(turn, turn.brief, signal);
    return { ending: 'failed', cause: 'Claude Code did not get ready. Its terminal may be showing a dialog.' };
  }

  async #current(signal: AbortSignal): Promise<TerminalProcess | undefined> {
    while (!signal.aborted && (!this.#running || this.#running.session.conversation.closed)) {
      await once(this.#starts, 'start', { signal }).catch(() => {});
    }
    return this.#running;
  }

  async #moveTo({ worktree, story }: Place): Promise<void> {
    const running = this.#running;
    this.#place = { worktree, story, folder: folderAt(worktree) };
    this.#running = undefined;
    await this.#options.meter.recorded();
    running?.end();
  }

  /** A finished story's worktree is about to be removed, so the terminal goes back to the person's checkout. */
  async #leaveWhenFinished(running: TerminalProcess, { story }: Place, signal: AbortSignal): Promise<void> {
    if (story === undefined) return;
    const { conversation } = running.session;
    await this.#options.team.bus.until((state) => !lookUp(state.stories, story), signal);
    await conversation.until(() => conversation.isIdle, signal);
    if (signal.aborted || this.#running !== running) return;
    await this.#moveTo({});
  }
}
