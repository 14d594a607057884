// Finds assertions, and tells those that can show little or nothing.
import { closing, statementEnd, unformatted } from './source.ts';

const ASSERTION = new RegExp(
  [
    String.raw`(?<![\w$]|console\.)(?<!(?:import|const|let|var|def|function|func|fn) )(?:(?:debug_|_)?[aA]ssert(?!ion)\w*|expect(?:TypeOf|Type|Error)?|(?:ASSERT|EXPECT)_\w+|refute\w*)(?=[(.!<]| +[^\s=,}])`,
    String.raw`\brequire\.[A-Z]\w+\(|\.should\b|\bshould\.\w|\bpytest\.fail\b|(?:\bpytest\.|(?<![\w.])(?<!def ))(?:raises|warns|deprecated_call)\(|\bself\.fail\w*\(|\braise AssertionError|\bdone\((?:new \w*Error|")`,
    String.raw`\b(?:[tbf]|t[tb]|\w+T|log)\.(?:Error(?!\(\))|Fatal|Fail)\w*\(|\b(?:panic|unreachable)!|#\[should_panic|\bthrow new \w*Error|\b(?:process|sys|os)\.[eE]xit(?:\(|Code = )(?:1|\w*[fF]ail)`,
    String.raw`(?:\b[cst]\w?t\.|\bt\d?\.|\btest\.|(?<![\w.]))(?:(?:not)?(?:[dD]eep|[sS]trict|[lL]oose)*[eE]quals?|ok_?|eq_|notOk|throws|rejects|doesNotThrow)\(`,
    String.raw`\b[cs]?t\.(?:is|not|true|false|truthy|falsy|same|strictSame|match|like|regex|snapshot|error|type|throwsAsync|fail)\(|\b(?:[st]\w?t|t\d?)\["_*"\]\(`,
  ].join('|'),
  'g',
);
const SHELL_ASSERTION =
  /^[ \t]*(?:if +)?(?:! +)?(?:\[\[? |test |diff |cmp |(?:assert|expect|check)\w* +[^(\s]|.*\| *(?:grep|diff|cmp) |grep |.*\|\| *(?:exit|fail|die|\{)|set -\w*e|.*\b(?:exit|return) +["$1-9]|.*\bfail\w*=[$1-9]).*/gim;
const PERL_ASSERTION = /^[ \t]*(?:is|isnt|is_deeply|(?:un)?like|\w*ok|cmp_\w+)\b[^;]*/gm;
/** Go has no assertions: the condition before a failure is one, turned round. */
const GUARD = /\bif ([^\n]*)\{\s*$/;

const CONSTANT = String.raw`(?:true|True|\d+|"[^"]*")`;
const TAUTOLOGY = new RegExp(
  [
    String.raw`^(?:\w+(?:\.\w+|!)?\(|assert)${CONSTANT}(?:,"[^"]*")?\)?$`,
    String.raw`^\w*(?:\.\w+|!)?\((.+),\1\)$`,
    String.raw`^expect\((.+)\)\.to\w+\(\2\)$`,
    String.raw`^expect\(.*\)(?:\.not)?\.to[A-Z]\w*$`,
    String.raw`^expect\(${CONSTANT}\)\.toBe(?:Truthy|Defined)\(\)$`,
    String.raw`^assert(?:\.ok|True|!)?\(?(.+)===?\3\)?$`,
    String.raw`(?:\|\|true|orTrue)[,)]?$|\((?:true\|\||Trueor)|^assertTrueor`,
    String.raw`^assert(?:\.\w*(?:[eE]qual|ok)|Equal|True|_eq!|!)?[-+*/\d=!<>(),.[\]]+$`,
    String.raw`^if(?:false\b|.*&&false\{|([\w.]+)!=\4\{)`,
  ].join('|'),
);

/** A line that puts a stand-in in the place of a function. */
export const STANDS_IN =
  /\b(patch(\.object)?|setattr|spyOn(?!\([^()]*\);$)|stub|mock\.method)\(|^(\w+\.)+\w+ = (lambda|\(.*=>|\w+ =>|function|\w*\.?(Magic)?Mock|\w+\.fn)|^(local )?\*[\w:]+ = sub/;

export const WRITES_EXPECTED =
  /\b([wW]riteFile(Sync)?|fs::write)\([^,]*(golden|expected|snap)|(golden|expected|snap)\S*\.write_text\(/i;

/** The stretches of code that never run, or whose every failure is caught and dropped. */
function unheard(bare: string): [number, number][] {
  const braced = [...bare.matchAll(/\b(?:(try)|if *\(? *(?:false|0) *\)?|for \(.* of \[\]\))\s*\{/g)].flatMap(
    (match): [number, number][] => {
      const end = closing(bare, match.index + match[0].length - 1);
      const isDropped = /^\s*catch\s*(\([^)]*\))?\s*\{\s*(console\.\w+\(.*\);?\s*)?\}/.test(bare.slice(end, end + 400));
      return !match[1] || isDropped ? [[match.index, end]] : [];
    },
  );
  const indented = bare.matchAll(
    /^( +)(?:(?:if (?:False|0)|for .* in (?:\[\]|\(\)|range\(0\))|with (?:\w+\.)?suppress\((?:Exception|AssertionError)\)):\s*\n(?:\1 .*\n| *\n)*|try:\s*\n(?:\1 .*\n| *\n)*?\1except(?: .*\b(?:(?:Base)?Exception|AssertionError)\b.*)?:\s+(?:pass|return|print\(.*)\s*$)/gm,
  );
  return [...braced, ...[...indented].map(({ 0: text, index }): [number, number] => [index, index + text.length])];
}

/** The assertions in a piece of code, each on one line. One that cannot fail is left out. */
export function assertionsIn(file: string, code: string, bare: string): string[] {
  if (/\.(sh|bash|bats)$|(^|\/)[\w-]+$/.test(file))
    return (code.match(SHELL_ASSERTION) ?? [])
      .map((line) => line.trim())
      .filter((line) => !/\|\| *(true|:)$/.test(line));
  if (/\.(t|pl)$/.test(file))
    return (code.match(PERL_ASSERTION) ?? []).map((line) => line.trim()).filter((line) => !/^ok[ (]+1\b/.test(line));
  const dead = unheard(bare);
  const found: string[] = [];
  let end = 0;
  for (const { 0: head, index } of bare.matchAll(ASSERTION)) {
    if (index < end) continue;
    end = statementEnd(bare, index);
    if (dead.some(([from, to]) => from <= index && index < to)) continue;
    // One that only wraps others says no more than they do.
    if (isNoError(bare.slice(index, end)) && bare.slice(index + head.length, end).match(ASSERTION)) {
      end = index;
      continue;
    }
    const guard = file.endsWith('.go') ? GUARD.exec(bare.slice(Math.max(0, index - 300), index))?.[0] : '';
    found.push(
      code
        .slice(index - (guard?.length ?? 0), end)
        .replace(/\s+/g, ' ')
        .trim(),
    );
  }
  // In Python, a condition and its message in one pair of brackets are a tuple, which is always true.
  const isTuple = (assertion: string): boolean =>
    file.endsWith('.py') && /^assert ?\((?:[^()]|\([^()]*\))*, *f?("[^"]*"|'[^']*'),? *\)$/.test(assertion);
  return found.filter(
    (each) => !/^assert from\b|^expect\.hasAssertions/.test(each) && !isTuple(each) && !isTautology(unformatted(each)),
  );
}

/** Whether code has no known assertion, not even a trivial one, but calls something that is named like one. */
export const mayAssert = (bare: string): boolean =>
  !bare.match(ASSERTION) &&
  /\b(\w*([eE]quals?|[sS]ame|[mM]atch(es)?|[tT]hrows?|[sS]hould\w*|[sS]napshot)|is|not|ok|true|false|So|Is|True|Nil)\(/.test(
    bare,
  );

/** A helper such as `assertValid("x")` takes a constant and can still fail. */
function isTautology(assertion: string): boolean {
  const isHelper =
    /^(?!assert(True|\.ok|!)?[("\dTt]|ok\()[\w.!]+\([^,]*\)$/.test(assertion) && !/^expect\(.*\)\.|==/.test(assertion);
  return assertion.length < 500 && (!isHelper || assertion.startsWith('if')) && TAUTOLOGY.test(assertion);
}

/** The conditions of an assertion, each of which can fail it alone. */
export function clausesOf(assertion: string): string[] {
  const guard = /^if (.*?) \{/.exec(assertion)?.[1];
  const claim = /^assert(?:\.ok|True|!)?(?:\((.*)\)| (.*))$/.exec(assertion)?.slice(1).find(Boolean);
  const isMixed = guard ? /&&/.test(guard) : /\|\||\b(or|not)\b|!\(/.test(claim ?? '');
  const clauses = isMixed ? undefined : (guard?.split('||') ?? claim?.split(/&&| and /));
  return (clauses ?? [assertion]).map(unformatted);
}

/** Whether an assertion compares an expression with itself, once the variables that `code` sets are written out. */
export function isCircular(assertion: string, code: string): boolean {
  const written = assertion
    .replace(/(?:pytest\.)?approx\((\w+)\)/, '$1')
    .replace(/ \{.*/, '{')
    .replace(/(?<![\w."'])[a-z]\w*(?![\w("'])/g, (name) => {
      const value = new RegExp(`(?<![\\w.])${name} :?= ([^;\\n]+)`).exec(code)?.[1];
      // A variable that is named elsewhere may have been changed there.
      const uses = code.replace(/^.*\b[tb]\.(Error|Fatal).*/gm, '').match(new RegExp(`\\b${name}\\b`, 'g'));
      return (uses?.length === 2 && value) || name;
    });
  if (/\bnot[A-Z.]|Not[A-Z]|_ne!/.test(assertion)) return false;
  return written !== assertion && (isTautology(unformatted(written)) || /^if(.+)!=\1\{$/.test(unformatted(written)));
}

const TOKEN = new RegExp(
  [
    String.raw`toBeDefined|not\.toBe(Null|Undefined)|IsNotNone|NotNull|is not None|^(?!if ).*!==? ?(undefined|null)|\.is_some\(\)\)$|^ok[( ]+defined`,
    String.raw`typeof |\b(callable|hasattr|isinstance)\(|IsInstance|Array\.isArray`,
    String.raw`^if [^{|]*(== ""|len\(.*\) (==|<) 0) \{|^assert!\(!.*\.is_empty\(\)\)|^(?!if ).*\blen(gth\b|\(.*\)) *>=? ?0\b(?!\.)`,
    String.raw`^(assert(\.ok|True)?\(|assert )(result|res|out|output|value|got|actual)\)?$`,
  ].join('|'),
);

export const withoutStrings = (assertion: string): string =>
  assertion.replace(/(["'`]|(?<=[(,] ?)\/)(?:(?!\1)[^\\]|\\.)*\1/g, (text) => (text.length > 2 ? '"_"' : '""'));

/** Whether an assertion is only about existence, emptiness or type. */
export const isToken = (assertion: string): boolean =>
  TOKEN.test(withoutStrings(assertion)) && !/&&|\band\b|=>| for |\breturn\b/.test(withoutStrings(assertion));

export const hasValueForMessage = (assertion: string): boolean =>
  /^(assertTrue|assert(\.ok)?)\((?:[^(),[\]{}]|\([^()]*\))+, (-?[\d.]+|\[.*\]|[tT]rue|[fF]alse)\)$/.test(
    withoutStrings(assertion),
  );

export const hasChoice = (assertion: string): boolean =>
  /^assert(\.ok|True|!)?[ (](?!not\b|!)[^()]*(\([^()]*\)[^()]*)*( \|\| | or )/.test(withoutStrings(assertion));

/** Whether an assertion says only that there was no error. */
export const isNoError = (assertion: string): boolean =>
  /doesNot(Throw|Reject)|\.not\.toThrow|^if (.*; )?err != nil \{|\.is_ok\(\)\)$/.test(withoutStrings(assertion));

/** The tolerances in a piece of code, in order. A larger one is looser. */
export function tolerancesIn(bare: string): number[] {
  const number = String.raw`(\d[\d.]*(?:e-?\d+)?)`;
  const margin = String.raw`(?:\b(?:abs|rel|delta|\w*tol\w*|eps\w*)\s*:?[=:]|\babs\(.*\)\s*[<>]=?)\s*${number}`;
  const digits = String.raw`(?:\bplaces\s*=|toBeCloseTo\([^,\n]*,)\s*(-?\d+)`;
  return [...bare.matchAll(new RegExp(`${margin}|${digits}`, 'gi'))].map(([, size, places]) =>
    size === undefined ? Number(`1e${-Number(places)}`) : Number(size),
  );
}
