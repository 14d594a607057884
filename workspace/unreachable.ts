const SIGNS = [
  // Package managers.
  /\bE(NOTFOUND|AI_AGAIN|CONNRESET|CONNREFUSED|(SOCKET)?TIMEDOUT|NETUNREACH|HOSTUNREACH|50[234])\b/i,
  /could(n't| not) resolve host|name resolution|dns error|dial tcp|network is (unreachable|down)/i,
  /failed to (establish a new connection|connect to)|service unavailable|bad gateway/i,
  /network timeout at|\bcode E(429|500)\b/,
  // Git over HTTP, unless the server answered and said no.
  /unable to access 'http(?!.*(error: 4(?!29)|\b407\b))|RPC failed; (curl|HTTP (5|429))/,
  // Git over ssh, or its own protocol.
  /ssh: connect to host|Connection (reset|closed) by|closed by remote host|send disconnect|fatal: unable to (connect|look up)/,
  /Connection to \S+ port \d+ timed out|Timeout, server \S+ not responding/,
];

/** Whether a program's output says that its server could not be reached, so that the same command may work later. */
export function isUnreachable(output: string): boolean {
  return SIGNS.some((sign) => sign.test(output));
}
