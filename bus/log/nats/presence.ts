import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { PresenceMark } from '../../protocol/records.ts';
import { markOf, processPresence } from '../processes.ts';
import type { Presence } from '../store.ts';
import type { Link } from './link.ts';
import type { Patience } from './patience.ts';
import type { Residents } from './residents.ts';

const RENEW_MS = 1000;

/** A process is alive while it renews its key. The server lets the key expire, so no two clocks are compared. */
export class KeyPresence implements Presence {
  readonly #key = randomBytes(9).toString('hex');
  readonly #link: Link;
  readonly #patience: Patience;
  readonly #residents: Residents;
  readonly #lease: number;
  #renewing?: NodeJS.Timeout;

  constructor(link: Link, patience: Patience, residents: Residents, lease: number) {
    this.#link = link;
    this.#patience = patience;
    this.#residents = residents;
    this.#lease = lease;
  }

  async announce(): Promise<PresenceMark> {
    const mark = { ...(await markOf(process.pid)), key: this.#key };
    const renew = (): Promise<unknown> => this.#link.renew(this.#key);
    const failed = (): void => {
      this.#patience.troubledAt = performance.now();
    };
    this.#residents.add(this.#key, mark);
    this.#renewing ??= setInterval(() => renew().catch(failed), RENEW_MS).unref();
    await this.#patience.with(renew);
    return mark;
  }

  async isAlive(mark: PresenceMark): Promise<boolean> {
    const { key } = mark;
    // A mark with no key came from a file, by `quintet bus copy`.
    if (key === undefined) return mark.host === hostname() && processPresence.isAlive(mark);
    if (key === this.#key) return true;
    if (this.#residents.has(key) && !(await processPresence.isAlive(mark))) {
      await this.#patience.with(() => this.#link.release(key));
      this.#residents.remove(key);
      return false;
    }
    if (await this.#patience.with(() => this.#link.isHeld(key))) return true;
    // While the servers were down nobody could renew, so everyone gets one more lease to do so.
    return performance.now() - this.#patience.troubledAt < this.#lease;
  }

  async leave(): Promise<void> {
    if (!this.#renewing) return;
    clearInterval(this.#renewing);
    this.#renewing = undefined;
    this.#residents.remove(this.#key);
    await this.#link.release(this.#key).catch(() => {});
  }
}
