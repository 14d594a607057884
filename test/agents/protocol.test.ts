// What the Agent Client Protocol lets any agent do, played by a small agent that does only that.
import { expect, test } from 'vitest';
import { acpRunner } from '../../integrations/acp/runner.ts';
import { takeTurn } from '../../roles/turn.ts';
import { clockedTeam } from '../support/clocked.ts';
import { teamRepo } from '../support/repo.ts';
import { createStory } from '../support/story.ts';

const AGENT = `
const waiting = new Map();
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const say = (text, messageId) => send({ method: 'session/update', params: { sessionId: 's',
  update: { sessionUpdate: 'agent_message_chunk', messageId, content: { type: 'text', text } } } });
const ask = (id, toolCall, kinds = ['allow_once', 'reject_once']) => new Promise((answered) => {
  waiting.set(id, answered);
  send({ id, method: 'session/request_permission', params: { sessionId: 's', toolCall: { toolCallId: id, ...toolCall },
    options: kinds.map((kind) => ({ kind, name: kind, optionId: kind })) } });
});
const methods = { initialize: () => ({ protocolVersion: 1 }), 'session/new': () => ({ sessionId: 's' }) };
eval(require('fs').readFileSync(__dirname + '/script.js', 'utf8'));
require('readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return waiting.get(id)(result?.outcome);
  try {
    send({ id, result: (await methods[method](params)) ?? { stopReason: 'end_turn' } });
  } catch (error) {
    send({ id, error });
  }
});`;
const agent = ['node', './agent.cjs'];
const role = 'senior-developer';

/** A developer with a story to plan. `play` has the agent follow a script for one turn. */
async function developer(settings = {}, config = {}) {
  const files = { 'agent.cjs': AGENT, 'script.js': '' };
  const repo = await teamRepo({ files, config: { roles: { [role]: { agent, ...settings } }, ...config } });
  await createStory(repo);
  const { team, signal } = await clockedTeam(repo);
  const turn = await takeTurn(team, `${role}-a`, 'tools');
  const play = async (script) => {
    repo.write({ 'script.js': script });
    return (await acpRunner(team, agent)).play(turn, signal);
  };
  return { repo, team, play };
}

test('an agent that cannot start fails no story, and one that breaks its connection fails only its turn', async () => {
  const { play } = await developer();
  const refuses = (error) => `methods['session/new'] = () => { throw ${JSON.stringify(error)} }`;
  await expect(play(refuses({ code: -32603, message: 'Internal error', data: 'No such profile' }))).rejects.toThrow(
    /does not start.*No such profile/,
  );
  expect([
    await play(refuses({ code: -32000, message: 'request failed, reason: connect ENETUNREACH' })),
    await play(`console.error('npm error code ENOTFOUND'); process.exit(1)`),
    await play(`methods['session/prompt'] = () => say('x'.repeat(34e6))`),
  ]).toMatchObject([
    { ending: 'outage', kind: 'network' },
    { ending: 'outage', cause: expect.stringMatching('ENOTFOUND') },
    { ending: 'failed', cause: expect.stringMatching('connection to agent.cjs broke') },
  ]);
});

test('a role’s model is chosen by an option with no category, or refused if there is none', async () => {
  const { play } = await developer({ model: 'big' });
  await expect(play('')).rejects.toThrow('offers no choice of model');
  const { reply } = await play(`let chosen;
    const options = [{ group: 'g', name: 'G', options: [{ value: 'big', name: 'Big' }] }];
    const configOptions = [{ id: 'llm', name: 'LLM', type: 'select', currentValue: 'small', options }];
    methods['session/new'] = () => ({ sessionId: 's', configOptions });
    methods['session/set_config_option'] = ({ value }) => ((chosen = value), { configOptions });
    methods['session/prompt'] = () => (say('I ', 'a'), say('am:', 'a'), say(chosen, 'b'))`);
  expect(reply).toBe('I am:\n\nbig');
});

test('only a call that is known to be harmless goes unasked, and the model hears why another did not', async () => {
  const { play } = await developer({ mcpServers: { 'my-db': { command: 'node' } } }, { permissionMode: 'dontAsk' });
  const { reply } = await play(`methods['session/prompt'] = async ({ prompt: [{ text }] }) => {
    if (text.startsWith('News')) return say(text);
    await ask('1', { kind: 'execute', title: 'find the old builds' });
    await ask('2', { kind: 'read', title: 'Some file' });
    await ask('3', { kind: 'execute', title: 'Always', rawInput: { command: 'ls' } }, ['allow_always', 'reject_once']);
    await ask('4', { kind: 'execute', title: 'Listing', rawInput: { command: 'ls' } });
    await ask('5', { title: 'mcp__my_db__query' });
  }`);
  expect(reply.match(/^.*(?=: )/gm)).toEqual(['find the old builds', 'Some file', 'Always']);
});

test('a request that the agent withdraws waits for the person no longer', async () => {
  const { repo, team, play } = await developer();
  const { reply } = await play(`methods['session/prompt'] = async () => {
    const answer = ask('1', { kind: 'fetch', title: 'A page' });
    while (!require('fs').readFileSync(${JSON.stringify(team.project.busPath)}, 'utf8').includes('A page'))
      await new Promise((go) => setTimeout(go, 20));
    send({ method: '$/cancel_request', params: { requestId: '1' } });
    say((await answer).outcome);
  }`);
  expect([reply, repo.lines('permission-closed').length]).toEqual(['cancelled', 1]);
});
