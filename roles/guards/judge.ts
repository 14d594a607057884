import type { Team } from '../team.ts';
import type { ToolCall } from './deeds.ts';
import { GUARDS } from './registry.ts';
import { sceneOf } from './scene.ts';
import { isExcepted, Touches, usesOfTool } from './touches.ts';

export interface Denial {
  /** `group/id`. */
  guard: string;
  reason: string;
  instead: string;
}

/** The first objection of the guards that are switched on. Stores nothing. */
export async function judge(team: Team, agent: string, call: ToolCall): Promise<Denial | undefined> {
  const config = team.project.config.guards;
  const scene = sceneOf(team, agent);
  const touches = new Touches();
  touches.add(usesOfTool(call, scene), call.cwd);
  for (const { group, id, instead, touch } of GUARDS.filter(({ group }) => config[group])) {
    for (const each of touches.all.filter((one) => !isExcepted(one, config.allow, scene))) {
      const reason = await touch?.(each, scene);
      if (reason) return { guard: `${group}/${id}`, reason, instead };
    }
  }
  return undefined;
}
