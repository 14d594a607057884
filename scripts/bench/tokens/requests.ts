import type { ModelRequest } from '../../support/model.ts';

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const bytesOf = (requests: ModelRequest[]): number => sum(requests.map(({ bytes }) => bytes));
export const isManager = ({ system }: ModelRequest): boolean => system.includes('You are the Manager');

/** The story of the newest brief in a request's conversation; none for news of the whole team. */
export function storyOf({ body }: ModelRequest): string | undefined {
  const brief = JSON.stringify(body.messages)
    .split(/# (?:Duty: |News)/)
    .at(-1);
  return /Story (\d{3})(?::| is verified)/.exec(brief ?? '')?.[1];
}

/** A request in the order in which the prompt cache reads it, less Claude Code's billing header and its cache marks. */
function promptOf({ body: { model, tools, system, messages } }: ModelRequest): string {
  const blocks = messages.map(({ role, content }) => [
    role,
    typeof content === 'string' ? [{ type: 'text', text: content }] : content,
  ]);
  return JSON.stringify([model, tools, system?.slice(1), blocks], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length += 1;
  return length;
}

/** For `some` of `all` the requests: the share of what they sent that repeats the start of any earlier one. */
export function repeatedShare(some: ModelRequest[], all: ModelRequest[]): number {
  const prompts = all.map(promptOf);
  const repeated = some.map((request) => {
    const prompt = promptOf(request);
    return Math.max(0, ...prompts.slice(0, all.indexOf(request)).map((earlier) => sharedLength(prompt, earlier)));
  });
  return sum(repeated) / sum(some.map((request) => promptOf(request).length));
}
