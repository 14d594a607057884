import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ROLES, WORKERS } from '../../../bus/protocol/address.ts';
import { type Area, count, ms, packageRoot, timed } from '../harness.ts';
import { smoothStory } from '../history.ts';
import { Project } from '../project.ts';

const bytesOf = (folder: string, files: string[]): number =>
  files.reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);

export const measure: Area = async (bench) => {
  const { peer } = bench.options;
  const { lines } = await smoothStory(bench);
  // Every turn begins with a claim. The person's own request, which comes before the story, is not a wake-up.
  const created = lines.findIndex(({ type }) => type === 'story-created');
  const wakeUps = lines.slice(created).filter(({ type }) => type === 'duty-claimed').length;
  bench.report({ what: 'wake-ups for a smooth story', measured: count(wakeUps), target: '6', met: wakeUps <= 6 });

  const prompts = bytesOf(
    packageRoot,
    ROLES.map((role) => `roles/${role}.md`),
  );
  const theirs = ['manager', ...WORKERS].flatMap((role) => [`commands/${role}.md`, `commands/_${role}-startup.md`]);
  bench.report({
    what: 'the prompts of all five roles',
    measured: `${count(prompts)} bytes`,
    comparedWith: peer && `claude-wow ${count(bytesOf(peer, theirs))} bytes for four roles`,
    target: '16,000 bytes',
    met: prompts <= 16_000,
  });

  const project = await Project.create(bench);
  const demo = await timed(() => project.quintet('demo'));
  bench.report({ what: '`quintet demo`', measured: ms(demo), target: '15 s', met: demo <= 15_000 });
};
