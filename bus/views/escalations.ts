import type { Line } from '../protocol/core/line.ts';
import { teamHold } from '../protocol/core/schedule.ts';
import { lookUp, type State } from '../protocol/core/state.ts';
import { pauseAndNext } from './alerts.ts';
import { describeParking } from './describe.ts';
import { type Need, needsYou } from './needs.ts';

/** Something that is worth reaching the person for, wherever they are. */
export interface Escalation extends Omit<Need, 'kind'> {
  /** The same for as long as it is the same matter, and never used for another. */
  key: string;
  kind: 'permission' | 'question' | 'merge' | 'parked' | 'outage' | 'digest';
  title?: string;
  pull?: string;
}

export function questionKey({ id, since }: Pick<Need, 'id' | 'since'>): string {
  return `question:${id}:${since}`;
}

/** What needs the person, along with the questions that wait on the Manager, which the person can answer too. */
export function needsAnyone(state: State, notes: readonly Line[] = []): Need[] {
  return needsYou({ ...state, questions: state.questions.map((each) => ({ ...each, owedBy: 'human' })) }, notes);
}

function escalationOf(state: State, need: Need): Escalation[] {
  const story = lookUp(state.stories, need.story);
  const { kind, id, since, commit } = need;
  const about = { ...need, title: story?.title };
  if (kind === 'question') return [{ ...about, kind, key: questionKey(need) }];
  if (kind === 'permission') return [{ ...about, kind, key: `${kind}:${id}:${since}` }];
  if (kind === 'merge') return [{ ...about, kind, key: `${kind}:${id}:${since}:${commit}`, pull: story?.pull?.url }];
  if (kind !== 'parked' || !story?.parked) return [];
  return [
    { ...about, kind, key: `${kind}:${id}:${since}:${story.announced.at(-1)}`, text: describeParking(story.parked) },
  ];
}

/** The digest's `text` is only its headline, since the rest must be read from the log. */
export function escalationsOf(state: State): Escalation[] {
  const stopped = state.afk?.stopped;
  const managed =
    !teamHold(state, 'manager') && Object.values(state.agents).some(({ role, mark }) => role === 'manager' && mark);
  const needs = state.afk && !managed ? needsAnyone(state) : needsYou(state);
  const digest = (at: number, by: string): Escalation => ({
    ...{ key: `digest:${at}`, kind: 'digest', id: 'digest', since: at },
    text: `The team has stopped at your ${by}.`,
    next: 'quintet back',
  });
  const outages = state.outages.map(
    ({ kind, since, roles = [], pause }): Escalation => ({
      ...{ key: ['outage', kind, since, ...roles].join(':'), kind: 'outage', id: kind, since },
      ...pauseAndNext(pause),
    }),
  );
  return [
    ...outages,
    ...needs.flatMap((need) => escalationOf(state, need)),
    ...(stopped ? [digest(stopped.at, stopped.by)] : []),
  ];
}
