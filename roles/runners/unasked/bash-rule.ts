import { fitsWildcard } from '../../../workspace/files/globs.ts';

/** These start any other program, or delete files. A rule covers them only if it is exact, or covers everything. */
const NEEDS_EXACT_RULE = /^((watch|setsid|ionice|flock)\s|find\s(.*\s)?['"]?-(exec|ok|delete))/s;

function patternOf(rule: string): string | undefined {
  return rule === 'Bash' ? '*' : /^Bash\((.+)\)$/s.exec(rule)?.[1]?.replace(/:\*$/, ' *');
}

/**
 * Whether a rule matches one program and its arguments, as Claude Code reads it.
 * A `*` stands for any text, and `Bash(make *)` or `Bash(make:*)` also covers `make` alone.
 */
export function ruleMatches(rule: string, command: string): boolean {
  const pattern = patternOf(rule);
  return pattern !== undefined && (pattern === `${command} *` || fitsWildcard(pattern, command));
}

/** Whether a rule of a role's `allow` covers one program and its arguments. */
export function ruleCovers(rule: string, command: string): boolean {
  const pattern = patternOf(rule);
  return pattern !== '*' && NEEDS_EXACT_RULE.test(command) ? pattern === command : ruleMatches(rule, command);
}
