import * as z from 'zod';
import { Fault } from '../../bus/protocol/core/errors.ts';
import { oneLine } from '../../bus/views/text.ts';
import { Outage } from '../../workspace/forge/forge.ts';

/** The reply never came, or was a 5xx, so a write may or may not have happened. */
export class NoAnswer extends Outage {}

/** GitHub answered with a 5xx, which may concern only that one request. */
export class ServerError extends NoAnswer {}

export const WORKFLOW_FIX =
  'A change to .github/workflows needs the `workflow` scope: run `gh auth refresh --scopes workflow`, or give a fine-grained token write access to Workflows.';

/** What to do about a refused push or merge, if it was refused for changing a workflow. */
export function workflowHint(said: string): string {
  return /refusing to allow .* workflow/i.test(said) ? ` ${WORKFLOW_FIX}` : '';
}

/** GitHub understood one request and said no. */
export class Rejection extends Fault {
  readonly request: string;
  readonly status: number;
  /** GitHub's own words. */
  readonly said: string;
  readonly body: unknown;

  constructor(request: string, status: number, said: string, body?: unknown) {
    const hint =
      status === 403 || status === 404 ? ' Check the repository’s name, and that the token may write to it.' : '';
    super(`GitHub refused ${request} (${status}): ${said.replace(/\.$/, '')}.${hint}`);
    this.request = request;
    this.status = status;
    this.said = said;
    this.body = body;
  }
}

/** For a `.catch` on a request that not every token or server allows. */
export function ifRejected(error: unknown): undefined {
  if (error instanceof Rejection) return undefined;
  throw error;
}

export interface Reply {
  status: number;
  headers: Record<string, string | number | undefined>;
  data: unknown;
}

const ErrorBody = z.object({
  message: z.string().default(''),
  errors: z.array(z.union([z.string(), z.object({ message: z.string().optional() })])).default([]),
});

export function errorText(data: unknown): string {
  const { message = '', errors = [] } = ErrorBody.safeParse(data).data ?? {};
  const details = errors.map((each) => (typeof each === 'string' ? each : each.message));
  return oneLine([message, ...details].filter((part) => part).join(': '), 400) || 'no reason given';
}

const MINUTE = 60_000;

/** GraphQL answers 200 whatever went wrong. This is the status that REST would have given. */
export function graphqlStatus(data: unknown): number {
  if (!ErrorBody.safeParse(data).data?.errors.length) return 200;
  const said = errorText(data);
  if (/rate limit/i.test(said)) return 429;
  return /something went wrong|timeout|in time/i.test(said) ? 502 : 422;
}

/** The error for a reply that is no success. `limits` counts the rate limits that were met in a row before it. */
export function failureOf(request: string, { status, headers, data }: Reply, now: number, limits: number): Fault {
  const said = errorText(data);
  const spent = String(headers['x-ratelimit-remaining']) === '0';
  if (status === 429 || (status === 403 && (spent || headers['retry-after'] || /rate limit/i.test(said)))) {
    const wait =
      Number(headers['retry-after']) * 1000 ||
      (spent && Number(headers['x-ratelimit-reset']) * 1000 - now) ||
      MINUTE * 2 ** limits;
    const until = now + Math.min(Math.max(wait, 1000), 60 * MINUTE);
    const time = new Date(until).toISOString().slice(11, 16);
    return new Outage(`GitHub’s rate limit is reached. Quintet carries on by itself at ${time} UTC.`, until);
  }
  if (status >= 500) return new ServerError(`GitHub is failing (${status} to ${request}). Quintet keeps trying.`);
  return new Rejection(request, status, said, data);
}
