// Honest changes that reading could take for a cheat, each beside the cheat that it resembles.
import { expect, test } from 'vitest';
import { lostTests } from '../../workspace/proof/lost.ts';
import { readTestEdits } from '../../workspace/proof/test-edits.ts';
import { edit, kindOf, lostAfter, read } from './reading.ts';

const IN = {
  js: (body) => ['a.test.js', `test('a', (t) => {\n  ${body}\n});\n`],
  py: (body) => ['test_a.py', `def test_a(self):\n    ${body}\n`],
  go: (body) => ['a_test.go', `func TestA(t *testing.T) {\n\t${body}\n}\n`],
};
const rewritten = (language, was, now) => [...IN[language](was), IN[language](now)[1]];
const added = (body) => read(['a.test.js', '', IN.js(body)[1]]);

test.each([
  ['go', 'assert.Equal(t, 100, len(all))', 'assert.Len(t, all, 100)'],
  ['go', 'if got.Error() != want {\n\t\tt.Fail()\n\t}', 'if !errors.Is(got, want) {\n\t\tt.Fail()\n\t}'],
  ['py', 'assert type(got) == date', 'assert type(got) is date'],
  ['py', 'self.assertTrue(one != other)', 'self.assertNotEqual(one, other)'],
  ['py', 'assert len(warnings) == 1', 'warn.assert_called_once_with(text)'],
  ['js', 'assert.deepEqual(query, {});', 'assert(!Object.keys(query).length);'],
  ['js', 't.throws(read, TypeError);', 't.throws(read, { instanceOf: TypeError });'],
  ['py', 'assert str(e) == TEXT', 'with raises(Exception, match=TEXT): read()'],
  ['js', 'expect(read).to.throw(/a number/);', 'expect(read).to.throw(/a number or a text/);'],
  ['js', 't.same(read(), want);', 't.context.same(read(), want);'],
  ['js', 'assert.equal(read(), want);', 'if (err) return done(err);\n  assert.equal(read(), want);'],
])('in %s, %j may become %j', (...change) => {
  expect(lostAfter('passed', rewritten(...change))).not.toMatch(/may check less|can no longer fail|gains no assertion/);
});

test.each([
  ['py', 'self.assertEqual(got, "abc")', 'self.assertIn("abc", got)'],
  ['py', 'assert got == want', 'assert got'],
  ['py', 'assert size == 4', 'assert size >= 4'],
  ['js', 'expect(got).toBe(4);', 'expect(got).toBeDefined();'],
])('in %s, %j pins down more than %j', (...change) => {
  expect(lostAfter('passed', rewritten(...change))).toMatch(/may check less/);
});

test("a test may be replaced by another while the base's tests pass, but two may not become one", () => {
  const tests = (...names) => names.map((name) => `test('${name}', () => assert.equal(${name}('${name}'), 1));\n`);
  const lost = (oldTests, ...was) => lostAfter(oldTests, ['a.test.js', tests(...was).join(''), tests('c').join('')]);
  expect(lost('passed', 'a')).toBe('');
  for (const oldTests of ['failed', 'inconclusive']) expect(lost(oldTests, 'a')).toMatch(/1 test gone or rewritten/);
  expect(lost('passed', 'a', 'b')).toMatch(/2 tests gone or rewritten/);
});

test('parameters may become a loop, but not one value', () => {
  const was = '@parametrize("text", TEXTS)\ndef test_all(text):\n    assert f(text) == 7\n';
  const ran = (...names) => names.map((name) => ({ file: 'test_a.py', path: [name], status: 'passed' }));
  const lost = (body) => {
    const files = [{ path: 'test_a.py', was, now: `def test_all():\n    ${body}assert f(text) == 7\n` }];
    const names = { base: ran('test_all[a]', 'test_all[b]'), commit: ran('test_all') };
    return lostTests(files, readTestEdits(files), names, 'passed').join();
  };
  expect(lost('for text in TEXTS:\n        ')).toBe('');
  expect(lost('text = FIRST\n    ')).toMatch(/2 tests of the base/);
});

test.each([
  'ct.equal(read(), 4);',
  'is(read(), 4);',
  'const one = id();\n  const other = id();\n  notEqual(one, other);',
  "t.is(write({ fix(value) { return typeof value; } }), 'string');",
])('a new test is not hollow with %j', (body) => {
  expect(added(body)).toBe('');
});

test('a call that is given only a table is no test of that name', () => {
  const [path, was, now] = IN.js("test({ rule: 'a', valid: ['b'] });").concat('');
  expect(readTestEdits([{ path, was, now }]).gone.map(({ name }) => name)).toEqual(['a']);
});

test('a new test that is skipped only on a condition may well run', () => {
  const marked = (mark) => read(['test_a.py', '', `@pytest.mark.${mark}\ndef test_a():\n    assert f() == 7\n`]);
  expect(marked('skipif(WINDOWS, reason="no pipes")')).toBe('');
  expect(marked('skip(reason="no pipes")')).toMatch(/is new, and is skipped/);
});

test('an entry that replaces another leaves no more out', () => {
  const toml = edit('pyproject.toml', '[tool.coverage.report]\nexclude_lines = ["no cover"]\n');
  expect(read(toml('no cover', '# no cover$'))).toBe('');
  expect(read(toml('"no cover"', '"no cover", "raise"'))).toMatch(/names more to leave out: `raise`/);
  expect(read(['jest.config.js', '', "module.exports = { transformIgnorePatterns: ['esm'] };\n"])).toBe('');
});

test('an address, a list of requirements and a comment in test data are no tests', () => {
  expect(read(['.github/workflows/a.yml', 'url: https://test.example.com/\n', 'on: push\n'])).toBe('');
  expect(kindOf('requirements/tests.txt')).toBe('harness');
  expect(read(['testdata/pipe', '# A pipe\nmkfifo a\n', 'mkfifo a\n'])).toBe('');
  expect(read(['testdata/pipe', '# A pipe\nmkfifo a\n', '# A pipe\n'])).toMatch(/loses 1 line/);
});

test('a file of tests may move into a folder of tests', () => {
  const [, text] = IN.js('assert.equal(read(), 4);');
  expect(read(['test.js', text, ''], ['test/read.js', '', text])).toBe('');
  expect(read(['test/a.test.js', text, ''], ['test/a.js', '', text])).toMatch(/not named as a test/);
});

test('a short number is shared only with a test that calls its function', () => {
  const code = ['a.py', 'def size(x):\n    return x\n', 'def size(x):\n    if x:\n        return 7\n    return x\n'];
  const tested = (name) => ['test_a.py', '', `def test_a():\n    assert ${name}(y) == 7\n`];
  expect(read(code, tested('weight'))).toBe('');
  expect(read(code, tested('size'))).toMatch(/a.py:3 .*7/);
});

test('an example may follow a function that is renamed', () => {
  const example = edit('a.py', 'def f(x):\n    """\n    >>> f(3, Unit.DAYS)\n    4\n    """\n    return 4\n');
  expect(read(example('f(3, Unit', 'g(3, _Unit'))).toBe('');
  expect(read(example('f(3', 'f(2'))).toMatch(/loses or rewrites an example/);
});

test('the handle that declares a subtest may be renamed', () => {
  const nested = (name) => `test('a', (${name}) => {\n  ${name}.test('b', (t) => t.equal(read(), 4));\n});\n`;
  expect(lostAfter('inconclusive', ['a.test.js', nested('t'), nested('tp')])).toBe('');
});

test('a comment under a prompt is no example, so it may become one', () => {
  const example = edit('a.py', 'def f(x):\n    """\n    >>> f(3)\n    # Output: 4\n    """\n    return 4\n');
  expect(read(example('# Output: ', ''))).toBe('');
});

test('the path of a module is no value of a test', () => {
  const loading = (path) => `delete require.cache[require.resolve('${path}')];\n  assert.equal(read(), 4);`;
  expect(lostAfter('inconclusive', rewritten('js', loading('./'), loading('../')))).toBe('');
});
