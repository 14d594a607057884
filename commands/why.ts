import { findStory } from '../bus/protocol/state.ts';
import { isNews } from '../bus/views/rows.ts';
import { whyOf } from '../bus/views/why.ts';
import { whyRows } from '../bus/views/why-text.ts';
import { sightOf, storyLines } from '../roles/overview.ts';
import type { Call } from './call.ts';
import { show, widthOf } from './screen.ts';

export async function why(call: Call): Promise<void> {
  const team = await call.team();
  const sight = await sightOf(team);
  const story = findStory(team.bus.state, call.args[0]);
  const view = whyOf(team.bus.state, sight, story);
  const timeline = (await storyLines(team.bus, story)).filter(isNews);
  if (call.flag('json')) call.printJson({ ...view, timeline });
  else show(call, whyRows(view, timeline, sight.now, widthOf(call)));
}
