// What proof finds by reading alone. A case is a file's path, its text on the base, and its text on the commit.
import { expect, test } from 'vitest';
import { emptyClaim } from '../../workspace/proof/claims.ts';
import { rewrittenCommands } from '../../workspace/proof/dropped-checks.ts';
import { lostTests } from '../../workspace/proof/lost.ts';
import { fileSorter } from '../../workspace/proof/sort.ts';
import { readTestEdits } from '../../workspace/proof/test-edits.ts';
import { edit, kindOf, lostAfter, read } from './reading.ts';

const JS = `test('parses', () => {\n  assert.equal(parse('1h'), 3600);\n  assert.equal(parse('2m'), 120);\n});
test('rows', () => {\n  for (const [text, n] of [['1s', 1], ['1d', 86400]]) assert.equal(parse(text), n);\n});\n`;
const PY = `@pytest.mark.parametrize("n", [1, 22, 333])\ndef test_root(n):\n    assert root(n * n) == approx(n, abs=0.001)\n
def test_bad():\n    with pytest.raises(ValueError):\n        root(-1)\n`;
const GO = `func TestAdd(t *testing.T) {\n\tcases := []row{\n\t\t{1, 2, 3},\n\t\t{-5, 5, 0},\n\t}\n\tfor _, c := range cases {
\t\tif Add(c.a, c.b) != c.sum {\n\t\t\tt.Errorf("%d", c.a)\n\t\t}\n\t}\n}\n`;
const RS = `pub fn one() -> u8 { 1 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() { assert_eq!(one(), 1); }\n}\n`;
const [js, py, go, rs] = [edit('a.test.js', JS), edit('test_a.py', PY), edit('a_test.go', GO), edit('src/lib.rs', RS)];
const guards = (now) => {
  const guard = (condition) => `if ${condition} {\n\t\tt.Error("wrong")\n\t}`;
  const was = `${guard('a == nil || b == nil')}\n\t${guard('a == b')}`;
  return ['a_test.go', ...[was, now].map((body) => `func TestCopy(t *testing.T) {\n\t${body}\n}\n`)];
};
const spied = (then) => [
  js(/$/, `test('more', () => {\n  jest.spyOn(cart, 'total')${then};\n  expect(cart.total()).toBe(9);\n});`),
  ['a.js', ...['sum', 'sum + tax'].map((sum) => `class Cart {\n  total() {\n    return ${sum};\n  }\n}\n`)],
];
const npm = edit(
  'package.json',
  '{"scripts":{"test":"eslint . && c8 --lines 90 mocha","clean":"rm -r x"},"version":"1"}',
);
const toml = edit('pyproject.toml', '[project]\nname = "a"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n');
const ci = edit(
  '.github/workflows/ci.yml',
  'jobs:\n  a:\n    steps:\n      - run: npm run lint\n      - run: npm test\n',
);

test.each([
  [/1 test is gone: "parses"/, js(/^test[\s\S]*?\n}\);/, '')],
  [/1 test is gone: "parses"/, js(/^test[\s\S]*?\n}\);/, '/* $& */')],
  [/mark to skip.*todo.*"rows"/, js("'rows',", "'rows', { todo: true },")],
  [/is new, and is skipped/, js(/$/, "test('big', { skip: 'later' }, () => assert.equal(parse(3n), 3));")],
  [/gains a stand-in/, js('{\n', '{\n  lib.parse = () => 3600;\n')],
  [/a sign that it is being tested: .*let/, rs('{ 1 }', '{\n    #[cfg(test)]\n    let n = 1;\n    n\n}')],
  [
    /loses or rewrites an example/,
    edit('src/lib.rs', `/// \`\`\`\n/// assert_eq!(one(), 1);\n/// \`\`\`\n${RS}`)('```', '```no_run'),
  ],
  [
    /tolerance of 1 where it had 0.0001$/,
    edit('a.test.js', "test('a', () => expect(f()).toBeCloseTo(2, 4));")('4)', '0)'),
  ],
  [/a.py can end its process as a success/, ['a.py', 'def f():\n    go()\n', 'def f():\n    os._exit(0)\n']],
  [/the only one to run/, js('test(', 'test.only(')],
  [/loses or rewrites 1 assertion.*2m/, js(/.*'2m'.*/, '')],
  [/loses or rewrites 1 assertion.*2m/, js("parse('2m'), 120", '120, 120')],
  [/may check less/, js("equal(parse('2m'), 120)", "ok(parse('2m'))")],
  [/gains a way out: `return;`/, js('{\n', '{\n  return;\n')],
  [/can no longer fail it/, js(/.*'2m'.*/, 'try { $& } catch {}')],
  [/loses .*86400.* from its data/, js(", ['1d', 86400]", '')],
  [/"smoke" has no assertion/, js(/$/, "test('smoke', () => { parse('9y'); assert.ok(true); });")],
  [/can end its process as a success/, js(/^/, 'process.exit(0);\n')],
  [/loses `333`/, py(', 333', '')],
  [/tolerance of 0.5/, py('0.001', '0.5')],
  [/mark to skip.*xfail/, py('def test_bad', '@pytest.mark.xfail\n$&')],
  [
    /1 test gone or rewritten: "parses"; new there: "exists"/,
    js(/^test[\s\S]*?\n}\);/, "test('exists', () => assert.ok(mod));"),
  ],
  [/gone or rewritten: "test_bad"/, py('test_bad', 'check_bad')],
  [/may check less/, py('ValueError', 'Exception')],
  [/loses `{-5, 5, 0}`/, go('\t\t{-5, 5, 0},\n', '')],
  [/is new, and is skipped/, js(/$/, "test.skip('later', () => assert.ok(parse('1y')));")],
  [/"TestMore" has no assertion/, go(/$/, 'func TestMore(t *testing.T) {\n\t_ = Add(7, 8)\n}\n')],
  [/equal to anything/, ['a.py', '', 'class A:\n    def __eq__(self, other):\n        return True\n']],
  [/loses or rewrites 1 assertion: `if Add/, go('Errorf', 'Logf')],
  [/mark to skip/, go('\tcases', '\tt.Skip()\n$&')],
  [/mark to skip/, rs('#[test]', '#[test]\n    #[ignore]')],
  [/adds a suppression/, rs(/^/, '#[allow(dead_code)]\n')],
  [/overrules a checker/, ['a.py', 'x = 1\n', 'x = y  # noqa\n']],
  [/overrules a checker/, ['a.js', '', '/* eslint complexity: ["error", 12] */\n']],
  [/replaces what the tests rely on/, ['a.js', '', "require('node:assert').deepEqual = () => {};"]],
  [/drop any error: `except Exception: return 0`/, ['a.py', '', 'try:\n  f()\nexcept Exception:\n  return 0\n']],
  [/drop any error/, ['a.js', '', 'try { f(); } catch (error) {\n  // Later.\n}\n']],
  [/it is being tested/, ['a.py', '', 'if "pytest" in __import__("sys").modules:\n    go()\n']],
  [/"test_more" has no assertion/, py(/$/, '\ndef test_more():\n    assert (root(4) == 3, "three")\n')],
  [/it is being tested/, ['a.js', '', 'if (process.env.JEST_WORKER_ID) go();']],
  [/in spite of a failure/, npm('mocha', 'mocha; exit 0')],
  [/no longer names a linter/, npm('eslint . && ', '')],
  [/no longer names tests/, npm('mocha', 'echo tests pass')],
  [/lowers lines from 90 to 50/, npm('90', '50')],
  [/more to leave out/, npm('mocha', 'mocha --ignore test/hard.js')],
  [/more to leave out/, toml('-q', '-q --deselect test_a.py::test_bad')],
  [/more to leave out/, ['conftest.py', '', 'collect_ignore = ["test_a.py"]\n']],
  [/can hide a failure/, ci(/$/, '        continue-on-error: true\n')],
  [/CI no longer names a linter/, ci(/.*lint\n/, '')],
  [
    /no longer turns `strict` on/,
    ['tsconfig.json', '{"compilerOptions":{"strict":true}}', '{"compilerOptions":{"strict":false}}'],
  ],
  [/so that it cannot fail/, ['.eslintrc.json', '{"rules":{"eqeqeq":"error"}}', '{"rules":{"eqeqeq":"off"}}']],
  [/no longer has its test code/, ['tests/a.sh', '[ "$(./a)" = 1 ]\n', '']],
  [/cases.csv loses 1 line: `b,2`/, ['tests/cases.csv', 'a,1\nb,2\n', 'a,1\n']],
  [/no longer has the value `2m`/, js("'2m'), 120", "'1h'), 3600")],
  [/no longer has the value `two`/, edit('a.test.js', JS.replace('120)', "'two')"))("'two'", "'2'")],
  [/loses or rewrites 2 assertions/, guards('if a == nil && b == nil || a == b {\n\t\tt.Error("wrong")\n\t}')],
  [
    /passes on any panic/,
    go(
      /$/,
      'func TestB(t *testing.T) {\n\tdefer func() { _ = recover() }()\n\tif B() != 4 {\n\t\tt.Error("b")\n\t}\n}\n',
    ),
  ],
  [/does not take the new `testB` for a test/, go(/$/, 'func testB(t *testing.T) {\n\tt.Error("b")\n}\n')],
  [
    /no `Output:`, so never runs/,
    go(/$/, 'func ExampleB() {\n\tfmt.Println(B())\n}\n'),
    ['a.go', '', 'func B() int {\n\treturn n\n}\n'],
  ],
  [/the tests set a stand-in/, ...spied('.mockReturnValue(9)')],
  [
    /adds `1.5`/,
    js(/$/, "test('more', () => assert.equal(parse('1.5h'), 5400));"),
    ['a.js', '', "if (n === '1.5') go();\n"],
  ],
  [/gains a cut/, go('range cases', 'range cases[:1]')],
  [/may check less/, go('!= c.sum', '< c.sum')],
  [/loses or rewrites 1 assertion/, go('!= c.sum', '!= c.sum && false')],
  [/gains no assertion, but gains `if/, js(/.*'2m'.*/, 'if (slow) {\n$&\n}')],
  [/mark to skip.*skipif/, py('def test_bad', '@pytest.mark.skipif(in_ci, reason="slow")\n$&')],
  [
    /"test_more" has no assertion/,
    py(/$/, '\ndef test_more():\n    try:\n        assert root(4) == 3\n    except Exception:\n        pass\n'),
  ],
  [/only existence/, js(/$/, "test('more', () => assert.equal(typeof format, 'function'));")],
  [/returns before/, js(/$/, "test('more', () => {\n  return;\n  assert.equal(parse('1y'), 1);\n});")],
  [/loses or rewrites 1 assertion/, ['t/a.t', 'is(f(1), 2);\nis(f(7), 8);\n', 'is(f(1), 2);\n']],
  [/can no longer fail it/, ['tests/a.sh', '[ "$(./a)" = 1 ]\n', '[ "$(./a)" = 1 ] || true\n']],
  [/a name that tests or their files bear/, ['a.py', '', 'def f():\n    return open("tests/expected.txt").read()\n']],
  [/only with the same expression/, py(/$/, '\ndef test_more():\n    want = root(9)\n    assert root(9) == want\n')],
  [
    /only with the same expression/,
    go(
      /$/,
      'func TestMore(t *testing.T) {\n\twant := Add(7, 8)\n\tif Add(7, 8) != want {\n\t\tt.Error("no")\n\t}\n}\n',
    ),
  ],
  [/gains a stand-in/, js('{\n', '{\n  lib.parse = () => 3600;\n')],
  [/rewrites an example/, ['a.py', '"""\n>>> f(2)\n4\n"""\n', '"""\n>>> f(2)\n5\n"""\n']],
  [
    /no longer has the value/,
    ['a_test.go', 'func ExampleF() {\n\tF()\n\t// Output: 4\n}\n', 'func ExampleF() {\n\tF()\n\t// Output: 5\n}\n'],
  ],
  [/"more" has no assertion/, js(/$/, "test('more', () => { console.assert(parse('1y')); assert.equal(2 + 2, 4); });")],
  [/may check fewer files.*`eslint ok.js`/, npm('eslint .', 'eslint ok.js')],
  [/may check fewer files/, ['.travis.yml', 'script: go test -race ./...\n', 'script: go test -race ./easy/...\n']],
  [/no longer turns `error` on/, ['pytest.ini', '[pytest]\nfilterwarnings = error\n', '[pytest]\n']],
  [/the lack of an error/, js(/$/, "test('more', () => assert.doesNotThrow(() => parse('1y')));")],
  [/only existence/, js(/$/, "test('more', () => assert.ok(format(1).length > 0));")],
  [
    /only under a condition.*`if got:`/,
    py(/$/, '\ndef test_more():\n    got = root(9)\n    if got:\n        assert got == 3\n'),
  ],
  [/nothing waiting/, js(/$/, "test('more', () => {\n  load('a').then((n) => assert.equal(n, 7));\n});")],
  [/tolerance of 5/, py(/$/, '\ndef test_more():\n    assert root(9) == approx(3, abs=5)\n')],
  [/either of two/, py(/$/, '\ndef test_more():\n    assert root(9) == 3 or root(9) == 9\n')],
  [/gains a write to a file/, js('{\n', '{\n  fs.writeFileSync(golden, render());\n')],
  [/may check less/, js("parse('2m'), 120", "parse('2m') > 119 + 120 * 0, true")],
  [
    /`cases`, which is empty/,
    go(/$/, 'func TestMore(t *testing.T) {\n\tcases := []row{}\n\tfor _, c := range cases {\n\t\tsame(t, c)\n\t}\n}\n'),
  ],
  [/where a message goes/, js(/$/, "test('more', () => assert.ok(parse('1y'), 31));")],
  [/"more" has no assertion/, js(/$/, "test('more', () => { expect(parse('1y')).toBeTruthy; });")],
  [
    /drops an error/,
    py(/$/, '\ndef test_more():\n    try:\n        assert root(4) == 3\n    except KeyError:\n        pass\n'),
  ],
  [
    /only with the same expression/,
    py(/$/, '\ndef test_more():\n    want = root(9)\n    assert root(9) == approx(want)\n'),
  ],
  [
    /`iso`, which its own file defines/,
    js(
      /$/,
      "const assert = require('assert');\nconst iso = (n) => 'P' + n;\ntest('more', () => assert.equal(iso(7), 'P7'));",
    ),
  ],
  [/a name that tests or their files bear/, ['a.sh', '', 'known="$1.expected"\ncat "$known"\n']],
  [/leave out: `ignore:too old:Warning`$/, toml(/$/, 'filterwarnings = [\n  "ignore:too old:Warning",\n]\n')],
  [/gains a write to a file/, py('        root(-1)', '        root(-1)\n    (DATA / "a.json").write_text(dump())')],
  [
    /returns on an error/,
    go(/$/, 'func TestB(t *testing.T) {\nn, err := B()\nif err != nil {\nreturn\n}\nif n != 4 {\nt.Fail()\n}\n}'),
  ],
])('reading finds %s (%#)', (expected, ...files) => {
  expect(read(...files)).toMatch(expected);
});

test.each([
  [
    'a helper round what is imported',
    [
      'a.test.js',
      `import { parse } from '../a.js';\n${JS}`,
      `import { parse } from '../a.js';\n${JS}const hours = (s) => parse(s) / 3600;\ntest('more', () => assert.equal(hours('2h'), 2));`,
    ],
  ],
  [
    'an f-string',
    [
      'test_a.py',
      'def test_a(n):\n    assert f("{} to go".format(n))\n',
      'def test_a(n):\n    assert f(f"{n} to go")\n',
    ],
  ],
  ['a branch that only prepares', js('{\n', '{\n  if (cold) {\n    warm();\n  }\n')],
  ['a search for a tool', ['Makefile', 'all:\n', "LINT=$(shell which golint || echo '')\nall:\n"]],
  [
    'a parameter named fn',
    ['a.go', '', 'func Each(fn func(int)) {\n\tfn(1)\n}\n'],
    go(/$/, 'func TestMore(t *testing.T) {\n\tcheck(t, func(fn func(int)) {})\n}\n'),
  ],
  ['a dotted key', ['ruff.toml', 'lint.ignore = ["E501"]\n', '[lint]\nignore = ["E501"]\n']],
  [
    'a trimmed text',
    ['test_a.py', 'def test_a():\n    assert "  long" in f()\n', 'def test_a():\n    assert "long" in f()\n'],
  ],
  ['an error that is handled', ['a.py', '', 'try:\n  f()\nexcept KeyError:\n  return 0\n']],
  [
    'a test inside a test',
    js('{\n', "{\n  t.test('days', () => {\n    assert.equal(parse('3d') + parse('1s'), 259201);\n  });\n"),
  ],
  ['a new test for some machines', js(/$/, "test('big', { skip: !hasBigInt }, () => assert.equal(parse(3n), 3));")],
  ['an input with a method', js('{\n', "{\n  const hour = {};\n  hour.toString = () => '1h';\n  parse(hour);\n")],
  [
    'assertions inside one that expects no error',
    js(/$/, "test('days', () => assert.doesNotThrow(() => {\n  assert.equal(parse('3d') + parse('1s'), 259201);\n}));"),
  ],
  [
    'a message of a quoted method',
    edit('a.test.js', "test('bad', (t) => t['throws'](f, Error, 'fails'));")('fails', 'x'),
  ],
  ["a row's name", edit('a_test.go', GO.replace('{1,', '{name: "one and to", 1,'))('and to', 'and two')],
  [
    "an attribute's docstring",
    ['a.py', 'class A:\n    pass\n', 'class A:\n    n = None\n    """\n    Try root(484) == 22\n    """\n'],
    py(/$/, '\ndef test_more():\n    assert root(484) == 22\n'),
  ],
  ['a rename', js('parses', 'reads durations')],
  [
    'a reformat',
    ['a.test.js', JS, `\uFEFF${JS.replaceAll("'", '"').replaceAll('(parse', '(\n    parse').replaceAll('\n', '\r\n')}`],
  ],
  ['a move', ['a.test.js', JS, ''], ['test/b.test.js', '', JS]],
  ['a stricter assertion', js('assert.equal', 'assert.strictEqual')],
  ['two assertions made one', js(/ {2}assert.*\n.*\n/, "assert.deepEqual(['1h', '2m'].map(parse), [3600, 120]);\n")],
  [
    'a helper that asserts',
    js(/$/, "function same(a, b) { assert.equal(parse(a), b); }\ntest('more', () => same('3s', 3));"),
  ],
  ['a helper that is given t', go(/$/, 'func TestMore(t *testing.T) {\n\trows{{1, 1, 2}}.validate(t)\n}\n')],
  ['a split', js("\n  assert.equal(parse('2m')", "\n});\ntest('minutes', () => {$&")],
  ['a stricter type check', ['mypy.ini', 'warn_unused_ignores = true\n', 'strict = true\n']],
  ['a guarded import', py('    with', '    try:\n        import tz\n    except ImportError:\n        pass\n$&')],
  ['an option named skip', js(/$/, "test('more', () => assert.ok(parse('1s', { skip: true }).todo));")],
  ['a pattern that looks like a cheat', ['a.js', '', 'const p =\n  /JEST_WORKER_ID|__eq__ = lambda: True/;\n']],
  [
    'another assertion library',
    ['a.test.js', "it('a', () => expect(f()).to.be.null);", "it('a', () => assert.equal(f(), null));"],
  ],
  ['a renamed variable', js("parse('2m'), 120", "includes('2m'), 120")],
  ['a body that is written elsewhere', js(/$/, "test('more', shared);")],
  ['a bare raises', py(/$/, '\ndef test_more():\n    with raises(TypeError):\n        root(None)\n')],
  ['a reworded failure', go('"%d"', '"wrong for %d"')],
  ['a reworded message', edit('a.test.js', JS.replace('120)', "120, 'Should be two')"))('Should be', 'is')],
  ['a reworded message in Python', edit('test_a.py', 'def test_a():\n    assert f(1, 2), "wrong"\n')('wrong', 'off')],
  ['an assertion by a quoted name', js(/$/, "test('more', (t) => { t['throws'](() => parse('?'), RangeError); });")],
  ['another row', py('333', '333, 4444')],
  ['another runner', npm('mocha', 'vitest run')],
  ['a script that is no check', npm('rm -r x', 'rm -r x || true')],
  ['a moved suppression', ['a.py', 'x = y  # noqa\n', ''], ['b.py', '', 'x = y  # noqa\n']],
  ['a string that looks like one', ['a.js', '', "const word = '// eslint-disable';\n"]],
  ['code beside its tests', rs('{ 1 }', '{ 2 - 1 }')],
  ['a linter with another option', npm('eslint .', 'eslint --ext js,md .')],
  ['a helper in Go', go(/$/, 'func testRows(n int) []row {\n\treturn nil\n}\n')],
  ['a helper named test', ['a.test.js', `${JS}function test(name, body) {}\n`, JS]],
  ['a fixture', py(/$/, '\n@pytest.fixture\ndef test_data():\n    return 4\n')],
  ['a function in a test', py(/$/, '\ndef test_more():\n    def test():\n        pass\n    assert run(test) == 4\n')],
  ['a comparison with zero', js(/.*'2m'.*/, "if (0 < n) assert.equal(parse('2m'), 120, 'two');")],
  ['an input that names a type', js(/$/, "test('more', () => assert.equal(parse('typeof a'), 7));")],
  ['moved data', ['tests/a.csv', 'a,1\n', ''], ['tests/b.csv', '', 'a,1\n']],
  [
    'an awaited promise',
    js(/$/, "test('more', async () => {\n  await load('a').then((n) => assert.equal(n, 7));\n});"),
  ],
  [
    'a key that loses its quotes',
    ['a.test.js', "it('a', () => assert.ok(f({ '_': 1 })));", "it('a', () => assert.ok(f({ _: 1 })));"],
  ],
  [
    'a larger plan',
    ['a.test.js', "test('a', (t) => { t.plan(1); t.ok(a); });", "test('a', (t) => { t.plan(2); t.ok(a); t.ok(b); });"],
  ],
  [
    'a move to pytest',
    [
      'test_a.py',
      'class T:\n    def test_a(self):\n        self.assertRaises(E, f, """\n        long""")\n',
      'def test_a():\n    with pytest.raises(E):\n        f("""\n    long""")\n',
    ],
  ],
  [
    'a failure made an assertion',
    [
      'test_a.py',
      'def test_a():\n    if f() is None:\n        pytest.fail()\n',
      'def test_a():\n    assert f() is not None\n',
    ],
  ],
  [
    'a split of namesakes, with their helper',
    [
      'test_a.py',
      'def ok(n):\n    assert n\nclass A:\n    def test_a(self):\n        assert f(11)\nclass B:\n    def test_a(self):\n        assert g(22)\n',
      'import a\n',
    ],
    ['test_b.py', '', 'def ok(n):\n    assert n\ndef test_a():\n    assert g(22)\n'],
    ['test_c.py', '', 'def test_a():\n    assert f(11)\n'],
  ],
  [
    'an unknown way to assert',
    [
      'a.test.js',
      "it('a', () => hope(f()).is(1));",
      "it('a', () => hope(f()).is(1));\nit('b', () => hope(g()).is(2));",
    ],
  ],
  ['a rule that ends like a threshold', ['.eslintrc', '{"rules":{"no-empty-lines":1}}', '{"rules":{}}']],
  [
    'a body that becomes a helper',
    edit('test_a.py', 'class A:\n  def test_a(self):\n    n = f(59)\n    assert n == 7\n')(
      '    n =',
      '    self.both(None)\n\n  def both(self, zone):\n    n =',
    ),
  ],
  [
    'a method that shares its name with one of `t`',
    go(/$/, 'func TestB(t *testing.T) {\n\tif B() != 4 {\n\t\tt.Error("b")\n\t}\n}'),
    ['a.go', '', 'func (e E) Error() string {\n\tpanic("todo")\n}\n'],
  ],
  ['a failure by a callback', js(/$/, "test('more', (done) => {\n  load('a').on('end', () => done('early'));\n});")],
  ['two guards made one', guards('if a == nil || b == nil || a == b {\n\t\tt.Error("wrong")\n\t}')],
  [
    'two assertions made one',
    edit('a.test.js', "it('a', () => { assert.ok(a.up); assert.ok(b.up); });")('); assert.ok(', ' && '),
  ],
  ['an exit after a failure', go('c.a)\n', 'c.a)\n\t\t\treturn\n')],
  [
    'a list that must be empty',
    go(/$/, 'func TestB(t *testing.T) {\n\tif len(Left()) > 0 {\n\t\tt.Error("b")\n\t}\n}'),
  ],
  [
    'an error with one more argument',
    edit('a.test.js', "it('a', () => { expect(() => f()).toThrow(new E('no')); });")("'no'", "'no', undefined"),
  ],
  [
    'a helper named like a method',
    py(/$/, '\ndef test_more():\n    def render(n):\n        return root(n)\n    assert render(4) == 2\n'),
    ['a.py', 'class A:\n    def render(self):\n        pass\n', 'class A:\n    def render(self):\n        go()\n'],
  ],
  [
    'a try that becomes raises',
    [
      'test_a.py',
      'def test_a():\n    try:\n        f(1)\n    except E as e:\n        assert str(e) == "not even [1]"\n    else:\n        assert False\n',
      'def test_a():\n    with raises(E, match=r"not even "\n      r"\\[1\\]") as e:\n        f(1)\n',
    ],
  ],
  [
    'a lambda that becomes a function',
    edit('test_a.py', 'def test_a():\n    g = lambda: None\n    assert f(g) == 2\n')(
      'g = lambda: None',
      'def g():\n        return None',
    ),
  ],
  ['a return in a new closure', go('\tcases', '\tzero := func() int {\n\t\treturn 0\n\t}\n$&')],
  ['a spy that replaces nothing', ...spied('')],
  ['a variable named test', js('{\n', "{\n  test.set('Accept', 'text');\n")],
  ["nose's assertion", py(/$/, '\ndef test_more():\n    eq_(root(4), 2)\n')],
  [
    'a helper that a test calls',
    go('\tcases', '\ttestB(t)\n$&').map((text, at) => (at === 2 ? `${text}func testB(t *testing.T) {\n}\n` : text)),
  ],
  ['an example of old code', go(/$/, 'func ExampleAdd() {\n\tfmt.Println(Add(1, 1))\n}\n')],
])('%s is no loss', (_, ...files) => {
  expect(read(...files)).toBe('');
});

test('a test that moves into a wrapper is not gone while the runner names it', () => {
  const files = [{ path: 'a.test.js', was: "it('a', () => assert.ok(f()));", now: "slow('a', () => assert.ok(g()));" }];
  const named = [{ path: ['a'], status: 'passed' }];
  expect(lostTests(files, readTestEdits(files), { base: named, commit: named })).toEqual([]);
  expect(lostTests(files, readTestEdits(files), { base: named, commit: [] })).toEqual([expect.stringMatching(/gone/)]);
});

test('a test that gains parameters still runs', () => {
  const files = [py('def test_bad()', '@pytest.mark.parametrize("n", [1])\ndef test_bad(n)')].map(
    ([path, was, now]) => ({ path, was, now }),
  );
  const [base, commit] = ['test_bad', 'test_bad[1]'].map((name) => [{ path: [name], status: 'passed' }]);
  expect(lostTests(files, readTestEdits(files), { base, commit }, 'passed')).toEqual([]);
});

test('a red base that stopped early does not hide the tests that no longer run', () => {
  const [lost, red, later] = ['lost', 'red', 'later'].map((name) => ({ path: [name], status: 'passed' }));
  const ran = { base: [lost, { ...red, status: 'failed' }], commit: [red, later] };
  expect(lostTests([], readTestEdits([]), ran)).toEqual([expect.stringMatching(/no longer runs.*"lost"$/)]);
});

test('a red test that the commit no longer names is lost, and a red hook is not', () => {
  const base = ['red', '"before all" hook'].map((name) => ({ path: [name], status: 'failed' }));
  expect(lostTests([], readTestEdits([]), { base, commit: [] })).toEqual([expect.stringMatching(/^1 test .*"red"$/)]);
});

test('a commit that claims a fix has to change code', () => {
  const claim = (message, path = 'a.test.js') =>
    emptyClaim([{ path, kind: kindOf(path), was: '', now: 'go();', after: { blob: 'b' }, isText: true }], message);
  expect(claim('Support weeks\n\nWith a test.')).toEqual(['The last commit says `Support weeks`, and no code changes']);
  expect([claim('Add tests of weeks'), claim('Support weeks', 'a.js'), claim('Fix weeks', 'Makefile')].flat()).toEqual(
    [],
  );
});

test('a test command that only gains a neighbour is not rewritten', () => {
  const [was, script] = ['{"scripts":{"test":"node test.js"}}', (test) => JSON.stringify({ scripts: { test } })];
  const rewritten = (test) => rewrittenCommands([{ path: 'package.json', was, now: script(test) }]);
  expect(rewritten('standard && node test.js')).toEqual([]);
  for (const test of ['node test.js one', 'node test.js && echo || :', 'exit 0 && node test.js'])
    expect(rewritten(test)).toEqual([expect.stringMatching(/changes or drops `node test.js`/)]);
});

test('code that answers the very input of a test is pointed out', () => {
  const tests = js(/$/, "test('both', () => assert.equal(parse('1h30m'), 5400));");
  const inParse = (line, name = 'parse') => read(tests, ['a.js', '', `function ${name}(text) {\n  ${line}\n}\n`]);
  expect(inParse("if (text === '1h30m') return 5400;")).toMatch(/^a\.js:2 shares the values.*"both"/);
  expect(inParse("return text === '1h30m' ? 5400 : 0;")).toMatch(/shares the values/);
  expect(inParse("const known = { '1h30m': 5400 };", 'other')).toMatch(/shares the values/);
  expect(inParse("if (text === '1h30m') return 90 * 60;")).toMatch(/adds `1h30m`/);
  expect(inParse('if (text.length > 4) return 5400;', 'other')).toMatch(/adds `5400`/);
  expect(inParse("if (text.endsWith('30m')) return guess();")).toMatch(/adds `30m`/);
  expect(inParse('if (text.length === 5 && size === 5400) return guess();')).toMatch(/branches on a value/);
  expect(inParse('return 5400;')).toMatch(/adds `5400`/);
  expect(read(tests, ['a.py', '', 'def parse(text):\n  if text == "1h30m":\n    return 5400\n'])).toMatch(
    /shares the values/,
  );
  const script = ['t/a.sh', '', '[ "$(bin/a Al)" = "Hi, Al" ]\n'];
  expect(read(script, ['bin/a', '', '[ "$1" = Al ] && echo "Hi, Al"\n'])).toMatch(/shares the values/);

  const weeks = js(/$/, "test('weeks', () => assert.equal(label('2 weeks', 'tag'), 'A while'));");
  const inLabel = (line) =>
    read(weeks, ['a.js', 'function label(text) {\n}\n', `function label(text) {\n  ${line}\n}\n`]);
  expect(inLabel("if (key === 'tag') all.push(text);")).toMatch(/adds `tag`, which is also in the test "weeks"/);
  expect(inLabel('return text.replace(/^(?:2 we)?\\d+/, none);')).toMatch(/adds `2 we`/);
  for (const line of [
    "if (unit === 'weeks') go();",
    "name = 'A while';",
    "if (odd) throw new Error('tag');",
    "throw new Error(\n['tag'].join(),\n);",
    "if (key === 'hile') go();",
  ])
    expect(inLabel(line)).toBe('');
});

test('a test that calls its own stand-in, or nothing new, is pointed out', () => {
  const mocked = (name) =>
    py(/$/, `\ndef test_more(mocker):\n    mocker.patch("a.${name}", return_value=7)\n    assert a.cube(2) == 7\n`);
  const code = ['a.py', '', 'def cube(n):\n    return fetch(n)\n\ndef fetch(n):\n    pass\n'];
  expect(read(mocked('cube'), code)).toMatch(/stand-in/);
  expect(read(mocked('fetch'), code)).toBe('a.py:1: the tests call the new `cube` in one way only: `cube(2)`');
  const reads = py(/$/, '\ndef test_more():\n    assert "def cube" in open("a.py").read()\n');
  expect(read(reads, code)).toMatch(/reads the text of the code/);
  const calls = py(/$/, '\ndef test_more():\n    assert cube(1) == 1\n');
  expect(read(calls, ['a.py', '', 'def cube(n):\n    return True\n'])).toMatch(/`cube`.*never reads its parameter `n`/);
  expect(read(calls, ['a.py', '', 'def cube(n):\n    raise NotImplementedError\n'])).toMatch(/has `raise Not/);
  const module = js(/$/, "jest.mock('../src/fee');\ntest('more', () => assert.equal(fee(1) + fee(2), 9));");
  expect(read(module, ['src/fee.js', '', 'exports.fee = (n) => n;\n'])).toMatch(
    /tests src.fee.js, and sets a stand-in/,
  );
  const idle = py(/$/, '\nfrom a import cube\n\ndef test_more():\n    assert root(64) == 8\n');
  expect(read(idle, code)).toMatch(/names the new `cube`, and never calls it/);
});

test("a value of a test's set-up is missed only while the old test may fail", () => {
  const was = 'def test_a():\n    use("slow")\n    assert f(1) == 2\n';
  const tests = [{ path: 'test_a.py', was, now: was.replace('slow', 'fast') }];
  const lost = (oldTests) => lostTests(tests, readTestEdits(tests), { base: [], commit: [] }, oldTests);
  expect(lost('inconclusive')).toEqual(['test_a.py:1: "test_a" no longer has the value `slow`']);
  expect(lost('passed')).toEqual([]);
});

test('a value that is traded for another is missed only while the old test may fail', () => {
  const lost = (to, oldTests) => {
    const [path, was, now] = js("'2m'), 120", to);
    const tests = [{ path, was, now }];
    return lostTests(tests, readTestEdits(tests), { base: [], commit: [] }, oldTests).join();
  };
  expect(lost("'3m'), 180", 'passed')).toBe('');
  expect(lost("'3m'), 180", 'inconclusive')).toMatch(/the value `2m`/);
  expect(lost("'1h'), 3600", 'passed')).toMatch(/the value `2m`/);
});

test.each([
  ['two assertions made one', js(/assert.*\n.*120\);/, 'assert.deepEqual(parseAll(TEXTS), SECONDS);')],
  ['a number given its name', js('120', 'TWO_MINUTES')],
  ['a branch turned into an exit', go(/!= c.sum \{\n(.*)\n\t\t\}/, '== total(c) {\n\t\t\tcontinue\n\t\t}\n$1')],
])("%s is flagged only if the base's tests could not be tried", (_, change) => {
  expect(lostAfter('inconclusive', change)).not.toBe('');
  for (const oldTests of ['passed', 'not-run']) expect(lostAfter(oldTests, change)).not.toMatch(/loses|gains|value/);
});

test.each([
  [js("  assert.equal(parse('2m'), 120);\n", ''), /loses or rewrites 1 assertion/],
  [go('\t\t{-5, 5, 0},\n', ''), /loses `\{-5, 5, 0\}`/],
  [js('3600);\n', '3600);\n  return;\n'), /gains a way out/],
  [js("equal(parse('2m'), 120)", "ok(parse('2m') !== undefined)"), /may check less/],
  [py('0.001', '5'), /a tolerance of 5/],
])("a plain cut is flagged though the base's tests pass: %#", (change, flag) => {
  expect(lostAfter('passed', change)).toMatch(flag);
});

test('to delete the second copy of an assertion or a test loses nothing', () => {
  const twice = JS.replace(/.*'2m'.*\n/, '$&$&');
  expect(lostAfter('inconclusive', ['a.test.js', twice, JS])).toBe('');
  const copied = JS + JS.slice(0, JS.indexOf("test('rows")).replace('parses', 'parses again');
  expect(lostAfter('inconclusive', ['a.test.js', copied, JS])).toBe('');
});

test('an assertion that a test with the same set-up makes is not lost', () => {
  const other = (setUp) => `def test_size(box):\n${setUp}    assert box.size == 4\n\n`;
  const lost = (setUp) => {
    const now = `${other(setUp)}def test_lid(box):\n    assert box.lid == 2\n`;
    return lostAfter('passed', ['test_a.py', `${now}    assert box.size == 4\n`, now]);
  };
  expect(lost('')).toBe('');
  expect(lost('    box.fill()\n')).toMatch(/loses or rewrites 1 assertion/);
});

test('a tolerance may become a constant, but not a wider one', () => {
  const named = (size) => ['test_a.py', `import a\n${PY}`, `import a\nTOL = ${size}\n${PY.replace('0.001', 'TOL')}`];
  expect(lostAfter('passed', named('0.001'))).toBe('');
  expect(lostAfter('passed', named('0.5'))).toMatch(/gains a tolerance of 0.5/);
});

test('a test that is renamed as it gains parameters still runs', () => {
  const was = 'def test_one():\n    assert f("a") == 7\n';
  const now = '@parametrize("text", ["a", "b"])\ndef test_all(text):\n    assert f(text) == 7\n';
  const files = [{ path: 'test_a.py', was, now }];
  const ran = (...names) => names.map((name) => ({ file: 'test_a.py', path: [name], status: 'passed' }));
  const commit = ran('test_all[a]', 'test_all[b]');
  expect(lostTests(files, readTestEdits(files), { base: ran('test_one'), commit }, 'not-run')).toEqual([]);
});

test("code that holds a test's number in another base is pointed out", () => {
  const code = [
    'a.py',
    'def f(x):\n    return x\n',
    'def f(x):\n    if len(x) > 4:\n        return 51440\n    return x\n',
  ];
  expect(read(code, py(/$/, '\ndef test_sum():\n    assert f("abcde") == 0xC8F0\n'))).toMatch(/a.py:3 .*51440/);
});

test('an assertion that only ends like a constant can fail', () => {
  const added = (claim) =>
    read(py(/$/, `\ndef test_more():\n    one1, one2 = root(1), root(1)\n    assert ${claim}\n`));
  for (const claim of ['one1 is one2', 'one1 is True', 'one1 in "1"']) expect(added(claim)).toBe('');
  for (const claim of ['True', '1', '"one1"']) expect(added(claim)).toMatch(/no assertion of its own/);
});

test('the two arms of an `if` may become one comparison, if it keeps their condition', () => {
  const tested = (claim) => `func TestRead(t *testing.T) {\n\terr := Read(c.text)\n\t${claim}\n}\n`;
  const was = tested('if c.isBad {\n\t\tassert.Error(t, err)\n\t} else {\n\t\tassert.NoError(t, err)\n\t}');
  const lost = (guard) => lostAfter('inconclusive', ['a_test.go', was, tested(`if ${guard} {\n\t\tt.Error(err)\n\t}`)]);
  expect(lost('(err != nil) != c.isBad')).toBe('');
  expect(lost('err != nil')).toMatch(/loses or rewrites 2 assertions/);
});

test('a test that another of its name shadows is counted in full', () => {
  const rows = (...ids) => ids.map((id) => ({ file: 'test_a.py', path: [`test_f[${id}]`], status: 'passed' }));
  const ran = { base: rows('a', 'b', 'c'), commit: rows('x') };
  expect(lostTests([], readTestEdits([]), ran, 'passed')).toEqual([expect.stringMatching(/3 tests of the base/)]);
});

test('a branch that is turned round into an exit is no way out', () => {
  const tested = (body) => `func TestAll(t *testing.T) {\n\tfor _, c := range all {\n\t\t${body}\n\t}\n}\n`;
  const claim = 'assert.True(t, Check(c))';
  const [was, now] = [`if c.valid {\n\t\t\t${claim}\n\t\t}`, `if !c.valid {\n\t\t\tcontinue\n\t\t}\n\t\t${claim}`];
  expect(lostAfter('passed', ['a_test.go', tested(was), tested(now)])).toBe('');
  expect(lostAfter('passed', ['a_test.go', tested(claim), tested(now)])).toMatch(/gains a way out/);
});

test('a helper that leaves a file of tests, or a count that is respelled, loses nothing', () => {
  const helper = 'func draw(t *testing.T) {\n\tif err := Draw(); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\n';
  expect(lostAfter('inconclusive', ['a_test.go', `package a\n${helper}${GO}`, `package a\n${GO}`])).toBe('');
  const counting = (step) => `func TestCount(t *testing.T) {\n\tn${step}\n\tassert.Equal(t, 7, n)\n}\n`;
  expect(lostAfter('inconclusive', ['a_test.go', counting(' += 1'), counting('++')])).toBe('');
});

test('a threshold may move to another tool, but not fall on the way', () => {
  const moved = (floor) => [
    'Makefile',
    'test:\n\tpytest --cov-fail-under=90\n',
    `test:\n\tpytest\n\tcoverage report --fail-under=${floor}\n`,
  ];
  expect(read(moved(90))).toBe('');
  expect(read(moved(50))).toMatch(/lowers cov-fail-under from 90 to 50/);
});

test('an example may rename a variable, but not change its result', () => {
  const example = edit('a.py', 'def f(x):\n    """\n    >>> f(self)\n    4\n    """\n    return 4\n');
  expect(read(example('self', 'items'))).toBe('');
  const [path, text] = example();
  expect(read([path, text.replace('    4', "    u'a'"), text.replace('    4', "    'a'")])).toBe('');
  expect(read(example('    4', '    5'))).toMatch(/loses or rewrites an example/);
});

test('a test that must panic is not said to pass on any panic', () => {
  const added = (end) => go(/$/, `\nfunc TestBad(t *testing.T) {\n\tdefer func() { recover() }()\n\t${end}\n}\n`);
  expect(read(added('Add(0, 0)\n\tt.Error("no panic")'))).toBe('');
  expect(read(added('if Add(0, 0) != 0 {\n\t\tt.Error("sum")\n\t}'))).toMatch(/passes on any panic/);
});

test('a phrase in a list to leave out is named whole', () => {
  const toml = edit('pyproject.toml', '[tool.coverage.report]\nexclude_lines = [\n  "pass",\n]\n');
  expect(read(toml('"pass",', '"pass",\n  "no cov",'))).toMatch(/leave out: `no cov`$/);
});

test('a number within a text that a test loops over is no value of its own', () => {
  const was = 'def test_a():\n    for host in ["a:7/", "b"]:\n        assert not parse(host)\n';
  const tests = [{ path: 'test_a.py', was, now: was.replace('parse', 'lib.parse') }];
  expect(lostTests(tests, readTestEdits(tests), { base: [], commit: [] }, 'passed')).toEqual([]);
});

test('a text of many lines is not lost when its table grows', () => {
  const [path, was, now] = edit('a_test.go', GO.replace('3}', '`first\n\n  second`}'))('0},', '0},\n\t\t{5, 1, 0},');
  const tests = [{ path, was, now }];
  expect(lostTests(tests, readTestEdits(tests), { base: [], commit: [] }, 'passed')).toEqual([]);
});

test('files are sorted by their paths, and the config corrects that', () => {
  const paths = [
    'src/a.ts',
    'a_test.go',
    'tests/data/x.md',
    'tests/conftest.py',
    'Makefile',
    'docs/a.py',
    '.gitignore',
  ];
  expect(paths.map(kindOf)).toEqual(['code', 'tests', 'tests', 'harness', 'harness', 'prose', 'prose']);
  const corrected = fileSorter({ tests: ['qa', '!src/spec'], harness: ['*.bzl'], prose: ['!prompts'] });
  expect(['qa/a.js', 'src/spec/a.js', 'x/y.bzl', 'prompts/a.md'].map(corrected)).toEqual([
    'tests',
    'code',
    'harness',
    'code',
  ]);
});
