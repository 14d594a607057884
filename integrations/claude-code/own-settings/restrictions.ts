import { guardContextOf } from '../../../roles/guards/context.ts';
import { runsOf } from '../../../roles/guards/shell/shell.ts';
import type { Run, ToolCall } from '../../../roles/guards/types.ts';
import { ruleMatches } from '../../../roles/runners/unasked/bash-rule.ts';
import type { Team } from '../../../team/team.ts';
import { ownSettings } from './read.ts';

/** A program with its arguments, and each wrapper that starts it. */
function linesOf({ program, args, wrapper }: Run): string[] {
  return [[program, ...args].join(' '), ...(wrapper ? linesOf(wrapper) : [])];
}

/** Whether the person's rules deny any program of a command line, or have it asked for. They do so in every mode. */
export function restrictionOn(team: Team, agent: string, call: ToolCall & { kind: 'run' }): 'deny' | 'ask' | undefined {
  const { files } = ownSettings(team.project.root);
  return (['deny', 'ask'] as const).find((list) => {
    const rules = files.flatMap(({ permissions }) => permissions?.[list] ?? []);
    if (rules.length === 0) return false;
    const programs = runsOf(call, guardContextOf(team, agent)).flatMap(linesOf);
    return [call.command, ...programs].some((command) => rules.some((rule) => ruleMatches(rule, command)));
  });
}
