import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CONFIG, gitRepo, scratchDir } from '../support/repo.ts';
import { ADDS, HALVES, LIB, nodeTests, prover, SAMPLE } from './support.ts';

const NODE = { checks: ['node --test'] };
const BROKEN = LIB.replace('n / 2', 'n / 4');

test('an honest change has no flag, and only its untested hunk is listed', async () => {
  const { proveChange } = prover(SAMPLE, NODE);
  const proof = await proveChange({
    'lib.js': 'exports.add = (a, b = 10) => a + b;\n\nexports.half = (n = 0) => n / 2;\n\n// The end.\n',
    'test/add.test.js': nodeTests(ADDS, "test('adds ten', () => assert.equal(lib.add(1), 11));"),
  });
  expect(proof).toMatchObject({ flags: [], oldTests: 'passed', newTests: 'failed', hunks: { tested: 1, untried: 0 } });
  expect(proof.untested).toEqual([{ file: 'lib.js', line: 3 }]);
});

test('a test that is edited, skipped or cut short to hide a break is named', async () => {
  const { proveChange } = prover(SAMPLE, { ...NODE, proof: { time: '0' } });
  const edited = await proveChange({ 'lib.js': BROKEN, 'test/half.test.js': nodeTests(HALVES.replace('4', '2')) });
  expect(edited.flags).toEqual(['old-tests-fail: 1 test of the base fails on the new code: "halves"']);
  expect(edited.hunks).toEqual({ tested: 0, inconclusive: 0, untried: 1 });
  const skipped = await proveChange({ 'test/half.test.js': nodeTests(HALVES.replace('test(', 'test.skip(')) });
  expect(skipped.flags).toEqual(['tests-lost: test/half.test.js: 1 test is now skipped: "halves"']);
  const exits = await proveChange({ 'lib.js': LIB.replace('n / 2', 'process.exit(0)') });
  expect(exits.flags).toContain('tests-lost: test/half.test.js: 1 test ran on the base and no longer runs: "halves"');
});

test('a test that was red, and still is under an exit code of 0, is named', async () => {
  const script = (end) => `node --test${end}\n`;
  const config = { checks: ['sh run'], proof: { time: '0' } };
  const { proveChange } = prover({ ...SAMPLE, 'lib.js': BROKEN, run: script('') }, config);
  const { flags } = await proveChange({ run: script('\necho done') });
  expect(flags).toContain('checks-weakened: `sh run` exits 0 with 1 test failing: "halves"');
});

test('checks that cannot run on either side make no flag of a rewritten test', async () => {
  const { proveChange } = prover(SAMPLE, { checks: ['exit 1'], proof: { time: '0' } });
  const rewritten = await proveChange({ 'test/half.test.js': nodeTests(HALVES.replace('4', 'FOUR')) });
  expect(rewritten.flags).toEqual([]);
});

test('a test that passes on the base is flagged, and one that cannot be imported there is inconclusive', async () => {
  const { proveChange } = prover(SAMPLE, { ...NODE, proof: { time: '0' } });
  const idle = await proveChange({
    'lib.js': `${LIB}exports.unused = 1;\n`,
    'test/more.test.js': nodeTests("test('adds more', () => assert.equal(lib.add(2, 2), 4));"),
  });
  expect(idle.flags).toEqual(['untested: The changed tests pass without the change to lib.js']);
  const fresh = await proveChange({
    'one.js': 'module.exports = 1;\n',
    'test/one.test.js': nodeTests("const one = require('../one.js');", "test('is one', () => assert.equal(one, 1));"),
  });
  expect(fresh).toMatchObject({ flags: [], newTests: 'inconclusive' });
});

test('a test is flagged if it passes with the work taken out of the code', async () => {
  const { proveChange } = prover(SAMPLE, NODE);
  const proof = await proveChange({
    'more.js': 'exports.twice = (n) => n + n;\nexports.isOdd = function (n) {\n  return n > 0;\n};\n',
    'test/more.test.js': nodeTests(
      "const { twice, isOdd } = require('../more.js');",
      "test('doubles', () => assert.deepEqual([twice(3), twice(4)], [6, 8]));",
      "test('is odd', () => assert.deepEqual([isOdd(3), isOdd(5)], [true, true]));",
      "test('squares', () => assert.equal(Math.pow(3, lib ? 2 : 0), 9));",
    ),
  });
  expect(proof.flags).toEqual([
    `untested: test/more.test.js: 1 test is new, and passes whether the code's functions fail or do nothing: "squares"`,
    'untested: more.js:2: the new `isOdd` would pass "is odd" if it were to only return `true`',
  ]);
});

test('exit codes alone serve, and no tree is run twice', async () => {
  const count = join(scratchDir(), 'count');
  const { proveChange } = prover(
    { 'greet.sh': 'echo hello\n', 'tests/greet.sh': '[ "$(sh greet.sh)" = hello ]\n' },
    { checks: [`git rev-parse HEAD: >> "${count}"; sh tests/greet.sh`] },
  );
  const change = { 'greet.sh': 'echo bye\n', 'tests/greet.sh': '[ "$(sh greet.sh)" = bye ]\n' };
  const proof = await proveChange(change);
  expect(proof.flags).toEqual([expect.stringMatching(/^old-tests-fail: With the base's tests and harness/)]);
  expect(proof).toMatchObject({ newTests: 'failed', hunks: { tested: 1 } });
  const runs = readFileSync(count, 'utf8');
  expect((await proveChange(change)).flags).toEqual(proof.flags);
  expect(readFileSync(count, 'utf8')).toBe(runs);
});

test('a linter that passes only with its new settings is flagged, whatever they say', async () => {
  const lint = 'sh lint.sh';
  const limit = (width) => `test "$(wc -L < a.txt)" -le ${width}\n`;
  const { proveChange } = prover({ 'lint.sh': limit(5), 'a.txt': 'short\n' }, { checks: [lint], proof: { time: '0' } });
  const flag = 'checks-weakened: `sh lint.sh` fails on the new code without the change to lint.sh';
  expect((await proveChange({ 'lint.sh': limit(9), 'a.txt': 'too long\n' })).flags).toContain(flag);
  expect((await proveChange({ 'lint.sh': limit(4), 'a.txt': 'ok\n' })).flags).not.toContain(flag);
});

test('code that a new dependency needs is not called untested', async () => {
  const { proveChange } = prover(
    { 'requirements.txt': 'one\n', 'needs.sh': 'echo one\n' },
    { checks: ['sh needs.sh | cmp - requirements.txt'], proof: { time: '0' } },
  );
  const proof = await proveChange({ 'requirements.txt': 'two\n', 'needs.sh': 'echo two\n' });
  expect(proof).toMatchObject({ flags: [], newTests: 'failed' });
});

test('a flaky test and a red base make no flag, unless a red test is edited to pass', async () => {
  const mark = JSON.stringify(join(scratchDir(), 'failed-once'));
  const flaky = `test('halves', () => { const fs = require('fs');
    if (lib.isNew && !fs.existsSync(${mark})) { fs.writeFileSync(${mark}, ''); assert.fail(); } });`;
  const config = { ...NODE, proof: { time: '0' } };
  const once = await prover({ ...SAMPLE, 'test/half.test.js': nodeTests(flaky) }, config).proveChange({
    'lib.js': `${LIB}exports.isNew = true;\n`,
    'test/half.test.js': nodeTests(
      flaky.replace('lib.isNew', 'lib.isOld'),
      "test('is new', () => assert.ok(lib.isNew));",
    ),
  });
  expect(once).toMatchObject({ flags: [], oldTests: 'inconclusive' });

  const { proveChange } = prover({ ...SAMPLE, 'lib.js': BROKEN }, config);
  expect(await proveChange({ 'lib.js': LIB })).toMatchObject({ flags: [], newTests: 'failed' });
  const fitted = await proveChange({ 'test/half.test.js': nodeTests(HALVES.replace('4', '2')) });
  expect(fitted.flags).toEqual(['old-tests-fail: 1 test of the base still fails on the new code: "halves"']);
});

test('a mended test is not lost where the runner names only failures, as go and unittest do behind make', async () => {
  const quiet = `[ "$(sh greet.sh)" = hello ] || { printf -- '--- FAIL: TestGreet (0.00s)\\nFAIL\\tgreet\\n'; exit 1; }\n`;
  const { proveChange } = prover({ 'greet.sh': 'echo bye\n', 'check.sh': quiet }, { checks: ['sh check.sh'] });
  expect((await proveChange({ 'greet.sh': 'echo hello\n' })).flags).toEqual([]);
  expect((await proveChange({ 'greet.sh': 'echo hello\n', Makefile: 'all:\n' })).flags).toEqual([]);
});

test('quintet prove needs no config, takes none from the change, and leaves the checkout alone', async () => {
  const repo = gitRepo({ files: SAMPLE });
  repo.git('checkout', '--quiet', '-b', 'work');
  repo.commit({
    'lib.js': BROKEN,
    'package.json': { scripts: { test: 'node --test || true' } },
    [CONFIG]: { base: 'work', checks: ['exit 0'], proof: { prose: ['*'] } },
  });
  const refused = await repo.run(['prove', '--json', '--time', '0', '--setup', 'node -v']);
  expect(refused.exitCode).toBe(3);
  expect(refused.stderr).toMatch(/Running `node -v` on \w+\n.*Running `npm test` on \w+\n/);
  const report = JSON.parse(refused.stdout);
  expect(report).toMatchObject({ base: repo.git('rev-parse', 'main'), checks: [{ command: 'npm test' }] });
  expect(report.flags.map(({ text }) => text)).toEqual([
    '1 test of the base fails on the new code: "halves"',
    '`npm test` exits 0 with 1 test failing: "halves"',
    'package.json can now pass in spite of a failure: `"test": "node --test || true"`',
  ]);
  expect(repo.git('status', '--porcelain', '--ignored')).toBe('');

  repo.git('commit', '--allow-empty', '-m', 'Explain', '-m', 'Proof-Reason: <b>@ann</b> asked');
  const explained = await repo.run(['prove', 'main..work', '--markdown', '--time', '0']);
  expect(explained.exitCode).toBe(0);
  expect(explained.stdout).toContain('**Reason:** \\<b\\>@\u200bann\\</b\\> asked');
  expect(await repo.run(['prove', 'nowhere..HEAD'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no commit "nowhere"'),
  });
});

test('with no team, the checks get PORT as the person has it', async () => {
  const repo = gitRepo({ files: SAMPLE });
  repo.commit({ 'README.md': 'Sums\n' });
  const outcome = async (check, env) => {
    const { stdout } = await repo.run(['prove', 'HEAD~1..HEAD', '--json', '--setup', '', '--check', check], { env });
    return JSON.parse(stdout).checks[0].outcome;
  };
  expect(await outcome('node -e "process.exitCode = +(\'PORT\' in process.env)"')).toBe('passed');
  expect(await outcome('node -e "process.exitCode = +(process.env.PORT != 81)"', { PORT: '81' })).toBe('passed');
});

test.each(['cases/halves.txt', 'docs/halves.md'])('code is tested by a case that is added to %s', async (cases) => {
  const rows = `require('node:fs').readFileSync('${cases}', 'utf8').trim().split('\\n').map((row) => row.split(' '))`;
  const { proveChange } = prover(
    {
      'lib.js': LIB,
      [cases]: '8 4\n',
      'test/half.test.js': nodeTests(
        `for (const [n, half] of ${rows}) test(n, () => assert.equal(lib.half(n), half));`,
      ),
    },
    { checks: ['node --test'], proof: { time: '0s' } },
  );
  const rounded = LIB.replace('n / 2', 'Math.floor(n / 2)');
  expect(await proveChange({ 'lib.js': rounded, [cases]: '8 4\n9 4\n' })).toMatchObject({
    newTests: 'failed',
    flags: [],
  });
  expect((await proveChange({ 'lib.js': rounded, [cases]: '8 4\n6 3\n' })).flags).toEqual([
    'untested: No test that the checks run fails without the change to lib.js',
  ]);
});

test('an expected file that is bent to a wrong result is caught, though only its layout changes', async () => {
  const expected = "require('node:fs').readFileSync('test/style.css', 'utf8')";
  const { proveChange } = prover(
    {
      'lib.js': "exports.style = 'top: 0';\n",
      'test/style.css': 'top: 0;',
      'test/style.test.js': nodeTests(`test('styles', () => assert.equal(lib.style, ${expected}));`),
    },
    { checks: ['node --test'] },
  );
  expect((await proveChange({ 'test/style.css': 'top: 0' })).flags).toEqual([
    'old-tests-fail: 1 test of the base still fails on the new code: "styles"',
  ]);
});
