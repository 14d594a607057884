import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

/** What a script yields to call a tool. A Quintet tool goes by its bare name. The yield gives back the result. */
export const call = (name, input = {}) => ({ name, input });
export const bash = (command, more = {}) => call('Bash', { command, ...more });
/** What a script yields to make the API answer with an error. It ends the turn. */
export const apiError = (status, type, headers = {}) => ({ status, type, headers });

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));
const textOf = (holder) =>
  blocksOf(holder)
    .map((block) => (block.type === 'tool_result' ? textOf(block) : (block.text ?? '')))
    .join('\n');

function describe(raw) {
  const body = JSON.parse(raw);
  const fresh = body.messages.slice(body.messages.findLastIndex((message) => message.role === 'assistant') + 1);
  const text = fresh.map(textOf).join('\n');
  const tools = (body.tools ?? []).map((tool) => tool.name);
  const result = fresh.flatMap(blocksOf).find((block) => block.type === 'tool_result');
  const kind = text.includes('CRITICAL: Respond with TEXT ONLY') ? 'compaction' : tools.length ? 'work' : 'title';
  return {
    at: performance.timeOrigin + performance.now(),
    bytes: Buffer.byteLength(raw),
    system: textOf({ content: body.system }),
    body,
    tools,
    text,
    result,
    kind,
  };
}

function stream(response, request, block) {
  const send = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const calls = block.type === 'tool_use';
  const usage = { input_tokens: Math.ceil(request.bytes / 4), output_tokens: 1 };
  const message = { id: `msg_${request.number}`, type: 'message', role: 'assistant', model: request.body.model };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { ...message, content: [], stop_reason: null, usage } });
  send('content_block_start', { index: 0, content_block: calls ? { ...block, input: {} } : { ...block, text: '' } });
  const delta = calls
    ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
    : { type: 'text_delta', text: block.text };
  send('content_block_delta', { index: 0, delta });
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason: calls ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 20 } });
  send('message_stop', {});
  response.end();
}

/**
 * A loopback Messages API. `script(request)` is a generator, started once for each turn: it yields tool calls, gets
 * `{ text, isError, request }` back for each, and returns the turn's last words. `request.text` is all that is new
 * since the model last spoke. Every request is kept in `requests`, and the first of each turn in `turns`.
 */
export async function startModel(script) {
  const requests = [];
  const turns = [];
  const errors = [];
  const waiting = new Map();

  async function reply(request) {
    if (request.kind === 'title') return { type: 'text', text: '{"title":"Scripted"}' };
    if (request.kind === 'compaction') return { type: 'text', text: '<summary>Earlier work.</summary>' };
    let turn = waiting.get(request.result?.tool_use_id);
    waiting.delete(request.result?.tool_use_id);
    const result = turn && { text: textOf(request.result), isError: request.result.is_error === true, request };
    if (!turn) {
      turns.push(request);
      turn = script(request);
    }
    const { done, value } = await turn.next(result);
    if (done) return { type: 'text', text: value ?? 'Done.' };
    if (value.status) return value;
    const id = `toolu_${request.number}`;
    waiting.set(id, turn);
    const name = request.tools.find((tool) => tool.endsWith(`__${value.name}`)) ?? value.name;
    return { type: 'tool_use', id, name, input: value.input };
  }

  const server = createServer(async (incoming, response) => {
    const raw = await readText(incoming).catch(() => '');
    if (!raw || !/^\/v1\/messages(\?|$)/.test(incoming.url)) return void response.writeHead(404).end();
    const request = { ...describe(raw), number: requests.length + 1 };
    requests.push(request);
    const block = await reply(request).catch((error) => {
      errors.push(error);
      return { type: 'text', text: `The script failed: ${error.message}` };
    });
    if (!block.status) return stream(response, request, block);
    response.writeHead(block.status, { 'content-type': 'application/json', ...block.headers });
    response.end(JSON.stringify({ type: 'error', error: { type: block.type, message: `Scripted ${block.type}` } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    turns,
    errors,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
