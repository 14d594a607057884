import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { OutageKind } from '../../bus/protocol/away/pauses.ts';
import { UNEXPLAINED } from '../../bus/protocol/away/suspects.ts';
import type { Outcome } from '../../roles/turn.ts';
import { readJsonLine } from './files.ts';

const USABLE_MODEL = 'Give the role a `model` in the config that you can use, and start the team again.';
/** In a terminal, Claude Code does not pass on what the helper said. */
const HELPER_FAILS =
  'Run your credential helper yourself, and renew its login. If it works there, Quintet’s sandbox may keep it from writing: add its folder to "sandbox.write" in the config, and start the team again.';
const NOT_ALLOWED =
  'Check that your subscription is active, or that your Console account has the Claude Code or Developer role, and check any proxy; then `quintet resume`.';
const NO_ACCESS =
  'Check your IAM permissions, and that the API and the model are enabled for your account and region; then `quintet resume`. Or give the role another `model` in the config.';

/**
 * The first that matches tells the outage, and any advice that is better than the general one.
 * Each is tried on Claude Code's name for the error, followed by its text.
 * The name alone is not enough: a spend cap is `unknown`, and a dropped connection is a `server_error`.
 */
const OUTAGES: [OutageKind, RegExp, string?][] = [
  ['model', /Usage credits required for 1M/, `${USABLE_MODEL} Or turn on usage credits, for the 1M context.`],
  [
    'billing',
    /^(billing_error|account_on_hold) |API Error: 402|Credit balance|API usage limits|Usage credits required|uses usage credits|out of extra usage|Budget has been exceeded|requires billing to be enabled/,
  ],
  ['overload', /not your usage limit/],
  ['limit', /^rate_limit |You've hit your|Request rejected \(429\)/],
  ['login', /updated our Consumer Terms/, 'Accept the terms on claude.ai, then run `quintet resume`.'],
  ['login', /API Error: 403 .*Request not allowed/, NOT_ALLOWED],
  [
    'model',
    /API Error: 403 .*(not authorized to perform|Permission (\S+ )?denied on resource|API has not been used)/,
    NO_ACCESS,
  ],
  ['model', /^model_not_found |not available with the Claude \w+ plan|API Error: 403 .*\bmodels?\b/, USABLE_MODEL],
  ['login', /^cloud_credential_error |apiKeyHelper|load the default credentials|AWS default-chain/, HELPER_FAILS],
  [
    'login',
    /^(authentication_failed|oauth_org_not_allowed|verification_required) |run \/login|Failed to authenticate|Could not resolve authentication|Invalid (API key|auth token)|disabled (organization|API key authentication)|organization has been disabled/,
    'Run `claude auth login`, or renew your provider’s credentials; then `quintet resume`. A new key needs `quintet down` and `up`.',
  ],
  ['overload', /^overloaded |API Error: (5\d\d|Repeated 529)|^server_error .*(overloaded|server error|high load)/is],
  [
    'network',
    /^server_error |API Error: (40[78]|Connection)|Unable to connect|Request timed out|fetch failed|response (above may be incomplete|was produced)|\(E[A-Z_]{6,}\)|empty or malformed response|SSL certificate/,
  ],
];

/** What comes of one conversation's length or content, or of a limit on one turn. */
const OWN =
  /^max_output_tokens |error_max_|too.(long|large)|Context limit|\b(image|PDF)\b|can't help with this|Usage Policy|flagged this message|content filtering|tool use concurrency|tool_use_id|thinking.? blocks/i;

/**
 * Claude Code takes any 403 for a lost login, and gives only the title of a firewall's page. One that says nothing of a
 * login may object to the code in one story's requests.
 */
const FIREWALL =
  /API Error: (403 (?!.*(token|key|credential|auth|expired|log.?in|organization|verif|Request not allowed)).*)/is;
const REFUSED = 'A gateway or its firewall refused the request, perhaps for the code in it:';

/** It bears the name of a prompt that is too long, whatever stopped the compaction. */
const COMPACTION_FAILED = /^.*automatic compaction failed: /;

/** What Claude Code puts before any 403 of a cloud's. It is so long that the person would not see the cloud's own words. */
const LOGIN_GUESS = /^[\w ]+ authentication failed · .*?(?=API Error: 403)/;

/** A 503 or a 529 says that the service is full. These say only that it failed on this request. */
const OF_ONE_REQUEST = /API Error: 50[024]\b/;

/** The session's and the week's limits are shared by all models, but not these. */
const OF_ONE_MODEL = /\b(Opus|Sonnet|Haiku|Fable)( [\d.]+)? limit\b/;
const OTHER_MODEL =
  'Wait, or give the role another `model` in the config, start the team again and run `quintet resume`.';

/** How a turn ended that Claude Code reports as an API error. `resetsAt` is in epoch seconds. */
export function apiFailure(error: string | undefined, said: string, resetsAt?: number): Outcome {
  const cause = said.replace(COMPACTION_FAILED, '');
  const named = `${error ?? 'unknown'} ${cause}`;
  const [kind, , fix] = OUTAGES.find(([, pattern]) => pattern.test(named)) ?? [];
  const page = (!kind || kind === 'login') && FIREWALL.exec(cause)?.[1];
  if (page) return { ending: 'outage', ...UNEXPLAINED, cause: `${REFUSED} ${page}` };
  if (!kind) return OWN.test(named) ? { ending: 'failed', cause: said } : { ending: 'outage', ...UNEXPLAINED, cause };
  const end = kind === 'limit' && resetsAt ? resetsAt * 1000 : undefined;
  if (kind === 'limit' && OF_ONE_MODEL.test(cause))
    return { ending: 'outage', kind, cause, resetsAt: end, fix: OTHER_MODEL, ofOneModel: true };
  const mayBeOwn = kind === 'overload' && OF_ONE_REQUEST.test(cause);
  const told = kind === 'login' ? cause : cause.replace(LOGIN_GUESS, '');
  return { ending: 'outage', kind, cause: told, resetsAt: end, fix, mayBeOwn, ofOneModel: kind === 'model' };
}

const TAIL_BYTES = 64_000;
/** The transcript is written a moment after the hook is called. */
const WRITING = { tries: 15, everyMs: 100 };

const refusedLine = z.object({
  isApiErrorMessage: z.literal(true),
  timestamp: z.string(),
  quotaLimits: z.object({ resetsAt: z.number().optional() }).optional(),
});

/** Tells the line that is awaited from that of an earlier turn. */
let lastRead: string | undefined;

/** When the limit that has just ended a terminal's turn resets, in epoch seconds. Only its transcript says so at once. */
export async function resetInTranscript(transcript: string | undefined): Promise<number | undefined> {
  for (let tries = 0; transcript && tries < WRITING.tries; tries++) {
    const start = Math.max(0, (statSync(transcript, { throwIfNoEntry: false })?.size ?? 0) - TAIL_BYTES);
    const tail = await text(createReadStream(transcript, { start })).catch(() => '');
    const last = tail
      .split('\n')
      .map((line) => readJsonLine(refusedLine, line))
      .findLast(Boolean);
    if (last && last.timestamp !== lastRead) {
      lastRead = last.timestamp;
      return last.quotaLimits?.resetsAt;
    }
    await sleep(WRITING.everyMs);
  }
  return undefined;
}
