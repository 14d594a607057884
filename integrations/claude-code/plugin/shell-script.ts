import { writeFileSync } from 'node:fs';
import { unsettingTokens } from '../../../roles/runners/shell-tokens.ts';
import { ownBinFolder, shellQuoted } from '../../../workspace/installation.ts';
import type { Project } from '../../../workspace/project.ts';
import { deactivated } from '../../../workspace/worktrees/activated.ts';
import { worktreeVariables } from '../../../workspace/worktrees/environment.ts';

/** Writes the script that runs before each shell command, to give it the environment that a launcher would have. */
export async function writeShellScript(
  file: string,
  project: Project,
  agent: string,
  worktree?: string,
): Promise<void> {
  const kept = deactivated(project, process.env);
  const names = Object.keys(process.env).filter((name) => /^\w+$/.test(name));
  // Git Bash writes a list of paths in another way than Windows does, so there a list stays as it is.
  const shortened = names.filter((name) => kept[name] !== process.env[name] && process.platform !== 'win32');
  const variables = {
    ...Object.fromEntries(shortened.map((name) => [name, kept[name] ?? ''])),
    ...(worktree && (await worktreeVariables(project, worktree))),
    QUINTET_AGENT: agent,
  };
  const bin = shellQuoted(ownBinFolder(project));
  const lines = [
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${shellQuoted(value)}`),
    ...names.filter((name) => !(name in kept)).map((name) => `unset ${name}`),
    `export PATH=${process.platform === 'win32' ? `"$(cygpath -u ${bin})"` : bin}:"$PATH"`,
    unsettingTokens(),
  ];
  writeFileSync(file, `${lines.join('\n')}\n`, { mode: 0o600 });
}
