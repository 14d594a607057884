/** Only git's words tell an outage from a refusal, and it would translate them. */
export const UNTRANSLATED = { LANGUAGE: 'en' };

/** The HTTP statuses with which a server asks for another try. */
const LATER = /(408|429|5\d\d)\b/.source;

const SIGNS = [
  // Package managers.
  /\bE(NOTFOUND|AI_(AGAIN|FAIL)|CONNRESET|CONNREFUSED|(SOCKET)?TIMEDOUT|NETUNREACH|HOSTUNREACH)\b/i,
  /\bE(CONNECTION|IDLE|RESPONSE|TRANSFER)TIMEOUT\b|ERR_SOCKET_TIMEOUT|reason: Socket timeout/,
  /could(n't| not) resolve host|name resolution|dns error|dial tcp|network is (unreachable|down)/i,
  /failed to (establish a new connection|connect to)|service unavailable|bad gateway/i,
  /network timeout at|Read timed out|error sending request for url|Request failed after \d+ retries/,
  /error: (ConnectionRefused|FailedToOpenSocket|UnknownHostName) downloading/,
  new RegExp(`(\\bcode E|ERR_PNPM_FETCH_|Request failed \\\\?"|RPC failed; HTTP )${LATER}`),
  // Git over HTTP, unless the server answered and said no.
  /unable to access 'http(?!.*(error: 4(?!08|29)|\b407\b))|RPC failed; curl/,
  // Git over ssh, or its own protocol.
  /ssh: connect to host|Connection (reset|closed) by|closed by remote host|send disconnect|fatal: unable to (connect|look up)/,
  /Connection to \S+ port \d+ timed out|Timeout, server \S+ not responding/,
];

/** Whether a program's output says that its server could not be reached, so that the same command may work later. */
export function isUnreachable(output: string): boolean {
  return SIGNS.some((sign) => sign.test(output));
}
