import { Bus } from '../bus/log/bus.ts';
import { FileStore } from '../bus/log/file.ts';
import { Project } from '../workspace/project.ts';
import { knownTokens, redact } from '../workspace/secrets.ts';

/** One project's repository and bus. Whoever opens it closes the bus. */
export interface Team {
  project: Project;
  bus: Bus;
  /** The time in epoch milliseconds. Tests that span hours pass their own. */
  now(): number;
}

/** Throws a BadInput outside a git repository, or for a wrong config. Writes nothing but a snapshot. */
export async function openTeam(cwd: string, now: () => number = Date.now): Promise<Team> {
  const project = new Project(cwd);
  const prepare = (): void => project.prepare();
  void project.config;
  const bus = await Bus.open(new FileStore(project.busPath, prepare), {
    now,
    policy: () => project.config,
    redact: (json) => redact(json, knownTokens()),
    snapshot: { path: project.path('.run', 'snapshot'), prepare },
  });
  return { project, bus, now };
}
