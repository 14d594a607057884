import { stopOf } from '../protocol/away/away.ts';
import { allPauses, type Pause } from '../protocol/away/pauses.ts';
import { calledByPerson, isRole, TITLES } from '../protocol/core/address.ts';
import { allDuties } from '../protocol/core/duties.ts';
import { holdOn, storyHold } from '../protocol/core/schedule.ts';
import type { State } from '../protocol/core/state.ts';
import { openIn, runningSprints } from '../protocol/sprint/sprint.ts';
import { clock, timeOfDay } from './layout.ts';
import { isAlive, type Observed } from './observed.ts';
import { counted } from './text.ts';

/** Something about the whole team that the person should know. */
export interface Alert {
  kind: string;
  /** Two or three words, for a status line. */
  brief: string;
  text: string;
  next?: string;
}

type Source = (state: State, observed: Observed) => Alert | Alert[] | false | undefined;

export function until(time: number | undefined): string {
  return time === undefined ? '' : ` until ${clock(time).time.slice(0, 5)}`;
}

/** Work that is due to a role, or to the clerk, that is not running. */
const unstaffed: Source = (state, observed) => {
  const running = Object.values(state.agents).filter(({ id }) => isAlive(state, observed, id));
  const seats = allDuties(state)
    .filter((duty) => !holdOn(state, duty) && !(duty.claim && isAlive(state, observed, duty.claim.agent) !== false))
    .map(({ owedBy }) => owedBy)
    .filter((seat) =>
      isRole(seat) ? !running.some(({ role }) => role === seat) : seat === 'clerk' && !isAlive(state, observed, seat),
    );
  const names = [...new Set(seats)].map(calledByPerson);
  const text = `Work waits for ${names.join(' and ')}, who ${names.length > 1 ? 'are' : 'is'} not running.`;
  return (
    names.length > 0 && {
      kind: 'unstaffed',
      brief: `${names.join(', ').replaceAll('the ', '')} not running`,
      text,
      next: 'quintet up',
    }
  );
};

/** Who is paused, until when and why, and what the person can do about it. */
export function describePause({ roles, by, since, until: end, backOff, reason, fix }: Pause): string {
  const who = roles?.map((role) => TITLES[role]).join(', ') ?? 'team';
  const time = end === undefined ? '' : timeOfDay(end, since);
  const subject = `The ${who} ${roles && roles.length > 1 ? 'are' : 'is'} paused`;
  const why = by === 'human' ? '' : `: ${reason.replace(/\.$/, '')}`;
  return [`${subject}${time && !backOff ? ` until ${time}` : ''}${why}.`, fix, backOff && `The next try is at ${time}.`]
    .filter(Boolean)
    .join(' ');
}

/** How a pause's advice leads up to the command that ends it. */
const THEN_RESUME = /[,;.]? (then|and) (run )?`quintet resume`/i;

/** A pause and the command that ends it, which the text then leaves out. */
export function pauseAndNext(pause: Pause): { text: string; next: string } {
  return { text: describePause({ ...pause, fix: pause.fix?.replace(THEN_RESUME, '') }), next: 'quintet resume' };
}

const paused: Source = (state) =>
  allPauses(state).map((pause) => ({
    kind: 'pause',
    brief: pause.by === 'human' ? 'paused' : `paused (${pause.reason.replace(/:.*/s, '')})`,
    ...pauseAndNext(pause),
  }));

const away: Source = ({ afk }, { now }) => {
  const stopped = stopOf(afk, now);
  const text = stopped
    ? `You are away, and no new work starts: your ${stopped.by} was reached.`
    : `You are away${until(afk?.until)}.`;
  return afk && { kind: 'afk', brief: stopped ? 'stopped until /back' : 'away', text, next: 'quintet back' };
};

const decided: Source = ({ afk, decided: { length } }) =>
  !afk &&
  length > 0 && {
    kind: 'decided',
    brief: `${length} decided for you`,
    text: `${counted(length, 'answer was', 'answers were')} taken for you, to ratify or overturn.`,
    next: 'quintet back',
  };

/** A sprint that cannot go on until the person acts, for a reason that nothing else lists. */
export function sprintAlert(state: State): Alert | undefined {
  for (const sprint of runningSprints(state)) {
    const { id } = sprint;
    const alert = (brief: string, text: string, next: string): Alert => ({ kind: 'sprint', brief, text, next });
    if (sprint.pausedAt !== undefined)
      return alert('sprint paused', `Sprint ${id} is paused.`, `quintet sprint resume ${id}`);
    for (const story of openIn(state, sprint)) {
      const { kind, what, next } = storyHold(state, story) ?? {};
      if (next && (kind === 'dependency' || kind === 'slot'))
        return alert('sprint blocked', `In sprint ${id}, story ${story.id} waits for ${what}.`, next);
    }
  }
  return undefined;
}

/** Every surface shows these, in this order. */
const SOURCES: Source[] = [
  (_, { hasConfig, hasChecks }) =>
    !hasChecks && {
      kind: 'no-checks',
      brief: 'no checks',
      ...(hasConfig
        ? { text: 'No checks are configured, so no story can be finished.', next: 'quintet doctor' }
        : { text: 'Quintet is not set up here yet.', next: 'quintet init' }),
    },
  paused,
  away,
  decided,
  sprintAlert,
  ({ proposals: { length } }) =>
    length > 0 && {
      kind: 'rules',
      brief: `${counted(length, 'rule')} proposed`,
      text: `The retro proposes ${counted(length, 'rule')}, for you to accept or reject.`,
      next: 'quintet rule list',
    },
  unstaffed,
  (_, { damaged }) =>
    damaged > 0 && {
      kind: 'damage',
      brief: 'damaged lines',
      text: `Skipped ${counted(damaged, 'damaged line')} in the team’s log.`,
      next: 'quintet doctor',
    },
];

export function alertsOf(state: State, observed: Observed): Alert[] {
  return SOURCES.flatMap((source) => source(state, observed) || []);
}
