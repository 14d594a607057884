// A hook that blocks a prompt or halts a turn fires no Stop, just as Esc fires none. Only the transcript tells them apart.
import * as z from 'zod';
import { readIfPresent } from '../../../workspace/files/present.ts';
import { readJsonLine } from '../files.ts';

const halted = z.object({ type: z.literal('hook_stopped_continuation'), message: z.string() });

/** What a hook said, or nothing for a line that shows the conversation going on. Other lines do not count. */
const turnLine = z.union([
  z.object({ attachment: halted }).transform(({ attachment }) => ({ said: attachment.message })),
  z
    .object({ preventContinuation: z.literal(true), content: z.string() })
    .transform(({ content }) => ({ said: content })),
  z.object({ type: z.enum(['user', 'assistant']) }).transform(() => ({ said: undefined })),
]);

/** The words of the hook that has ended the latest turn, if one has. */
export function haltedBy(transcript: string | undefined): string | undefined {
  const lines = (transcript && readIfPresent(transcript))?.split('\n') ?? [];
  return readJsonLine(turnLine, lines.findLast((line) => readJsonLine(turnLine, line)) ?? '')?.said;
}
