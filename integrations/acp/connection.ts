import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import * as protocol from '@agentclientprotocol/sdk/unstable';
import { nanoid } from 'nanoid';
import { Fault, messageOf } from '../../bus/protocol/core/errors.ts';
import { version } from '../../package.json';
import { launchMark, MARK_VARIABLE } from '../../roles/runners/leftovers.ts';
import { tokenlessShells } from '../../roles/runners/shell-tokens.ts';
import { relayCommand } from '../../roles/tools/relay.ts';
import { startGroup } from '../../workspace/checks/group.ts';
import { writeEndpoint } from '../../workspace/loopback/client.ts';
import { type Route, serve } from '../../workspace/loopback/server.ts';
import type { Project } from '../../workspace/project.ts';
import { confine, endingOf } from '../../workspace/sandbox/confine.ts';
import { roleEnvironment } from '../../workspace/worktrees/environment.ts';
import type { Agent } from './agents/agent.ts';

const STDERR_CHARACTERS = 1000;

interface ConnectOptions {
  /** The team member whose process it is. */
  as: string;
  /** With none, it runs in the person's checkout. */
  worktree?: string;
  model?: string;
  /** The names of the MCP servers that the session will be given, besides Quintet's. */
  serverNames?: string[];
  /** What the agent's hook and, with `tools` among them, its MCP server can call. */
  routes?: Record<string, Route>;
  /** Handles what the agent sends. */
  client?: protocol.ClientApp;
  /** Ends the agent at once. */
  signal?: AbortSignal;
}

export interface Connection {
  agent: protocol.ClientContext;
  capabilities: protocol.SessionCapabilities;
  /** How it can reach an MCP server, besides starting one. */
  transports: protocol.McpCapabilities;
  cwd: string;
  /** The role's variables, among which is no token. */
  env: NodeJS.ProcessEnv;
  /** Quintet's own MCP server, if there are tools to serve. */
  servers: protocol.McpServer[];
}

/** Starts an agent, lets `work` talk to it, and then ends it with all that it has started. Throws a Fault if it exits first. */
export async function withAgent<Result>(
  project: Project,
  agent: Agent,
  { as, worktree, model, serverNames = [], routes = {}, client = protocol.client(), signal }: ConnectOptions,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const id = `${as}.${nanoid(6)}`;
  const folder = project.runPath('acp', id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const server = await serve(routes);
  const finished = new AbortController();
  let exited: Promise<unknown> | undefined;
  try {
    const endpoint = join(folder, 'endpoint');
    writeEndpoint(endpoint, { url: server.url, agent: as });
    const tools = routes.tools && relayCommand(endpoint);
    const launch = agent.launch?.({ folder, model, tools, servers: serverNames });
    const cwd = worktree ?? project.root;
    const input = new PassThrough();
    const confinement = { agent: tools && as, worktree, own: agent.ownFiles };
    const command = await confine(project, [...agent.command, ...(launch?.args ?? [])], confinement);
    const env = await roleEnvironment(project, as, worktree);
    const group = startGroup(command, {
      cwd,
      env: {
        ...env,
        ...tokenlessShells(folder, env),
        ...launch?.env,
        [MARK_VARIABLE]: launchMark(project, id),
        QUINTET_SEAT: endpoint,
        NO_BROWSER: '1',
      },
      input,
      signal: AbortSignal.any([finished.signal, ...(signal ? [signal] : [])]),
    });
    exited = group;
    let stderr = '';
    group.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-STDERR_CHARACTERS);
    });
    const output = new ReadableStream<Uint8Array>({
      start(stream) {
        const pass = (bytes: Uint8Array): void => stream.enqueue(bytes);
        finished.signal.addEventListener('abort', () => group.stdout.off('data', pass));
        group.stdout.on('data', pass);
      },
    });
    group.all.resume();
    const stream = protocol.ndJsonStream(new WritableStream({ write: (bytes) => void input.write(bytes) }), output);
    const connection = client.connect(stream);
    const died = group.then((result) => {
      const { exitCode, signal: by } = endingOf(result);
      throw new Fault(
        `${agent.name} ended before it had answered (${by ?? `exit ${exitCode}`}). ${stripVTControlCharacters(stderr)}`.trim(),
      );
    });
    // The SDK closes the connection by itself at a message that is too large.
    const cutOff = (error: unknown): never => {
      throw connection.signal.aborted ? new Fault(`The connection to ${agent.name} broke. ${messageOf(error)}`) : error;
    };
    const talk = async (): Promise<Result> => {
      const { protocolVersion, agentCapabilities } = await connection.agent.request(protocol.methods.agent.initialize, {
        protocolVersion: protocol.PROTOCOL_VERSION,
        clientInfo: { name: 'quintet', version },
      });
      if (protocolVersion !== protocol.PROTOCOL_VERSION)
        throw new Fault(
          `${agent.name} speaks version ${protocolVersion} of the Agent Client Protocol, and Quintet only version ${protocol.PROTOCOL_VERSION}.`,
        );
      const servers = tools && !launch?.hasTools ? [{ name: 'quintet', ...tools, env: [] }] : [];
      return work({
        agent: connection.agent,
        capabilities: agentCapabilities?.sessionCapabilities ?? {},
        transports: agentCapabilities?.mcpCapabilities ?? {},
        cwd,
        env,
        servers,
      });
    };
    return await Promise.race([died, talk().catch(cutOff)]).finally(() => {
      finished.abort();
      connection.close();
      input.end();
    });
  } finally {
    finished.abort();
    await exited;
    server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
