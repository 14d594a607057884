// Runs for every event of every Claude Code that has the plugin, so it imports next to nothing until there is a role.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { isRecord } from '../../bus/protocol/core/line.ts';
import { pluginEndpointFile, roleAskedFor, shellScriptOf } from '../../integrations/claude-code/plugin/address.ts';
import { type Endpoint, post, readEndpoint } from '../../workspace/loopback/client.ts';

const SERVER_START_MS = 30_000;

/** The person may type a role's command before the plugin's server has started. */
async function awaitEndpoint(path: string): Promise<Endpoint | undefined> {
  const deadline = Date.now() + SERVER_START_MS;
  while (!readEndpoint(path) && Date.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 50));
  return readEndpoint(path);
}

function readEvent(): Record<string, unknown> | undefined {
  try {
    const event: unknown = JSON.parse(readFileSync(0, 'utf8').trim());
    return isRecord(event) ? event : undefined;
  } catch {
    return undefined;
  }
}

/** At any other event, a CLAUDE_ENV_FILE is the person's own script. */
const EXPORTING_EVENTS = ['SessionStart', 'CwdChanged', 'FileChanged'];

/** No hook of a prompt can change the shell, so each conversation's is readied for a role that it may take later. */
function readyShell(event: unknown): void {
  const [file, endpointFile] = [process.env.CLAUDE_ENV_FILE, pluginEndpointFile()];
  if (!file || !endpointFile || !EXPORTING_EVENTS.includes(String(event))) return;
  const script = shellScriptOf(endpointFile);
  const quoted = `'${script.replaceAll("'", "'\\''")}'`;
  try {
    writeFileSync(file, `if [ -s ${quoted} ]; then . ${quoted}; fi\n`);
    appendFileSync(script, '', { mode: 0o600 });
  } catch {
    // With no script, the person is warned when they take a role.
  }
}

/** `quintet hook [--seat FILE] [--wait | --status | --part N]`. Returns the exit code, which is 2 to wake Claude Code. */
export async function runHook(args: readonly string[]): Promise<number> {
  const path = args.includes('--seat')
    ? args[args.indexOf('--seat') + 1]
    : (process.env.QUINTET_SEAT ?? pluginEndpointFile());
  const route = ['wait', 'status'].find((name) => args.includes(`--${name}`)) ?? 'hook';
  const event = readEvent();
  if (args.length === 0) readyShell(event?.hook_event_name);
  const takesRole = route !== 'status' && typeof event?.prompt === 'string' && roleAskedFor(event.prompt) !== undefined;
  const endpoint = path && takesRole && !process.env.QUINTET_AGENT ? await awaitEndpoint(path) : readEndpoint(path);
  const agent = endpoint?.agent ?? process.env.QUINTET_AGENT;
  if (!agent && !takesRole) return 0;
  if (route === 'status') {
    const { askForStatus } = await import('../../integrations/claude-code/hooks/status.ts');
    if (endpoint && event) process.stdout.write(await askForStatus(endpoint, event).catch(() => ''));
    return 0;
  }
  const part = args.includes('--part') ? args[args.indexOf('--part') + 1] : undefined;
  const body = JSON.stringify({ ...event, part });
  const served = endpoint && event && (await post(endpoint, route, body).catch(() => undefined));
  if (route === 'wait') {
    if (served) process.stderr.write(served);
    return served ? 2 : 0;
  }
  if (served === undefined) return (await import('./hook-standalone.ts')).answerHookStandalone(event, agent);
  process.stdout.write(served);
  return 0;
}
