import { EventEmitter, once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { pauseNearLimit, type WindowUse } from '../../../team/limits.ts';
import type { Team } from '../../../team/team.ts';
import { readJsonLine } from '../files.ts';
import type { HookEvent } from '../hooks/events.ts';
import type { Report } from '../terminal/mod.ts';
import { sumOf, tokenCounts } from '../usage.ts';

/** The status line runs 300 ms after the last change, so an earlier report may not include the last request. */
const SETTLE_MS = 250;
const REPORT_MS = 2000;

const reply = z.object({ type: z.literal('assistant'), message: z.object({ id: z.string(), usage: tokenCounts }) });
const window = z.object({ used_percentage: z.number(), resets_at: z.number() }).optional().catch(undefined);
const statusInput = z.object({
  session_id: z.string(),
  cost: z.object({ total_cost_usd: z.number() }).optional(),
  rate_limits: z.object({ five_hour: window, seven_day: window }).nullish(),
});

interface MeteredTurn {
  story?: string;
  /** It ran to its end, which shows that the model's service works. */
  finished?: boolean;
}

/** Records what a terminal's turns cost: tokens from the transcript, dollars from the status line's input. */
export class Meter {
  readonly #team: Team;
  readonly #agent: string;
  readonly #reports = new EventEmitter();
  /** Where each transcript is, and how much of it has been counted, by its name: `/cd` moves it. */
  readonly #paths = new Map<string, string>();
  readonly #offsets = new Map<string, number>();
  /** What each conversation has cost so far. Where that is not known, its next report says so, and is not charged. */
  readonly #costs = new Map<string, number | undefined>();
  #getsReports = false;
  #unrecorded?: number;
  #recording = Promise.resolve();
  #ending: Promise<unknown> = Promise.resolve();
  /** When the usage limit that has been reached resets, in epoch seconds. Only a subscription reports it. */
  resetsAt?: number;

  constructor(team: Team, agent: string) {
    this.#team = team;
    this.#agent = agent;
  }

  /** Takes each hook event. What a conversation holds before its first prompt here, as one that is resumed does, is left out. */
  saw({ hook_event_name: event, session_id: session, source, transcript_path: transcript }: HookEvent): void {
    if (!session || !transcript) return;
    const name = basename(transcript);
    this.#paths.set(name, transcript);
    if (event === 'SessionStart' && source === 'resume') this.#costs.set(session, undefined);
    if (event !== 'UserPromptSubmit') return;
    if (!this.#costs.has(session)) this.#costs.set(session, 0);
    if (!this.#offsets.has(name)) this.#offsets.set(name, statSync(transcript, { throwIfNoEntry: false })?.size ?? 0);
  }

  report(body: unknown): void {
    const { session_id: session, cost, rate_limits: limits } = statusInput.parse(body);
    const spent = Object.values(limits ?? {}).flatMap((each) =>
      each && each.used_percentage >= 99 ? each.resets_at : [],
    );
    this.resetsAt = spent.length > 0 ? Math.max(...spent) : undefined;
    const use = (name: WindowUse['window'], figures: z.output<typeof window>): WindowUse[] =>
      figures ? [{ window: name, percent: figures.used_percentage, resetsAt: figures.resets_at * 1000 }] : [];
    const uses = [...use('fiveHour', limits?.five_hour), ...use('weekly', limits?.seven_day)];
    // A bus that cannot be written stops the monitor, which says why.
    pauseNearLimit(this.#team, this.#agent, uses).catch(() => {});
    this.#charge(session, cost?.total_cost_usd);
    this.#reports.emit('report');
  }

  exceeds(dollars = Number.POSITIVE_INFINITY): boolean {
    return Boolean(this.#unrecorded && this.#unrecorded >= dollars);
  }

  /** Takes a conversation's final cost from the report of the move that ends it, so that no record waits for the status line. */
  conclude(ending: Promise<Report | undefined>): void {
    this.#ending = ending.then((report) => {
      if (!report) return;
      this.#charge(report.session, report.cost);
      this.#reports.emit('concluded');
    });
  }

  /** Resolves once the figures include the turn that has just ended. */
  async caughtUp(): Promise<void> {
    await sleep(SETTLE_MS);
    if (this.#getsReports)
      await once(this.#reports, 'report', { signal: AbortSignal.timeout(REPORT_MS) }).catch(() => {});
  }

  /** Records a turn that has just ended, in the background. Figures that come late count towards the next. */
  record(transcript: string | undefined, turn: MeteredTurn): void {
    const over = new AbortController();
    const concluded = once(this.#reports, 'concluded', { signal: over.signal });
    this.#storeAfter(
      Promise.race([this.caughtUp(), concluded]).finally(() => over.abort()),
      transcript,
      turn,
    );
  }

  recordNow(transcript: string | undefined, story: string | undefined): void {
    this.#storeAfter(undefined, transcript, { story });
  }

  recorded(): Promise<void> {
    return this.#recording;
  }

  #charge(session: string, total: number | undefined): void {
    if (total === undefined) return;
    this.#getsReports = true;
    const known = this.#costs.get(session) ?? total;
    this.#unrecorded = (this.#unrecorded ?? 0) + Math.max(0, total - known);
    this.#costs.set(session, Math.max(total, known));
  }

  #storeAfter(figures: unknown, transcript: string | undefined, turn: MeteredTurn): void {
    this.#recording = Promise.all([figures, this.#recording])
      .then(() => this.#ending)
      .then(() => this.#store(transcript, turn))
      // A bus that cannot be written stops the monitor, which says why.
      .catch(() => {});
  }

  async #store(transcript: string | undefined, { story, finished }: MeteredTurn): Promise<void> {
    const tokens = transcript && (await this.#newTokens(basename(transcript)).catch(() => undefined));
    const cost = this.#unrecorded;
    this.#unrecorded = undefined;
    const payload = { ...tokens, cost, finished: finished || undefined };
    await this.#team.bus.send({ from: this.#agent, type: 'usage-recorded', story, payload });
  }

  async #newTokens(name: string): Promise<z.output<typeof tokenCounts>> {
    const start = this.#offsets.get(name) ?? 0;
    const fresh = await text(createReadStream(this.#paths.get(name) ?? name, { start }));
    const whole = fresh.slice(0, fresh.lastIndexOf('\n') + 1);
    this.#offsets.set(name, start + Buffer.byteLength(whole));
    // Each block of a reply is a line of its own, and repeats the reply's usage.
    const replies = whole.split('\n').flatMap((line) => readJsonLine(reply, line)?.message ?? []);
    return sumOf([...new Map(replies.map(({ id, usage }) => [id, usage])).values()]);
  }
}
