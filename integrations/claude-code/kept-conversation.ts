import { Told } from '../../roles/runners/told.ts';
import type { Turn } from '../../roles/turn.ts';

/** A little less than each of the prompt cache's two lifetimes, which leaves time to start. */
const CACHE_MS = { short: 280_000, long: 3_500_000 };
/** Past this, reading the conversation again in each request costs more than finding the code afresh. */
const MOST_TOKENS = 100_000;

/** What the model's latest reply said about its request. */
export interface Reply {
  session?: string;
  tokens: number;
  /** It wrote to the cache that lasts an hour. */
  longCache: boolean;
}

/** What Claude Code reports as spent so far, in dollars and in output tokens of every model. */
export interface Totals {
  cost: number;
  output: number;
}

/** A headless conversation, which the same role's next duty in the same worktree can resume. */
export class KeptConversation {
  readonly told = new Told();
  session?: string;
  replies = 0;
  readonly #place: string;
  #totals: Totals = { cost: 0, output: 0 };
  #tokens = 0;
  #longCache = false;
  #repliedAt = 0;

  constructor(turn: Turn) {
    this.#place = placeOf(turn);
  }

  replied({ session, tokens, longCache }: Reply, now: number): void {
    this.session = session;
    this.replies += 1;
    this.#tokens = tokens;
    this.#longCache ||= longCache;
    this.#repliedAt = now;
  }

  /**
   * The cost of the turn that has just ended, which wrote `output` tokens. After a resume, some versions count on from
   * the earlier totals and others from nothing. Only the tokens show which.
   */
  charge(totals: Totals, output: number): number {
    const before = this.#totals;
    this.#totals = totals;
    const countsOn = totals.cost >= before.cost && totals.output >= before.output + output;
    return countsOn ? totals.cost - before.cost : totals.cost;
  }

  /** Once the cache has expired, all of it would be paid for again, so a new conversation is cheaper. */
  isWorthResuming(now: number): boolean {
    const isCached = now - this.#repliedAt < (this.#longCache ? CACHE_MS.long : CACHE_MS.short);
    return this.session !== undefined && isCached && this.#tokens <= MOST_TOKENS;
  }

  isFor(turn: Turn): boolean {
    return turn.worktree !== undefined && placeOf(turn) === this.#place;
  }
}

function placeOf({ role, story, worktree }: Turn): string {
  return [role, story, worktree].join('\n');
}
