import { LONGEST_TIMER_MS } from '../../bus/protocol/core/duration.ts';
import { owesAnswer } from '../../roles/turn.ts';
import type { Team } from '../../team/team.ts';

/** Time enough to save its transcript and exit by itself. */
const EXIT_MS = 5000;

/**
 * After its result, a headless Claude Code stays while a command runs in the background, and a server never ends.
 * So it is ended. A role that has not answered may be waiting for its command, and gets as long as a check does.
 */
export class Lingering {
  readonly #team: Team;
  readonly #agent: string;
  readonly #end: () => void;
  #timer?: NodeJS.Timeout;

  constructor(team: Team, agent: string, end: () => void) {
    this.#team = team;
    this.#agent = agent;
    this.#end = end;
  }

  /** Call at each result. */
  begin(failed: boolean): void {
    const { bus, project } = this.#team;
    this.cancel();
    this.#timer = setTimeout(() => {
      const waits = !failed && owesAnswer(bus.state, this.#agent);
      this.#timer = setTimeout(this.#end, waits ? Math.min(project.config.checkTimeout, LONGEST_TIMER_MS) : 0);
    }, EXIT_MS);
  }

  /** Call when the model speaks again, or the process has gone. */
  cancel(): void {
    clearTimeout(this.#timer);
  }
}
