import type { GuardConfig } from '../../workspace/config/guards.ts';
import type { Team } from '../team.ts';
import { type Guard, type Run, type ToolCall, type Touch, Unreadable } from './deeds.ts';
import { GUARDS } from './registry.ts';
import { type Scene, sceneOf } from './scene.ts';
import { programName } from './shell/options.ts';
import { isExcepted, Touches, usesOfTool } from './touches.ts';

export interface Denial {
  /** `group/id` of a guard in the registry, or `unreadable` or `failure`. */
  guard: string;
  reason: string;
  instead: string;
}

interface Deeds {
  runs: Run[];
  touches: Touch[];
}

const SHELL_TOOLS = ['Bash', 'Monitor', 'PowerShell'];

let shell: typeof import('./shell/shell.ts') | undefined;

/** `npx prisma migrate reset` also allows the `prisma` that it starts, and a bare `npx` allows none. */
function isAllowedCommand(run: Run, commands: readonly string[]): boolean {
  return commands.some((command) => {
    const [program = '', ...words] = command.trim().split(/\s+/);
    for (let outer: Run | undefined = run; outer; outer = outer.wrapper) {
      const { name, args } = outer;
      const namesIt = outer === run || programName(words[args.length - run.args.length - 1] ?? '') === run.name;
      if (namesIt && programName(program) === name && words.every((word, at) => args[at] === word)) return true;
    }
    return false;
  });
}

/** What a call would do, less what the person's config allows. */
async function deedsOf(call: ToolCall, scene: Scene, allow: GuardConfig['allow']): Promise<Deeds> {
  const touches = new Touches();
  let runs: Run[] = [];
  if (SHELL_TOOLS.includes(call.tool)) {
    shell ??= await import('./shell/shell.ts');
    runs = shell.runsOf(call, scene).filter((run) => !isAllowedCommand(run, allow.commands));
    for (const run of runs) touches.add(shell.usesOf(run), run.cwd);
  } else touches.add(usesOfTool(call, scene), call.cwd);
  return { runs, touches: touches.all.filter((touch) => !isExcepted(touch, allow, scene)) };
}

async function objection(
  guard: Guard,
  call: ToolCall,
  deeds: Deeds,
  scene: Scene,
): Promise<string | false | undefined> {
  let reason = guard.call?.(call, scene);
  for (const run of deeds.runs) reason ||= guard.run?.(run, scene);
  if (guard.runs) reason ||= await guard.runs(deeds.runs, scene);
  for (const touch of guard.touch ? deeds.touches : []) reason ||= await guard.touch?.(touch, scene);
  return reason;
}

/** The first objection of the guards that are switched on. Stores nothing. */
export async function judge(team: Team, agent: string, call: ToolCall): Promise<Denial | undefined> {
  const config = team.project.config.guards;
  const guards = GUARDS.filter(({ group }) => config[group]);
  if (guards.length === 0) return undefined;
  const scene = sceneOf(team, agent);
  try {
    const deeds = await deedsOf(call, scene, config.allow);
    for (const guard of guards) {
      const reason = await objection(guard, call, deeds, scene);
      if (reason) return { guard: `${guard.group}/${guard.id}`, reason, instead: guard.instead };
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const instead = 'Mend it or split it up, and write long files with the Write tool.';
    return { guard: 'unreadable', reason: `This call cannot be judged. ${error.message}`, instead };
  }
}
