import type { Draft } from '../protocol/catalogue.ts';
import { decide } from '../protocol/decide.ts';
import { BadInput, Fault, Refusal } from '../protocol/errors.ts';
import { evolve } from '../protocol/evolve.ts';
import { FORMAT_VERSION, type Line, MAX_LINE_BYTES } from '../protocol/line.ts';
import type { Policy, RawDraft } from '../protocol/message.ts';
import { initialState, type State } from '../protocol/state.ts';
import { loadCache, saveCache } from './cache.ts';
import type { Store } from './store.ts';

const SNAPSHOT_EVERY = 200;
/** Far fewer at start-up, where each type of line replayed costs every later command the making of its schemas. */
const SNAPSHOT_AT_OPEN = 10;
const RECENT_LINES = 64;
const TRIES = 200;

interface BusOptions {
  policy(): Policy;
  now(): number;
  /** Removes secrets from the JSON of a payload before it is stored. */
  redact?(json: string): string;
  snapshot?: { path: string; prepare(): void };
}

interface Snapshot {
  bookmark: string;
  state: State;
}

interface Follower {
  /** Called after the state has taken in these lines. */
  lines(fresh: Line[]): void;
  /** Called when the log can no longer be read. */
  failed(error: unknown): void;
}

/** The log together with the state that it folds into. */
export class Bus {
  readonly store: Store;
  readonly #options: BusOptions;
  readonly #followers = new Set<Follower>();
  #state = initialState();
  #recent: Line[] = [];
  #unsaved = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #watching?: Promise<() => Promise<void>>;

  private constructor(store: Store, options: BusOptions) {
    this.store = store;
    this.#options = options;
  }

  static async open(store: Store, options: BusOptions): Promise<Bus> {
    const bus = new Bus(store, options);
    const snapshot = options.snapshot && loadCache<Snapshot>(options.snapshot.path);
    if (snapshot && (await store.resume(snapshot.bookmark))) bus.#state = snapshot.state;
    await bus.#pull();
    await bus.#save(SNAPSHOT_AT_OPEN);
    return bus;
  }

  /** As of the last `sync`, `send` or followed line. It changes in place, so copy what must outlast an `await`. */
  get state(): State {
    return this.#state;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Takes in what is new, and returns the line with this id if that is among it. */
  async #pull(id?: string): Promise<Line | undefined> {
    const fresh: Line[] = [];
    let found: Line | undefined;
    await this.store.pull((line) => {
      evolve(this.#state, line);
      this.#unsaved += 1;
      if (line.id === id) found = line;
      if (this.#followers.size > 0) fresh.push(line);
    });
    if (fresh.length > 0) {
      this.#recent = [...this.#recent, ...fresh].slice(-RECENT_LINES);
      for (const follower of [...this.#followers]) follower.lines(fresh);
    }
    return found;
  }

  async #save(after = SNAPSHOT_EVERY): Promise<void> {
    const { snapshot } = this.#options;
    if (!snapshot || this.#unsaved < after) return;
    this.#unsaved = 0;
    await saveCache<Snapshot>(snapshot.path, { bookmark: this.store.bookmark(), state: this.#state }, snapshot.prepare);
  }

  sync(): Promise<State> {
    return this.#inTurn(async () => {
      await this.#pull();
      await this.#save();
      return this.#state;
    });
  }

  /** Stores one line, durably, or throws the refusal. */
  send(draft: Draft): Promise<Line> {
    return this.submit(draft);
  }

  /** The same for Quintet's own bookkeeping, where a refusal only means that it is no longer needed. */
  offer(draft: Draft): Promise<Line | undefined> {
    return this.submit(draft).catch((error: unknown) => {
      if (error instanceof Refusal) return undefined;
      throw error;
    });
  }

  /** `send` for a draft that came from outside, whose type and payload are not yet known to be right. */
  async submit(draft: RawDraft): Promise<Line> {
    const id = (await import('nanoid')).nanoid(12);
    return this.#inTurn(async () => {
      // A refusal needs no lock, and leaves no trace on disk.
      await this.#pull();
      this.#decide(draft, id);
      const line = await this.store.exclusive(async () => {
        await this.#pull();
        for (let tries = 0; tries < TRIES; tries += 1) {
          await this.store.append(this.#decide(draft, id));
          const stored = await this.#pull(id);
          if (stored) return stored;
        }
        throw new Fault(`The line lost ${TRIES} races for the bus in a row, and was not stored. Try again.`);
      });
      await this.#save();
      return line;
    });
  }

  #decide(draft: RawDraft, id: string): Line {
    const { policy, now, redact } = this.#options;
    const decision = decide(this.#state, draft, now(), policy());
    if ('refusal' in decision) throw decision.refusal;
    const json = JSON.stringify(decision.entry.payload);
    const payload: Line['payload'] = JSON.parse(redact?.(json) ?? json);
    const line = {
      seq: this.#state.seq + 1,
      id,
      ts: new Date(now()).toISOString(),
      ...decision.entry,
      payload,
      v: FORMAT_VERSION,
    };
    const bytes = Buffer.byteLength(JSON.stringify(line));
    if (bytes <= MAX_LINE_BYTES) return line;
    throw new BadInput(
      `This ${draft.type} is too large: ${bytes} bytes, and the limit of a line is ${MAX_LINE_BYTES}. Put the long part in a file, and name the file.`,
    );
  }

  /** The lines with these `seq`s, which must be in rising order. */
  async lines(seqs: readonly number[]): Promise<Line[]> {
    const wanted = new Set(seqs);
    const found = this.#recent.filter(({ seq }) => wanted.has(seq));
    if (found.length === wanted.size) return found;
    found.length = 0;
    while (found.length < seqs.length) {
      const before = found.length;
      // A far-off line is reached sooner by starting a new scan than by reading on.
      for await (const batch of this.store.scan(seqs[before] ?? 0)) {
        for (const line of batch) if (wanted.has(line.seq)) found.push(line);
        if (found.length > before && (seqs[found.length] ?? Number.POSITIVE_INFINITY) > (batch.at(-1)?.seq ?? 0) + 1000)
          break;
      }
      if (found.length === before) break;
    }
    return found;
  }

  /** The counted lines from `seq` on that `keep` accepts. */
  async history(seq: number, keep: (line: Line) => boolean): Promise<Line[]> {
    const kept: Line[] = [];
    for await (const batch of this.store.scan(seq)) kept.push(...batch.filter(keep));
    return kept;
  }

  /** The last `count` of those. It reads no further back than it must. */
  async latest(count: number, keep: (line: Line) => boolean, seq = 0): Promise<Line[]> {
    for (let back = count + RECENT_LINES; ; back *= 8) {
      const from = Math.max(seq, this.#state.seq - back);
      const kept = await this.history(from, keep);
      if (kept.length >= count || from === seq) return kept.slice(Math.max(0, kept.length - count));
    }
  }

  /** Reports every later line as it arrives, and keeps the state current. Returns the function that stops that. */
  follow(follower: Follower): () => void {
    this.#followers.add(follower);
    let due = false;
    const changed = (): void => {
      if (due) return;
      due = true;
      this.#inTurn(() => {
        due = false;
        return this.#pull();
      }).catch((error: unknown) => {
        for (const each of [...this.#followers]) each.failed(error);
      });
    };
    this.#watching ??= this.store.watch(changed);
    return () => void this.#followers.delete(follower);
  }

  /** Resolves to what `ready` returns once that is truthy, or to undefined once `signal` aborts. */
  until<Value>(ready: (state: State) => Value | undefined | false, signal?: AbortSignal): Promise<Value | undefined> {
    return new Promise((resolve, reject) => {
      const end = (settle: () => void): void => {
        unfollow();
        signal?.removeEventListener('abort', look);
        settle();
      };
      const failed = (error: unknown): void => end(() => reject(error));
      const look = (): void => {
        try {
          const value = signal?.aborted ? undefined : ready(this.#state);
          if (value || signal?.aborted) end(() => resolve(value || undefined));
        } catch (error) {
          failed(error);
        }
      };
      const unfollow = this.follow({ lines: look, failed });
      signal?.addEventListener('abort', look);
      look();
    });
  }

  async close(): Promise<void> {
    this.#followers.clear();
    await (await this.#watching)?.();
    this.#watching = undefined;
    await this.#queue;
    await this.store.close();
  }
}
