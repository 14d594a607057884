import { findStory } from '../bus/protocol/state.ts';
import type { Call } from './call.ts';
import { printLines, warnOfDamage } from './lines.ts';

export async function log(call: Call): Promise<void> {
  const team = await call.team();
  const story = call.option('story') === undefined ? undefined : findStory(team.bus.state, call.option('story'));
  for await (const batch of team.bus.store.scan(story?.firstSeq ?? 0)) {
    printLines(call, story ? batch.filter((line) => line.story === story.id) : batch);
  }
  warnOfDamage(call, team);
}
