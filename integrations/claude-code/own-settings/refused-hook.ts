// The person's hooks run in Quintet's sandbox. A shell whose write is refused there can exit with 2, which blocks.
import { UNEXPLAINED } from '../../../bus/protocol/away/suspects.ts';
import type { Outcome } from '../../../roles/turn.ts';
import type { Project } from '../../../workspace/project.ts';
import { explainRefusal } from '../../../workspace/sandbox/refusals.ts';

const FAILED = 'A hook in Claude Code’s settings failed.';
/** What the hook said comes first. The prompt that follows may quote anything. */
const BLOCKED_PROMPT = /^UserPromptSubmit operation blocked by hook:(.*?)(?:\nOriginal prompt:|$)/s;
/** A hook that exits with 2 is named in brackets, and one that denies, as Quintet's do, is not. */
const BLOCKED_CALL = /^PreToolUse:\S+ hook error: \[/;

/** The outage, if Claude Code says that such a hook has blocked a prompt. Every turn would meet it. */
export function promptRefusal(project: Project, said = ''): Outcome | undefined {
  const advice = explainRefusal(project, BLOCKED_PROMPT.exec(said)?.[1] ?? '');
  const fix = `${advice} Then start the team again.`;
  return advice ? { ending: 'outage', kind: 'model', name: 'prompts are blocked', cause: FAILED, fix } : undefined;
}

/** The outage, if a call's result says that such a hook has blocked it. Other stories may need no such call. */
export function callRefusal(project: Project, result: unknown): Outcome | undefined {
  const advice = typeof result === 'string' && BLOCKED_CALL.test(result) && explainRefusal(project, result);
  return advice ? { ending: 'outage', ...UNEXPLAINED, cause: `${FAILED} ${advice}` } : undefined;
}

/** The outage, when a hook has answered "ask" for a headless role's call. Other stories may need no such call. */
export function askRefusal(reason: string): Outcome {
  const cause = `A hook in Claude Code’s settings asks about a call, which works in a terminal but not headless: ${reason}`;
  return { ending: 'outage', ...UNEXPLAINED, cause };
}
