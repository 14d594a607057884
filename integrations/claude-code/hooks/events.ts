// A hook process with no server loads this, so it does without zod.
import { messageOf } from '../../../bus/protocol/core/errors.ts';
import { isRecord } from '../../../bus/protocol/core/line.ts';

/** `quintet hook` adds `part`, which says which piece of a long brief this hook carries. */
const TEXTS = [
  'session_id',
  'agent_id',
  'tool_use_id',
  'transcript_path',
  'cwd',
  'source',
  'reason',
  'error',
  'permission_mode',
  'part',
  'last_assistant_message',
] as const;

/** The fields that Quintet reads from any of Claude Code's hook events. */
export interface HookEvent extends Partial<Record<(typeof TEXTS)[number], string>> {
  hook_event_name: string;
  prompt: string;
  tool_name: string;
  tool_input: Record<string, unknown>;
  tool_calls: Record<string, unknown>[];
  background_tasks: unknown[];
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isRecords = (value: unknown): value is Record<string, unknown>[] => Array.isArray(value) && value.every(isRecord);

/** Throws if a field has the wrong shape. */
export function parseEvent(body: unknown): HookEvent {
  const field = <Value>(name: string, is: (value: unknown) => value is Value): Value | undefined => {
    const value = isRecord(body) ? body[name] : undefined;
    if (value === undefined || is(value)) return value;
    throw new Error(`The hook event has a malformed "${name}".`);
  };
  const name = field('hook_event_name', isText);
  if (name === undefined) throw new Error('The hook event has no "hook_event_name".');
  return {
    ...Object.fromEntries(TEXTS.map((key) => [key, field(key, isText)])),
    hook_event_name: name,
    prompt: field('prompt', isText) ?? '',
    tool_name: field('tool_name', isText) ?? '',
    tool_input: field('tool_input', isRecord) ?? {},
    tool_calls: field('tool_calls', isRecords) ?? [],
    background_tasks: field('background_tasks', Array.isArray) ?? [],
  };
}

/** A hook's JSON output. An empty one changes nothing. */
export type Reply = Record<string, unknown>;

export function replyTo(event: HookEvent, output: Record<string, unknown>): Reply {
  return { hookSpecificOutput: { hookEventName: event.hook_event_name, ...output } };
}

export function denial(event: HookEvent, reason: string): Reply {
  return replyTo(event, { permissionDecision: 'deny', permissionDecisionReason: reason });
}

/** Claude Code lets a call go ahead when its hook fails, so a call that cannot be answered is denied. */
export function failingClosed(
  answer: (event: HookEvent, gone: AbortSignal) => Promise<Reply>,
): (body: unknown, gone: AbortSignal) => Promise<Reply> {
  return async (body, gone) => {
    const event = parseEvent(body);
    return answer(event, gone).catch((error: unknown) => {
      if (event.hook_event_name !== 'PreToolUse') throw error;
      return unchecked(event, error);
    });
  };
}

export function unchecked(event: HookEvent, error: unknown): Reply {
  return denial(event, `Quintet could not check this call, so it is denied: ${messageOf(error)}`);
}

/** Ends a turn after its tool calls, with no further model request. Claude Code then fires no Stop. */
export function halt(reason: string): Reply {
  return { continue: false, stopReason: reason };
}

/** Shows text in answer to a typed prompt, which the model then never hears of. */
export function handled(event: HookEvent, text: string): Reply {
  return { decision: 'block', reason: text, ...replyTo(event, { suppressOriginalPrompt: true }) };
}
