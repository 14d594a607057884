// How the Messages API says that it will not serve a request, for the scripted model to play.

export interface ApiError {
  status: number;
  type: string;
  message: string;
  headers: Record<string, string>;
}

/** Makes the API answer with an error, which ends the turn. */
export function apiError(status: number, type: string, headers = {}, message = `Scripted ${type}`): ApiError {
  return { status, type, headers, message };
}

/** The connection is cut before any answer. */
export const DROPPED = apiError(0, 'dropped');

const badRequest = (message: string): ApiError => apiError(400, 'invalid_request_error', {}, message);

export const OUTAGES = {
  overloaded: apiError(529, 'overloaded_error', {}, 'Overloaded'),
  serverError: apiError(500, 'api_error', {}, 'Internal server error'),
  dropped: DROPPED,
  noCredit: badRequest('Your credit balance is too low to access the Anthropic API.'),
  unpaid: apiError(402, 'billing_error'),
  spendCap: badRequest('You have reached your specified API usage limits. You will regain access on 2099-01-01.'),
  revokedKey: apiError(401, 'authentication_error', {}, 'invalid x-api-key'),
  disabled: badRequest('This organization has been disabled.'),
  portal: apiError(200, 'sign_in_to_the_network'),
  keysOff: apiError(403, 'permission_error', {}, 'API key authentication is disabled for this organization'),
  oldGateway: badRequest('context_management: Extra inputs are not permitted'),
  noModel: apiError(404, 'not_found_error'),
};

const SHORT_NAMES = { five_hour: '5h', seven_day: '7d', seven_day_opus: '7d_opus' };
type Window = keyof typeof SHORT_NAMES;

/** The headers by which a subscription learns how full a window is. `resetsAt` is in epoch milliseconds. */
export function windowHeaders(window: Window, utilization: number, resetsAt: number): Record<string, string> {
  const [short, reset] = [SHORT_NAMES[window], Math.floor(resetsAt / 1000)];
  const fields = {
    status: utilization < 1 ? 'allowed' : 'rejected',
    'representative-claim': window,
    reset,
    [`${short}-utilization`]: utilization,
    [`${short}-reset`]: reset,
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
}

/** A subscription's window is full. */
export function usageLimit(window: Window, resetsAt: number): ApiError {
  return apiError(429, 'rate_limit_error', windowHeaders(window, 1, resetsAt));
}
