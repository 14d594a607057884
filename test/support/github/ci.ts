import { waitsFor } from '../../../bus/protocol/core/schedule.ts';
import { answerAsPerson } from '../../../team/answering.ts';
import { openPull } from './repo.ts';

export const MINUTE = 60_000;
export const blocker = (crew) => waitsFor(crew.team.bus.state, crew.story());
export const questions = (crew) => crew.team.bus.state.questions.map(({ text }) => text);
export const answer = (crew, text) => answerAsPerson(crew.team, crew.team.bus.state.questions[0].id, text);

export async function pollAt(crew, minutes) {
  crew.ahead = minutes * MINUTE;
  await crew.poll();
}

export async function consented(options) {
  const site = await openPull(options);
  site.hub.mayRerun = true;
  await site.crew.send('human', 'merge-approved');
  return site;
}

export async function pushEmpty({ clone, crew, branch }) {
  clone.git('fetch', '--quiet');
  clone.git('switch', '--quiet', branch);
  clone.git('commit', '--quiet', '--allow-empty', '--message=Start CI');
  clone.git('push', '--quiet');
  await crew.poll();
  await crew.poll();
}
