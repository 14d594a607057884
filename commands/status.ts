import { statusOf } from '../bus/views/status.ts';
import { oneLine, paragraphs } from '../bus/views/text.ts';
import type { Call } from './call.ts';
import { warnOfDamage } from './lines.ts';

export async function status(call: Call): Promise<void> {
  const team = await call.team();
  const view = statusOf(team.bus.state);
  warnOfDamage(call, team);
  if (call.flag('json')) return call.printJson({ ...view, damaged: team.bus.store.damage().count });
  const section = (title: string, rows: string[]): string | false => rows.length > 0 && [title, ...rows].join('\n  ');
  const shown = paragraphs(
    section(
      'Needs you',
      view.needsYou.flatMap(({ id, text, next }) => [
        oneLine(`${id} ${text}`, 78),
        ...(next ? [`  ${oneLine(next, 76)}`] : []),
      ]),
    ),
    section(
      'Stories',
      view.stories.flatMap(({ id, stage, title, kept }) => [
        `${id} ${stage.padEnd(11)} ${oneLine(title, 60)}`,
        ...(kept ? [`  ${kept}`] : []),
      ]),
    ),
    section(
      'Agents',
      view.agents.map(({ id, duty, story }) => `${id} ${duty ?? 'idle'} ${story ?? ''}`),
    ),
  );
  call.print(shown || 'No stories yet. `quintet up` opens the team.');
}
