import * as z from 'zod';
import { once } from '../../bus/protocol/fields.ts';

const eventSchema = once(() =>
  z.object({
    hook_event_name: z.string(),
    session_id: z.string().optional(),
    transcript_path: z.string().optional(),
    cwd: z.string().optional(),
    source: z.string().optional(),
    reason: z.string().optional(),
    prompt: z.string().default(''),
    tool_name: z.string().default(''),
    tool_input: z.record(z.string(), z.unknown()).default({}),
    error: z.string().optional(),
    last_assistant_message: z.string().optional(),
    background_tasks: z.array(z.unknown()).default([]),
    /** Added by `quintet hook`: the script that Claude Code runs before each shell command. */
    env_file: z.string().optional(),
  }),
);

/** The fields that Quintet reads from any of Claude Code's hook events. */
export type HookEvent = z.output<ReturnType<typeof eventSchema>>;

export function parseEvent(body: unknown): HookEvent {
  return eventSchema().parse(body);
}

/** A hook's JSON output. An empty one changes nothing. */
export type Reply = Record<string, unknown>;

export function replyTo(event: HookEvent, output: Record<string, unknown>): Reply {
  return { hookSpecificOutput: { hookEventName: event.hook_event_name, ...output } };
}

export function denial(event: HookEvent, reason: string): Reply {
  return replyTo(event, { permissionDecision: 'deny', permissionDecisionReason: reason });
}

/** Shows text in answer to a typed prompt, which the model then never hears of. */
export function handled(event: HookEvent, text: string): Reply {
  return { decision: 'block', reason: text, ...replyTo(event, { suppressOriginalPrompt: true }) };
}
