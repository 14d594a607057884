import { parse } from 'node:path';
import picomatch from 'picomatch';
import { guardContextOf } from '../../../roles/guards/context.ts';
import { below, within } from '../../../roles/guards/paths.ts';
import { runsOf, usesOf } from '../../../roles/guards/shell/shell.ts';
import { Touches } from '../../../roles/guards/touches.ts';
import type { Run, ToolCall } from '../../../roles/guards/types.ts';
import { ruleMatches } from '../../../roles/runners/unasked/bash-rule.ts';
import type { Team } from '../../../team/team.ts';
import { ownSettings } from './read.ts';

/** A program with its arguments, and each wrapper that starts it. */
function linesOf({ program, args, wrapper }: Run): string[] {
  return [[program, ...args].join(' '), ...(wrapper ? linesOf(wrapper) : [])];
}

function filesReadBy(runs: readonly Run[]): string[] {
  const touches = new Touches();
  for (const run of runs) touches.add(usesOf(run), run.cwd);
  return touches.all.flatMap(({ how, path, named }) => (how === 'read' ? [path, named] : []));
}

/** Whether a `Read(…)` rule names a file, or a folder above it. With no anchor, one name counts at any depth. */
function namesFile(rule: string, path: string, { cwd, home }: { cwd: string; home: string }): boolean {
  const [, anchor = '', glob] = /^Read\((\/\/|~\/|\.?\/)?(.+?)(?:\/(?:\*\*)?)?\)$/s.exec(rule) ?? [];
  const folder = { '//': parse(path).root, '~/': home }[anchor] ?? cwd;
  if (!glob || !within(folder, path)) return false;
  const rooted = /^(\.\/)?$/.test(anchor) && !glob.includes('/') ? `**/${glob}` : glob;
  return picomatch([rooted, `${rooted}/**`], { dot: true, nonegate: true })(below(folder, path));
}

/** Whether the person's rules deny any program of a command line or a file that it reads, or have it asked for. They do so in every mode. */
export function restrictionOn(team: Team, agent: string, call: ToolCall & { kind: 'run' }): 'deny' | 'ask' | undefined {
  const { files } = ownSettings(team.project.root);
  return (['deny', 'ask'] as const).find((list) => {
    const rules = files.flatMap(({ permissions }) => permissions?.[list] ?? []);
    if (rules.length === 0) return false;
    const context = guardContextOf(team, agent);
    const runs = runsOf(call, context);
    const [commands, read] = [[call.command, ...runs.flatMap(linesOf)], filesReadBy(runs)];
    return rules.some(
      (rule) =>
        commands.some((command) => ruleMatches(rule, command)) ||
        read.some((path) => namesFile(rule, path, { cwd: call.cwd, home: context.home })),
    );
  });
}
