import type { RequestError, Usage } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod';
import type { OutageKind } from '../../bus/protocol/away/pauses.ts';
import { UNEXPLAINED } from '../../bus/protocol/away/suspects.ts';
import type { TurnUsage } from '../../bus/protocol/core/records.ts';
import type { OutageReport } from '../../team/limits.ts';
import type { Agent } from './agents/agent.ts';

const AUTH_REQUIRED = -32000;

/** The protocol's own error codes, and the HTTP statuses that Gemini uses as codes. */
const BY_CODE = new Map<number, OutageKind>([
  [AUTH_REQUIRED, 'login'],
  [-32003, 'limit'],
  [-32004, 'overload'],
  [401, 'login'],
  [402, 'billing'],
  [403, 'login'],
  [404, 'model'],
  [429, 'limit'],
  ...[502, 503, 504, 529].map((status): [number, OutageKind] => [status, 'overload']),
]);

/** Most causes come as an internal error, and show only in its words. The first match counts. */
const BY_WORDS: [OutageKind, RegExp][] = [
  // Google's short rate limit also speaks of billing.
  ['limit', /(please retry in|suggested retry after) \d/i],
  [
    'billing',
    /insufficient.(quota|credit|funds|balance)|credit balance|credits are depleted|requires billing|out of (credits|extra usage)|budget has been exceeded|spend(ing)? (limit|cap)|upgrade to plus:|payment required|plan and billing/i,
  ],
  ['limit', /(usage|rate).?limit|quota|too many requests|resource.exhausted/i],
  [
    'login',
    /unauthori[sz]ed|unauthenticated|api.key (is )?(not valid|invalid|missing|expired)|(invalid|incorrect).(x.)?api.key|authentication.(error|failed)|token (has |is )?expired|not logged in|verify your account|missing environment variable/i,
  ],
  [
    'model',
    /model.not.found|requested entity was not found|\bmodels?\b.{0,160}(does not exist|not found|not supported|no longer available)/i,
  ],
  [
    'overload',
    /overloaded|high demand|(at|no) capacity|service unavailable|bad gateway|internal server error|error occurred while processing|\b(status|code)\W{0,3}5\d\d\b/i,
  ],
  [
    'network',
    /fetch failed|error sending request|stream disconnected(?!.*incomplete response)|request timed out|reading the server response|connection (error|failed|refused|reset)|\bE(CONN\w+|NOTFOUND|TIMEDOUT|AI_AGAIN|(NET|HOST)UNREACH)\b/i,
  ],
];

/** What comes of one conversation's length or content. */
const OWN =
  /context.(window|length)|token count.*exceeds|too.(long|large)|\bimage\b|(cyber|usage|content).policy|invalid.prompt|incomplete response/i;

/**
 * A 503 or a 529 says that the service is full. These say only that it failed on this request.
 * Codex words a 500 as high demand, and names it only in the error's data.
 */
const OF_ONE_REQUEST =
  /^50[024] |internal.server.error|error occurred while processing|bad gateway|\b(status|code)\W{0,3}50[024]\b/i;

/** Codex drops the body of a 429, which is also how OpenAI says that the credit has run out. */
const BARE_429 = /last status: 429/;
const CHECK_CREDIT = 'It is tried again. If it lasts, check the account’s credit and spend limit.';

const details = z.object({ resetsAt: z.iso.datetime({ offset: true }).transform(Date.parse).optional() }).catch({});

/** An error's message and data, either of which may hold the cause. */
export function causeOf({ message, data }: RequestError): string {
  const { message: inner, details: more } = z
    .object({ message: z.string(), details: z.string() })
    .partial()
    .catch({})
    .parse(typeof data === 'string' ? { details: data } : data);
  return inner ?? [message, more].filter(Boolean).join(': ');
}

/** Whether an outage can end with nobody's help. */
export const isPassing = (kind?: OutageKind): boolean => kind === 'network' || kind === 'overload' || kind === 'limit';

/** The outage that an agent's error stands for. Undefined if the error is the story's own. */
export function outageOf(agent: Agent, error: RequestError): OutageReport | undefined {
  const cause = causeOf(error);
  const said = `${cause} ${JSON.stringify(error.data)}`;
  // Gemini also gives 500 for a failure that has no status, so its words come first.
  const worded = BY_WORDS.find(([, words]) => words.test(said))?.[0] ?? (error.code === 500 ? 'overload' : undefined);
  // Google gives the status of a limit when it has no capacity, and that or a login's when it wants money.
  // Gemini asks for a login whatever has kept it from checking one.
  const wordsWin =
    worded === 'billing' ||
    (worded === 'overload' && error.code === 429) ||
    (isPassing(worded) && error.code === AUTH_REQUIRED);
  const kind = wordsWin ? worded : (BY_CODE.get(error.code) ?? worded);
  if (!kind) return OWN.test(said) ? undefined : { ...UNEXPLAINED, cause: `${agent.name}: ${cause}` };
  const advice = BARE_429.test(cause) ? CHECK_CREDIT : undefined;
  const fix = kind === 'login' ? `${agent.howToLogIn} Then run \`quintet resume\`.` : advice;
  const mayBeOwn = kind === 'overload' && OF_ONE_REQUEST.test(`${error.code} ${said}`);
  return { kind, cause: `${agent.name}: ${cause}`, fix, mayBeOwn, ...details.parse(error.data) };
}

/** Adds one prompt's tokens to a turn's. Some agents count cached tokens as input too, which shows in their total. */
export function addTokens(total: TurnUsage, usage: Usage): void {
  const [cacheRead, cacheWrite] = [usage.cachedReadTokens ?? 0, usage.cachedWriteTokens ?? 0];
  const countedTwice = usage.inputTokens + usage.outputTokens + cacheRead > usage.totalTokens;
  const input = Math.max(0, usage.inputTokens - (countedTwice ? cacheRead : 0));
  const added = { input, output: usage.outputTokens, cacheRead, cacheWrite };
  for (const key of ['input', 'output', 'cacheRead', 'cacheWrite'] as const)
    total[key] = (total[key] ?? 0) + added[key];
}
