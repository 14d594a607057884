// Claude Code reads a project's shared settings only from the folder that it starts in, which for a worker is a worktree.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Role } from '../../../bus/protocol/core/address.ts';
import { isInside } from '../../../workspace/files/paths.ts';
import { baseCommit } from '../../../workspace/git/base.ts';
import { tryGit } from '../../../workspace/git/git.ts';
import type { Project } from '../../../workspace/project.ts';
import { readClaudeFile, readJsonLine } from '../files.ts';

const SHARED_FILE = '.claude/settings.json';

export const UNCOMMITTED = {
  text: `The workers’ worktrees lack whatever in ${SHARED_FILE} is not on the base branch.`,
  fix: 'Commit it there, or move it to .claude/settings.local.json.',
};

const anySettings = z.record(z.string(), z.unknown());

/** The shared settings that a worktree has, if those in the person's checkout are not the same, and `roles` has a worker. */
export async function settingsLeftToWorkers(
  project: Project,
  roles: readonly Role[],
): Promise<Record<string, unknown> | undefined> {
  const { root, config } = project;
  const path = join(root, SHARED_FILE);
  const here = roles.some((role) => role !== 'manager') && readClaudeFile(anySettings, path);
  if (!here || config.copy.some((entry) => isInside(join(root, entry), path))) return undefined;
  // A base that is missing is reported elsewhere.
  const base = await baseCommit(project).catch(() => 'HEAD');
  const { stdout } = await tryGit(root, ['cat-file', 'blob', `${base}:${SHARED_FILE}`]);
  const committed = readJsonLine(anySettings, stdout.trim()) ?? {};
  return isDeepStrictEqual(here, committed) ? undefined : committed;
}
