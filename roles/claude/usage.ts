import * as z from 'zod';
import type { TurnUsage } from '../../bus/protocol/records.ts';

/** Token counts as the Messages API reports them, read as Quintet keeps them. */
export const tokenCounts = z
  .object({
    input_tokens: z.number().default(0),
    output_tokens: z.number().default(0),
    cache_read_input_tokens: z.number().nullish(),
    cache_creation_input_tokens: z.number().nullish(),
  })
  .transform(
    (usage): Required<Omit<TurnUsage, 'cost'>> => ({
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
    }),
  );

/** A line of Claude Code's JSONL, if it has this shape. */
export function readJsonLine<Value>(schema: z.ZodType<Value>, line: string): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}
