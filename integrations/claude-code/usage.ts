import * as z from 'zod';
import type { TurnUsage } from '../../bus/protocol/core/records.ts';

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

type Tokens = z.output<typeof tokenCounts>;

export function sumOf(counts: readonly Tokens[]): Tokens {
  const total = (key: keyof Tokens): number => counts.reduce((sum, each) => sum + each[key], 0);
  return {
    input: total('input'),
    output: total('output'),
    cacheRead: total('cacheRead'),
    cacheWrite: total('cacheWrite'),
  };
}
