import { roleOf } from '../../bus/protocol/core/address.ts';
import { BadInput } from '../../bus/protocol/core/errors.ts';
import { once } from '../../bus/protocol/core/once.ts';
import { pluginEndpointFile } from '../../integrations/claude-code/plugin/address.ts';
import { linkToLauncher, relayedToolbox } from '../../roles/tools/relay.ts';
import { serveMcp } from '../../roles/tools/server.ts';
import { type Endpoint, readEndpoint } from '../../workspace/loopback/client.ts';
import type { Call } from '../cli/call.ts';
import { identityOf } from '../cli/call.ts';

const LINK_GRACE_MS = 100;

async function relay(call: Call, endpoint: Endpoint): Promise<void> {
  const parent = process.ppid;
  const link = new AbortController();
  const onListed = once(() => linkToLauncher(endpoint, parent, link.signal));
  await serveMcp({ toolbox: () => relayedToolbox(endpoint), onListed }, call.signal()).closed;
  // The link would keep this process alive. It is given a moment to find that the launcher has died too.
  setTimeout(() => setImmediate(() => link.abort()), LINK_GRACE_MS);
}

async function withNoRole(call: Call): Promise<void> {
  const { claudeAbove } = await import('../../integrations/claude-code/session/pid.ts');
  const claude = await claudeAbove(process.ppid, process.env.CLAUDE_CODE_SESSION_ID ?? '');
  const endpointFile = pluginEndpointFile(claude);
  if (!endpointFile) return serveMcp({ toolbox: () => undefined }, call.signal()).closed;
  const { slashCommands } = await import('./slash.ts');
  return (await import('../../integrations/claude-code/plugin/server.ts')).servePlugin(
    { claude, endpointFile },
    (cwd) => slashCommands(call.cli, cwd),
    call.signal(),
  );
}

export async function mcp(call: Call): Promise<void> {
  const endpoint = readEndpoint(call.option('seat'));
  if (endpoint) return relay(call, endpoint);
  if (!process.env.QUINTET_AGENT && call.option('as') === undefined) return withNoRole(call);
  const agent = identityOf(call);
  const role = roleOf(agent);
  if (!role)
    throw new BadInput('Only a role has tools. Name one with --as, or use the commands that `quintet --help` lists.');
  const toolbox = (await import('../../roles/tools/tools.ts')).toolboxOf(await call.team(), { agent, role });
  await serveMcp({ toolbox: () => toolbox }, call.signal()).closed;
}
