import { WORKERS } from '../bus/protocol/address.ts';
import type { Sprint } from '../bus/protocol/sprint.ts';
import { lookUp } from '../bus/protocol/state.ts';
import { runCrew } from '../monitors/crew.ts';
import { manifestPath, readDraft } from '../roles/sprints/draft.ts';
import { begin } from '../roles/sprints/kickoff.ts';
import type { Team } from '../roles/team.ts';
import { diamondManifest } from '../scripts/demo/stories/diamond.ts';
import { writeIfChanged } from '../workspace/files/write.ts';
import { parseManifest } from '../workspace/sprints/manifest.ts';
import type { Call } from './call.ts';
import { showProgress } from './progress.ts';
import { showSprint } from './sprint.ts';

export async function startDiamond(team: Team): Promise<Sprint> {
  const text = `${JSON.stringify(diamondManifest, null, 2)}\n`;
  writeIfChanged(manifestPath(team, diamondManifest.id), text);
  return begin(team, await readDraft(team, parseManifest(text)), false);
}

/** Runs the diamond, and returns the story that is its pull request, if it came to one. */
export async function rehearseSprint(call: Call, team: Team): Promise<string | undefined> {
  const { bus } = team;
  const sprint = await startDiamond(team);
  showSprint(call, bus.state, sprint);
  call.print('');
  showProgress(call, team);
  await runCrew(team, WORKERS, { signal: call.signal(), untilIdle: true });
  call.print('');
  for (const { story, from } of await bus.history(sprint.firstSeq, ({ type }) => type === 'story-done'))
    call.print(`Story ${story} was built by ${from}.`);
  call.print('');
  return lookUp(bus.state.stories, sprint.pull)?.pull && sprint.pull;
}
