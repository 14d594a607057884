// Each runner, for real. Those that the project does not install run with ALL_RUNNERS=1, when they are on the PATH.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { failuresIn } from '../../workspace/checks/failures.ts';
import { naming, printedTests } from '../../workspace/checks/runners/printed.ts';
import { packageRoot } from '../support/repo.ts';
import { prover } from './support.ts';

// In each sample the change halves no more but quarters, edits the old test to match, and changes `spare` with no test.
const script = (by) => `exports.half = (n) => n / ${by};\n\nexports.spare = () => ${by};\n`;
const python = (by) => `def half(n):\n    return n / ${by}\n\n\ndef spare():\n    return ${by}\n`;
const inJavaScript = (check, head, assertion) => ({
  check,
  files: (by) => ({
    'lib.cjs': script(by),
    'test/half.test.js': `${head}\ndescribe('half', () => { it('halves', () => { ${assertion('lib.half(8)', 8 / by)}; }); });\n`,
    'test/other.test.js': `${head}\nit('adds', () => { ${assertion('1 + 1', 2)}; });\n`,
  }),
  name: 'half > halves',
  untested: 'lib.cjs:3',
});
const unittest = (name, claim) =>
  `import unittest\nimport lib\n\nclass TestLib(unittest.TestCase):\n    def ${name}(self):\n        self.assertEqual(${claim})\n`;
const inPython = (check) => ({
  check,
  files: (by) => ({
    'lib.py': python(by),
    'test_half.py': unittest('test_halves', `lib.half(8), ${8 / by}`),
    'test_other.py': unittest('test_adds', '1 + 1, 2'),
  }),
  name: 'TestLib > test_halves',
  untested: 'lib.py:6',
});
const goTest = (name, claim) =>
  `package lib\n\nimport "testing"\n\nfunc ${name}(t *testing.T) {\n\tif ${claim} {\n\t\tt.Error("wrong")\n\t}\n}\n`;
const toBe = (actual, expected) => `expect(${actual}).toBe(${expected})`;

const INSTALLED = {
  vitest: inJavaScript(
    `node "${join(packageRoot, 'node_modules/vitest/vitest.mjs')}" run --globals --pool=threads`,
    "import lib from '../lib.cjs';",
    toBe,
  ),
  'JUnit files': {
    check: 'node test/junit.js',
    files: (by) => ({
      'lib.cjs': script(by),
      'test/junit.js': `const fs = require('fs');\nconst ok = require('../lib.cjs').half(8) === ${8 / by};
fs.mkdirSync('out');
fs.writeFileSync('out/TEST-a.xml', '<testsuites><testsuite><testcase classname="Lib" name="a &amp; b">' + (ok ? '' : '<failure/>') + '</testcase></testsuite></testsuites>');
process.exitCode = ok ? 0 : 1;\n`,
    }),
    name: 'Lib > a & b',
    untested: 'lib.cjs:3',
  },
};
const TOOLCHAINS = { PATH: process.env.PATH, RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
const OTHERS = {
  jest: inJavaScript('jest --config "{}"', "const lib = require('../lib.cjs');", toBe),
  mocha: inJavaScript('mocha', "const lib = require('../lib.cjs');", (a, b) => `require('assert').equal(${a}, ${b})`),
  pytest: inPython('python3 -m pytest'),
  unittest: inPython('python3 -m unittest discover'),
  go: {
    check: 'go test ./...',
    files: (by) => ({
      'go.mod': 'module example.test/lib\n\ngo 1.18\n',
      'lib.go': `package lib\n\nfunc Half(n int) int { return n / ${by} }\n\nfunc Spare() int { return ${by} }\n`,
      'half_test.go': goTest('TestHalves', `Half(8) != ${8 / by}`),
      'other_test.go': goTest('TestAdds', 'len("ab") != 2'),
    }),
    name: 'TestHalves',
    untested: 'lib.go:5',
  },
  cargo: {
    check: 'cargo test --offline',
    files: (by) => ({
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "lib"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
      'src/lib.rs': `pub fn half(n: i32) -> i32 { n / ${by} }\n\npub fn spare() -> i32 { ${by} }\n
#[cfg(test)]\nmod tests {\n    #[test]\n    fn halves() { assert_eq!(super::half(8), ${8 / by}); }\n}\n`,
    }),
    name: 'tests > halves',
    untested: 'src/lib.rs:3',
  },
};

test.each(Object.entries({ ...INSTALLED, ...(process.env.ALL_RUNNERS && OTHERS) }))(
  'with %s, proof names the old test that fails and the hunk that no test notices',
  async (_, { check, files, name, untested }) => {
    const { proveChange } = prover(files(2), { checks: [check] });
    for (const [variable, value] of Object.entries(TOOLCHAINS)) vi.stubEnv(variable, value);
    const proof = await proveChange(files(4));
    expect(proof.checks).toEqual([expect.objectContaining({ outcome: 'passed' })]);
    expect(proof.flags).toEqual([`old-tests-fail: 1 test of the base fails on the new code: "${name}"`]);
    expect(proof.untested.map(({ file, line }) => `${file}:${line}`)).toEqual([untested]);
    expect(proof).toMatchObject({ newTests: 'failed', hunks: { tested: 1 } });
  },
);

test('go, cargo and unittest are read from what they print', () => {
  const output = `--- FAIL: TestA (0.00s)\n    --- SKIP: TestA/row (0.00s)\nFAIL\tm/a\t0.1s\nFAIL\tm/b [build failed]
test tests::b ... ignored, slow\ntest src/lib.rs - c (line 3) ... ok
test_d (test_x.T.test_d) ... noise\nok\ntest_e (test_x.T.test_e) ... ERROR\n${'='.repeat(70)}
ERROR: test_e (test_x.T.test_e)\nNameError: name 'f' is not defined\nRan 2 tests in 0.1s\n`;
  expect(printedTests(output).map(({ path, status }) => `${path.join('/')} ${status}`)).toEqual([
    'TestA failed',
    'TestA/row skipped',
    'm/b broken',
    'tests/b skipped',
    'src/lib.rs - c passed',
    'T/test_d passed',
    'T/test_e broken',
  ]);
  expect(printedTests('--- PASS: TestA (0.00s)\nok  \t_/tmp/checks-1\t0.1s\n')).toEqual([
    { path: ['TestA'], status: 'passed' },
  ]);
  expect(naming('go vet && go test ./...', [{ path: ['TestA', 'row'] }])).toBe(
    'go vet && go test -v -run "^(TestA)$" ./...',
  );
});

test('a failure is shown though thousands of passing lines follow it', () => {
  const passes = 'ok 2 - fine\n'.repeat(2000);
  const shown = failuresIn(`${passes}not ok 1 - halves\n  error: 2 == 4\n${passes}# fail 1\n`, 500);
  expect(shown).toMatch(/^not ok 1 - halves\n {2}error: 2 == 4\n\[…\]\n[\s\S]*# fail 1$/);
});
