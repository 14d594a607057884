import { messageOf } from '../../bus/protocol/errors.ts';
import { UNREPORTED } from '../../bus/protocol/github.ts';
import { lookUp } from '../../bus/protocol/state.ts';
import type { Story } from '../../bus/protocol/story.ts';
import { fetchBranch } from '../../workspace/forge/github/branches.ts';
import { connect } from '../../workspace/forge/github/client.ts';
import { Outage } from '../../workspace/forge/github/failures.ts';
import type { Desk } from '../clerk/chore.ts';
import { handle } from '../clerk/pulls.ts';
import { followMerges, followRedJobs } from './base.ts';
import type { Poll } from './look.ts';
import { lookAt, type Sequel } from './story.ts';

const THOROUGH_EVERY_MS = 60_000;
/** GitHub's refusal of a merge stands this long, unless something about the pull request changes. */
const REFUSAL_STANDS_MS = 5 * 60_000;

/** Polls one repository. What it remembers only saves requests; a new one reaches the same results. */
export class Poller {
  /** What is to be done next for a story, by the id of its duty. */
  readonly sequels = new Map<string, () => Promise<void>>();
  readonly #desk: Desk;
  readonly #refused = new Map<string, { duty: string; facts: string; until: number }>();
  #nextThorough = 0;

  constructor(desk: Desk) {
    this.#desk = desk;
  }

  async #begin(thorough: boolean): Promise<Poll> {
    const { project, now } = this.#desk.team;
    const tips = new Map<string, Promise<string | undefined>>();
    const tipOf = (branch: string): Promise<string | undefined> => {
      const tip = tips.get(branch) ?? fetchBranch(project, branch);
      tips.set(branch, tip);
      return tip;
    };
    return { ...this.#desk, github: await connect(project, now), thorough, tipOf };
  }

  async #follow(story: Story, duty: string, sequel: Sequel): Promise<void> {
    if ('run' in sequel) return sequel.run();
    await handle(this.#desk, story);
    const blocker = story.github?.status?.blocker;
    if (blocker === undefined || blocker === UNREPORTED) return;
    this.#refused.set(story.id, { duty, facts: sequel.facts, until: this.#desk.team.now() + REFUSAL_STANDS_MS });
  }

  async #look(poll: Poll, story: Story): Promise<void> {
    const { id: duty } = story.duty;
    const isHeld = (facts: string): boolean => {
      const refused = this.#refused.get(story.id);
      return refused?.duty === duty && refused.facts === facts && poll.team.now() < refused.until;
    };
    const sequel = await lookAt(poll, story, isHeld);
    if (sequel)
      this.sequels.set(duty, () => this.#follow(story, duty, sequel).finally(() => this.sequels.delete(duty)));
    else this.sequels.delete(duty);
  }

  /** One story's trouble must not keep the news of the others from the bus. */
  async #apart(story: Story, work: Promise<void>): Promise<void> {
    const { team, send } = this.#desk;
    const key = `github-pull:${story.id}`;
    const text = await work.then(
      () => undefined,
      (error: unknown) => {
        if (error instanceof Outage) throw error;
        return messageOf(error).slice(0, 2000);
      },
    );
    const known = team.bus.state.troubles.find((trouble) => trouble.key === key)?.text;
    if (text !== known && lookUp(team.bus.state.stories, story.id))
      await send({ type: 'trouble-reported', story: story.id, payload: { key, text } });
  }

  /** Looks at these stories, and with `whole` at the base branch too. Returns how many requests that took. */
  async poll(stories: readonly Story[], whole: boolean): Promise<number> {
    const { team, signal } = this.#desk;
    const started = team.now();
    const poll = await this.#begin(!whole || started >= this.#nextThorough);
    const before = poll.github.requests;
    try {
      if (whole) await followRedJobs(poll);
      for (const story of stories) {
        if (!signal.aborted && lookUp(team.bus.state.stories, story.id))
          await this.#apart(story, this.#look(poll, story));
      }
      if (whole) await followMerges(poll);
    } finally {
      poll.github.saveCache();
    }
    if (whole && poll.thorough) this.#nextThorough = started + THOROUGH_EVERY_MS;
    return poll.github.requests - before;
  }
}
