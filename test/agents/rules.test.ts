import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { RequestError } from '@agentclientprotocol/sdk/unstable';
import { expect, test } from 'vitest';
import { agentOf } from '../../integrations/acp/agents/choose.ts';
import { toolCallOf } from '../../integrations/acp/calls.ts';
import { isHarmless, reachesOut } from '../../integrations/acp/commands.ts';
import { outageOf } from '../../integrations/acp/outcome.ts';
import { serversOf } from '../../integrations/acp/servers.ts';
import { slowTools } from '../../integrations/acp/slow-tools.ts';
import { findingsIn } from '../../roles/second-opinion.ts';
import { parseConfig } from '../../workspace/config/config.ts';
import { teamRepo } from '../support/repo.ts';
import { scratchDir } from '../support/scratch.ts';

const project = { root: '/nowhere' };
/** Codex says this of any response that did not complete. */
const CUT = 'stream disconnected before completion:';

test.each([
  'No findings',
  'looks fine',
  'LGTM!',
  '- Looks fine to me.',
  'I read the diff.\n\nThe change looks good, no issues found.',
  '**No issues found.**',
  'I didn’t find any problems.',
  'Nothing to report 👍',
  'All good.',
])('%j is no finding', (said) => expect(findingsIn(said)).toEqual([]));

test.each([
  'Looks fine, but it leaks a handle.',
  'It does not look fine.',
  'No tests.',
  'Looks good?',
  'None of the inputs is checked.',
])('%j is a finding', (said) => expect(findingsIn(said)).toEqual([said]));

test('the config takes a name or a command, and Codex and Gemini are known in a command too', () => {
  const parse = (config) => parseConfig(JSON.stringify(config), 'quintet.json');
  expect(parse({ secondOpinion: 'codex' }).secondOpinion).toMatchObject({ agent: 'codex', on: ['plan', 'code'] });
  expect(() => parse({ roles: { tester: { agent: 'codx' } } })).toThrow(
    /roles.tester.agent: must be `codex`, `gemini`, or/,
  );
  const commands = [
    ['npx', '-y', '@google/gemini-cli@0.72', '--acp'],
    ['/opt/codex-acp'],
    ['opencode', 'acp', 'gemini'],
    ['gemini-proxy'],
  ];
  expect(commands.map((command) => agentOf(project, command).name)).toEqual([
    'Gemini',
    'Codex',
    'opencode',
    'gemini-proxy',
  ]);
});

test.each([
  [
    { kind: 'execute', title: 'List', rawInput: { command: ['sh', '-c', 'rm a'], cwd: 'src' } },
    { kind: 'run', command: `'sh' '-c' 'rm a'`, cwd: '/w/src' },
  ],
  [
    { kind: 'execute', title: 'git push' },
    { kind: 'run', command: 'git push' },
  ],
  [
    { title: 'quintet_note', rawInput: { command: 'git push' } },
    { kind: 'run', command: 'git push' },
  ],
  [
    { kind: 'edit', title: 'quintet_note', content: [{ type: 'diff', path: '/a' }], rawInput: { filePath: '/b' } },
    { kind: 'write', paths: ['/a', '/b'] },
  ],
  [
    { kind: 'read', locations: [{ path: '.env' }] },
    { kind: 'read', paths: ['.env'] },
  ],
  [
    { kind: 'other', title: 'mcp__quintet__story-done' },
    { kind: 'mcp', server: 'quintet', name: 'story-done' },
  ],
  [{ title: 'mcp__github__merge_pull_request' }, { kind: 'mcp', server: 'github', name: 'merge_pull_request' }],
  [
    { kind: 'edit', rawInput: { command: 'create', path: '/a' } },
    { kind: 'write', paths: ['/a'] },
  ],
  [{ kind: 'edit', rawInput: { path: '/a', server: 'quintet', tool: 'note' } }, { kind: 'write' }],
  [{ kind: 'read', locations: [{ path: 'a' }], rawInput: { command: 'cat a; rm b' } }, { kind: 'run' }],
  [{ kind: 'fetch', title: 'Fetch a page' }, { kind: 'other' }],
])('the request %j is judged as %j', (request, judged) => expect(toolCallOf(request, '/w')).toMatchObject(judged));

test.each([
  [-32000, 'Authentication required', undefined, 'login'],
  [429, 'Try again later.', undefined, 'limit'],
  [429, 'You exceeded your quota, please check your plan and billing details. Please retry in 15s', undefined, 'limit'],
  [400, 'API key not valid. Please pass a valid API key.', undefined, 'login'],
  [-32603, 'Internal error: invalid x-api-key', undefined, 'login'],
  [503, 'Unavailable', undefined, 'overload'],
  [500, 'Requested entity was not found.', undefined, 'model'],
  [500, 'This model models/gemini-1.0 is no longer available.', undefined, 'model'],
  [500, 'Verify your account to continue.', undefined, 'login'],
  [429, 'Your project has exceeded its monthly spending cap.', undefined, 'billing'],
  [403, 'This API method requires billing to be enabled.', undefined, 'billing'],
  [429, 'No capacity available for model gemini-2.5-pro on the server', undefined, 'overload'],
  [429, 'You have exhausted your capacity on this model. Your quota will reset after 5s.', undefined, 'limit'],
  [500, 'exception TypeError: fetch failed sending request', undefined, 'network'],
  [-32603, 'Internal error', { message: 'Quota exceeded. Check your plan and billing details.' }, 'billing'],
  [-32603, 'Internal error', { message: 'unexpected status 502 Bad Gateway' }, 'overload'],
  [-32603, 'Internal error', { details: 'The model `x` does not exist' }, 'model'],
  [-32603, 'Internal error', { message: 'request timed out' }, 'network'],
  [-32603, 'Internal error', { message: 'You hit your spend cap set in your workspace.' }, 'billing'],
  [-32004, 'Try again shortly.', undefined, 'overload'],
  [-32603, 'Internal error', { message: `${CUT} error sending request` }, 'network'],
  [-32603, 'Internal error', { message: `${CUT} An error occurred while processing your request.` }, 'overload'],
  [-32603, 'Internal error', { message: `${CUT} Incomplete response returned, reason: content_filter` }, undefined],
  [400, 'User location is not supported for the API use.', undefined, 'model'],
  [400, 'The input token count (9) exceeds the maximum number of tokens allowed (8).', undefined, undefined],
  [-32603, 'Internal error', { message: 'The context window is full' }, undefined],
])('error %i %s %j is the outage %s', (code, message, data, kind) => {
  expect(outageOf(agentOf(project, 'codex'), new RequestError(code, message, data))?.kind).toBe(kind);
});

test('a server may be of the type `streamable-http`, as in .mcp.json', () => {
  expect(serversOf({ web: { type: 'streamable-http', url: 'http://127.0.0.1/' } })).toMatchObject([{ type: 'http' }]);
});

test('a patch that Codex is given in its shell is judged as an edit too', () => {
  const command = "cd 'a b' && apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: c\n*** End Patch\nEOF";
  expect(agentOf(project, 'codex').hook.read({ tool_name: 'Bash', tool_input: { command }, cwd: '/w' })).toMatchObject([
    { kind: 'write', paths: ['c'], cwd: '/w/a b' },
    { kind: 'run', command },
  ]);
});

test('Gemini starts only Quintet’s server and the role’s', () => {
  const { args } = agentOf(project, 'gemini').launch({ folder: scratchDir(), servers: ['db'] });
  expect(args.join(' ')).toContain('--allowed-mcp-server-names quintet,db');
});

test('a server error may be one story’s own, and a full service is not', () => {
  const found = [
    new RequestError(500, 'An internal error has occurred.'),
    new RequestError(-32603, 'Internal error', { message: 'unexpected status 504 Gateway Timeout' }),
    new RequestError(503, 'Unavailable'),
  ].map((error) => outageOf(agentOf(project, 'codex'), error));
  expect(found).toMatchObject([true, true, false].map((mayBeOwn) => ({ kind: 'overload', mayBeOwn })));
});

test('a tool that outlasts the agent’s timeout runs once, and its result is not lost', async () => {
  const finish = [];
  const tools = slowTools(
    { call: () => new Promise((resolve) => finish.push(resolve)) },
    10,
    new AbortController().signal,
  );
  for (const name of ['story-done', 'story-done', 'note']) expect(await tools.call(name, {})).toMatch(/still running/);
  expect(finish).toHaveLength(2);
  for (const resolve of finish) resolve('Sent.');
  await setImmediate();
  expect(await tools.call('story-done', {})).toBe('Sent.');
  expect(await tools.uncollected()).toEqual(['note: Sent.']);
});

test.each([
  [`sed -n '1,200p' src/a.ts && rg -n "x|y" src 2>/dev/null | head -20`, 'harmless'],
  ['cd src && git diff main...HEAD --stat', 'harmless'],
  ['make lint', 'harmless'],
  ['make lint; rm a', 'confined'],
  ['cat /etc/passwd', 'confined'],
  ['echo x > a', 'confined'],
  ['sed -n 1p -i a', 'confined'],
  ['find . -delete', 'confined'],
  ['rg --pre ./x y', 'confined'],
  ['git diff --output=a', 'confined'],
  ['git grep --op=./x y', 'confined'],
  ['diff --from-file=/etc/passwd a', 'confined'],
  ['printf -v PATH .; ls', 'confined'],
  ['printf "%s" a; git log --format=%h', 'harmless'],
  ['PATH=. ls', 'confined'],
  ['./ls', 'confined'],
  ['cat $(node x.js)', 'confined'],
  ['curl -s http://localhost:$PORT/health', 'confined'],
  ['curl localhost:3000 https://example.com', 'asked'],
  ['curl http://localhost.example.com', 'asked'],
  ['npm test && sh -c "ssh host ls"', 'asked'],
  ['curl --unix-socket /run/docker.sock http://localhost/info', 'asked'],
  ['sudo ls', 'asked'],
])('`%s` is %s', (command, verdict) => {
  const call = { kind: 'run', shell: 'posix', tool: 'Bash', cwd: '/w', command };
  const context = { agent: 'tester-cli', home: '/home/me', temps: ['/tmp'] };
  const harmless = isHarmless(call, context, ['Bash(make *)'], (path, cwd) => resolve(cwd, path).startsWith('/w'));
  expect(harmless ? 'harmless' : reachesOut(call, context) ? 'asked' : 'confined').toBe(verdict);
});

test.each([
  ['Bash(*)', 'make x', true],
  ['Bash(make test*)', 'make tests', true],
  ['Bash(make:*)', 'make', true],
  ['Bash(make *)', 'makeself x', false],
  ['Bash(make a.b)', 'make a-b', false],
  ['Bash(git * main)', 'git fetch origin main', true],
  ['Bash(npx playwright *)', 'npx playwright install', true],
  ['Bash(node *)', 'node a.js', true],
  ['Bash(uv run *)', 'uv run a.py; rm a', false],
  ['Bash(uv run *)', 'uv run a.py $(rm a)', false],
  ['Bash(find *)', 'find . -exec rm a +', false],
  ['Bash(find *)', 'find /w -name a -delete', false],
  ['Bash(find /w -delete)', 'find /w -delete', true],
  ['Bash(find *)', 'find /w -name a', true],
  ['Read', 'make x', false],
])('whether %s covers `%s` is %s, as in Claude Code', (rule, command, covered) => {
  const call = { kind: 'run', shell: 'posix', tool: 'Bash', cwd: '/w', command };
  expect(isHarmless(call, { agent: 'tester-cli', home: '/home/me', temps: ['/tmp'] }, [rule], () => false)).toBe(
    covered,
  );
});

test('doctor names an agent that speaks only another version of the protocol', async () => {
  const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) =>
    console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result: { protocolVersion: 2, sessionId: 's' } })))`;
  const config = { roles: { tester: { agent: ['node', './later.cjs'] } } };
  const repo = await teamRepo({ files: { 'later.cjs': script }, config });
  expect((await repo.run(['doctor'])).stdout.replace(/\s+/g, ' ')).toMatch(
    'speaks version 2 of the Agent Client Protocol',
  );
});
