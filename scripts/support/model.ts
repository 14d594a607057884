import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { type ApiError, DROPPED } from './outages.ts';

export { apiError } from './outages.ts';

export type Block = { type: string; text?: string; content?: Content; tool_use_id?: string; is_error?: boolean };
type Content = string | Block[];
export type Body = {
  model: string;
  system?: Content;
  tools?: { name: string }[];
  messages: { role: string; content: Content }[];
};

export interface ModelRequest {
  number: number;
  /** Epoch milliseconds. */
  at: number;
  bytes: number;
  body: Body;
  system: string;
  tools: string[];
  /** All that is new since the model last spoke. */
  text: string;
  result?: Block;
  /** Of all the calls in the model's last reply, in their order. */
  results: Block[];
  /** What the model answered, once it has. */
  reply?: Said[];
  kind: 'work' | 'title' | 'compaction';
}

/** In the Messages API, the same reply can `say` something first, and make `more` calls. */
export type ToolCall = { name: string; input: object; tokens?: number; say?: string; more?: ToolCall[] };
type Said = { type: 'text'; text: string } | ({ type: 'tool_use'; id: string } & ToolCall);
export type Answer = ApiError | { block: Said };

type ToolResult = { text: string; isError: boolean; request: ModelRequest };
/** One turn: it yields tool calls, gets each one's result back, and returns its last words. */
export type Steps = AsyncGenerator<ToolCall | ApiError, string | undefined, ToolResult>;
export type Script = (request: ModelRequest) => Steps;

/** A Quintet tool goes by its bare name. `tokens` is the size of context that the reply claims to have had. */
export const call = (name: string, input: object = {}, tokens?: number): ToolCall => ({ name, input, tokens });
export const bash = (command: string): ToolCall => call('Bash', { command });

const blocksOf = (content: Content = []): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
const textOf = (content?: Content): string =>
  blocksOf(content)
    .map((block) => block.text ?? textOf(block.content))
    .join('\n');

function describe(raw: string, body: Body, number: number): ModelRequest {
  const at = performance.timeOrigin + performance.now();
  const spoke = body.messages.findLastIndex(({ role }) => role === 'assistant');
  const fresh = body.messages.slice(spoke + 1).flatMap(({ content }) => blocksOf(content));
  const text = textOf(fresh);
  const tools = (body.tools ?? []).map(({ name }) => name);
  const results = fresh
    .filter(({ type }) => type === 'tool_result')
    .sort((a, b) => String(a.tool_use_id).localeCompare(String(b.tool_use_id), 'en', { numeric: true }));
  const result = /\[Request interrupted|hook stopped continuation/.test(text) ? undefined : results[0];
  const kind = text.includes('CRITICAL: Respond with TEXT ONLY') ? 'compaction' : tools.length > 0 ? 'work' : 'title';
  const bytes = Buffer.byteLength(raw);
  return { number, at, bytes, body, system: textOf(body.system), tools, text, result, results, kind };
}

const fullName = ({ tools }: ModelRequest, name: string): string =>
  tools.find((tool) => tool.endsWith(`__${name}`)) ?? name;

function replyOf(request: ModelRequest, block: Said): Said[] {
  if (block.type === 'text') return [block];
  const { say, more = [], ...first } = block;
  const others = more.map(
    ({ name, input }, at): Said => ({
      type: 'tool_use',
      id: `${block.id}_${at}`,
      name: fullName(request, name),
      input,
    }),
  );
  return [...(say ? [{ type: 'text', text: say } as const] : []), first, ...others];
}

function respond(response: ServerResponse, request: ModelRequest, answer: Answer): void {
  if ('status' in answer) {
    response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers });
    response.end(JSON.stringify({ type: 'error', error: { type: answer.type, message: answer.message } }));
    return;
  }
  const { block } = answer;
  const send = (type: string, data: object): boolean =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const calls = block.type === 'tool_use';
  const usage = { input_tokens: (calls && block.tokens) || Math.ceil(request.bytes / 4), output_tokens: 1 };
  const message = { id: `msg_${request.number}`, type: 'message', role: 'assistant', model: request.body.model };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { ...message, content: [], stop_reason: null, usage } });
  request.reply = replyOf(request, block);
  for (const [index, said] of request.reply.entries()) {
    const [empty, delta] =
      said.type === 'tool_use'
        ? [
            { type: said.type, id: said.id, name: said.name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(said.input) },
          ]
        : [
            { ...said, text: '' },
            { type: 'text_delta', text: said.text },
          ];
    send('content_block_start', { index, content_block: empty });
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: { stop_reason: calls ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 20 } });
  send('message_stop', {});
  response.end();
}

/** One vendor's API. Scripts see every request in the shape of the Messages API. */
export interface ModelApi {
  path: RegExp;
  read(raw: string): Body;
  respond(response: ServerResponse, request: ModelRequest, answer: Answer): void;
}

const messagesApi: ModelApi = { path: /^\/v1\/messages(\?|$)/, read: (raw) => JSON.parse(raw), respond };

/** A loopback model that starts `script` once for each turn. Like many gateways, it lacks auto mode's check. */
export class Model {
  readonly requests: ModelRequest[] = [];
  /** The first request of each turn. */
  readonly turns: ModelRequest[] = [];
  /** What scripts have thrown. */
  readonly errors: unknown[] = [];
  /** While this is set, every request gets it. */
  outage?: ApiError;
  /** Sent with every reply. */
  headers: Record<string, string> = {};
  /** What it has been asked for as a proxy. It passes nothing on, and answers only as the Messages API. */
  readonly proxied: string[] = [];
  /** The API keys that requests have come with. */
  readonly keys = new Set<string>();
  readonly #script: Script;
  readonly #api: ModelApi;
  readonly #waiting = new Map<string | undefined, Steps>();
  readonly #server = createServer(async (incoming, response) => {
    const raw = await readText(incoming).catch(() => '');
    const { url = '' } = incoming;
    if (incoming.headers['x-api-key']) this.keys.add(String(incoming.headers['x-api-key']));
    if (!url.startsWith('/')) this.proxied.push(url);
    if (!raw || !this.#api.path.test(url.replace(/^http:\/\/[^/]+/, ''))) return void response.writeHead(404).end();
    const request = describe(raw, this.#api.read(raw), this.requests.length + 1);
    this.requests.push(request);
    const answer = await this.#answer(request).catch((error: unknown): Answer => {
      this.errors.push(error);
      return { block: { type: 'text', text: `The script failed: ${error}` } };
    });
    if (answer === DROPPED) return void response.destroy();
    for (const [name, value] of Object.entries(this.headers)) response.setHeader(name, value);
    this.#api.respond(response, request, answer);
  });

  constructor(script: Script, api = messagesApi) {
    this.#api = api;
    this.#script = script;
    this.#server.on('connect', ({ url = '' }, socket) => {
      this.proxied.push(url);
      socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
  }

  /** Returns its address. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const address = this.#server.address();
    return `http://127.0.0.1:${typeof address === 'object' && address?.port}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: ModelRequest): Promise<Answer> {
    if (this.outage) return this.outage;
    if (request.kind !== 'work') {
      return {
        block: {
          type: 'text',
          text: request.kind === 'title' ? '{"title":"Scripted"}' : '<summary>Earlier work.</summary>',
        },
      };
    }
    const { result } = request;
    const resumed = this.#waiting.get(result?.tool_use_id);
    this.#waiting.delete(result?.tool_use_id);
    if (!resumed) this.turns.push(request);
    const steps = resumed ?? this.#script(request);
    const failed = result && request.results.find(({ is_error }) => is_error);
    const { done, value } = await steps.next({
      text: textOf((failed ?? result)?.content),
      isError: failed !== undefined,
      request,
    });
    if (done) return { block: { type: 'text', text: value ?? 'Done.' } };
    if ('status' in value) return value;
    const id = `toolu_${request.number}`;
    this.#waiting.set(id, steps);
    return { block: { type: 'tool_use', id, ...value, name: fullName(request, value.name) } };
  }
}
