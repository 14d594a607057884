import { readFileSync, statSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { namesIn } from '../files/present.ts';
import { baseBranch } from '../git/base.ts';
import { GIT_LOCATION_VARIABLES } from '../git/git.ts';
import { ownBinFolder } from '../installation.ts';
import { isTokenVariable } from '../integrations.ts';
import type { Project } from '../project.ts';
import { deactivated } from './activated.ts';
import { POOL_NAME, SCRATCH_SIDES } from './duty-worktree.ts';
import { memo } from './memo.ts';

// Below every system's range of ephemeral ports.
const FIRST_PORT = 20_000;
const BLOCKS = 1200;
const PORTS_IN_A_BLOCK = 10;
const ENV_FILE = /^(?!.*\.(example|sample|template|dist)$).*(\.env(rc)?|\.vars)(\.|$)/;
const SIDES = ['', ...SCRATCH_SIDES];

/** The first of a worktree's ten ports. Two worktrees of a team share a block only when 300 stories apart. */
function portOf(project: Project, worktree: string): number {
  const [name = '', side = ''] = basename(worktree).split('.');
  const ofStory = (Number.parseInt(name, 10) || 0) * SIDES.length + SIDES.indexOf(side);
  // Stories count up from the team's first block, and the shared checkouts count down.
  const block = crc32(project.root) + BLOCKS + (-Number(POOL_NAME.exec(name)?.[1]) || ofStory);
  return FIRST_PORT + (block % BLOCKS) * PORTS_IN_A_BLOCK;
}

/** Whether an env file of the project sets PORT. Its other values may name that port, and a variable would override it. */
function setsOwnPort({ root, config }: Project, worktree: string): boolean {
  const copied = config.copy.map((file) => join(root, file));
  return [...copied, ...namesIn(worktree).map((name) => join(worktree, name))]
    .filter((path) => ENV_FILE.test(basename(path)) && statSync(path, { throwIfNoEntry: false })?.isFile())
    .some((path) => /^\s*(export\s+)?PORT\s*[=:]/m.test(readFileSync(path, 'utf8')));
}

/** What tells a command which worktree it is in. */
export async function worktreeVariables(project: Project, worktree: string): Promise<Record<string, string>> {
  const port = portOf(project, worktree);
  return {
    // With no team, nobody else wants the usual port, and tests may count on PORT as the person has it.
    ...(!project.standsAlone && !setsOwnPort(project, worktree) && { PORT: String(port) }),
    QUINTET_PORT: String(port),
    QUINTET_PORTS: `${port}-${port + PORTS_IN_A_BLOCK - 1}`,
    QUINTET_BASE: memo(worktree, 'base').read() || (await baseBranch(project)),
  };
}

/** The whole environment of a role, and of anything else that runs model-written code: marked as such, with no tokens. */
export async function roleEnvironment(project: Project, agent: string, worktree?: string): Promise<NodeJS.ProcessEnv> {
  const kept = Object.entries(deactivated(project, process.env)).filter(
    ([name]) => !isTokenVariable(name) && !GIT_LOCATION_VARIABLES.includes(name),
  );
  // Windows spells it Path.
  const [pathName = 'PATH', path = []] = kept.find(([name]) => name.toUpperCase() === 'PATH') ?? [];
  return {
    ...Object.fromEntries(kept),
    [pathName]: [ownBinFolder(project), path].flat().join(delimiter),
    ...(worktree && (await worktreeVariables(project, worktree))),
    QUINTET_AGENT: agent,
  };
}
