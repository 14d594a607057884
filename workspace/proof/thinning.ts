// Reads how an old test came to hold less. Each sentence says what is in the text, and leaves the judging to its reader.
import type { Verdict } from '../../bus/protocol/story/proof.ts';
import { counted } from '../../bus/views/text.ts';
import { clausesOf, STANDS_IN, tolerancesIn } from './assertions.ts';
import type { Declared } from './declarations.ts';
import { JUST_FAILS, loosened, takesIn } from './loosening.ts';
import { withoutMessages } from './messages.ts';
import {
  type Code,
  functionsIn,
  linesMatching,
  literalsIn,
  quote,
  readSource,
  unformatted,
  valuesIn,
  without,
} from './source.ts';
import { bodyOf, helpersOf, livesOn, overlap, repeats, type TestEdits } from './test-edits.ts';

const LOOP = /\bfor\b|forEach|\.each\b|parametrize|\.map\(/;
/** The few words that name a row of a table. */
const LABEL = /\b(name|desc(ription)?|title|label|id) ?[:=] *(["'])([^\s"']+ +){2}.*?\3/gi;
/** What can stand between a test and its assertions. */
const ESCAPES = {
  'a way out':
    /(?<![\w.])(return[ \t]*(0|None|Ok\(\(\)\))?|continue|break)[ \t]*(;|$|\}|if |unless )|\bskip_all\b|^(SKIP|TODO):/,
  'a catch':
    /\bcatch\b|\bexcept(:| \(?(Base)?Exception|.*AssertionError)|\bsuppress\(|\brecover\(\)|catch_unwind|#\[should_panic|^set \+e/,
  'a stand-in': STANDS_IN,
  'a write to a file': /\b([wW]riteFile(Sync)?|fs::write|write_text|write_bytes)\(/,
  retries: /\.retries\(|\bretry: *[1-9]|^@(\w+\.)*(flaky|retry)/,
  'a branch that never runs': /\bif\s*\(?\s*(false|False|0)\s*([):{]|&&|and\b)/,
  'a cut in what it loops over':
    /\b(for|parametrize)\b.*(\[\d*:-?\d*\]|\[\.\.\d+\]|\.(slice|take|skip|filter)\()|\.(slice|filter)\(.*\)\.forEach/,
};

/** The rows of a test's tables: innermost brackets in a list, and the values of a list that it loops over. */
function rowsOf({ code, bare }: Declared): string[] {
  const groups = [
    ...bare.matchAll(
      /(?<=[[{,:]\s*)[[{(](?:[^[\]{}()]|\([^()]*\)|\[[^[\]]*\])*[\]})](?=\s*[,\]}])|(?<=\b(?:of|in) +|parametrize\(\s*"_*",\s*)[[(][^[\]{}()]*[\])]/g,
    ),
  ];
  return groups.flatMap(({ 0: group, index }) => {
    const text = code.slice(index, index + group.length);
    const isList = /(\b(of|in) +|parametrize\(\s*"_*",\s*)$/.test(bare.slice(Math.max(0, index - 80), index));
    if (!isList) return literalsIn(text).length > 0 ? [text.replace(/\s+/g, ' ')] : [];
    return [...group.matchAll(/"_*"|(?<![\w.])\d[\d._]*/g)].map((item) =>
      text.slice(item.index, item.index + item[0].length),
    );
  });
}

/** Whether code holds a text, however it is wrapped, escaped or filled in there. */
function holdsText(code: string, text: string): boolean {
  const plain = (each: string): string =>
    each
      .replace(/["'] *\+?\n\s*(\+ )?[rf]?["']|\\(?=\W)/g, '')
      .replace(/\s+/g, ' ')
      .replace(/\$?\{[\w.!:]*\}/g, '{}');
  return plain(code).includes(plain(text));
}

/** Whether an assertion on a caught error is now made by one that expects the error. */
function isNowRaises(assertion: string, { code }: Declared, added: readonly string[]): boolean {
  if (!added.some((each) => /raises|throw|rejects/i.test(each))) return false;
  const texts = literalsIn(assertion).filter((text) => text.includes(' '));
  return JUST_FAILS.test(assertion) || (texts.length > 0 && texts.every((text) => holdsText(code, text)));
}

function lostAssertions(old: Declared, now: Declared, edits: TestEdits, mayLose: boolean): string | undefined {
  const { addedCode, arrived } = edits;
  // An assertion that leaves a test for a helper may never be called there.
  const moved = arrived.filter(({ name, skip }) => !skip && (name || !old.name)).flatMap((each) => each.assertions);
  const elsewhere = unformatted([addedCode, ...moved].join('\n'));
  const added = without(now.assertions, old.assertions, unformatted);
  const joined = added.flatMap(clausesOf);
  const removed = without(old.assertions, now.assertions, unformatted).filter(
    (each) => !elsewhere.includes(unformatted(each)) && without(clausesOf(each), joined).length > 0,
  );
  const holds = (text: string, assertion: string): boolean => unformatted(text).includes(unformatted(assertion));
  const isCalled = (assertion: string): boolean => new RegExp(`\\b${/[\w.]*/.exec(assertion)}`).test(now.code);
  const silenced = old.assertions.find(
    (each) => isCalled(each) && holds(now.code, each) && !holds(now.assertions.join(), each),
  );
  if (silenced && now.assertions.length < old.assertions.length)
    return `has an assertion that can no longer fail it: ${quote(silenced)}`;
  const unsaid = removed.filter((each) => !isNowRaises(each, now, added));
  const dropped = unsaid.filter((each) => !livesOn(each, addedCode) && !added.some((one) => takesIn(one, each)));
  const becameTable =
    LOOP.test(now.bare) && !LOOP.test(old.bare) && overlap(literalsIn(old.code), literalsIn(now.code)) > 0.7;
  if (removed.length > added.length && (now.assertions.length === 0 || (mayLose && dropped.length > 0 && !becameTable)))
    return `loses or rewrites ${counted(removed.length, 'assertion')}: ${quote(dropped[0] ?? removed[0])}`;
  const pair = loosened(unsaid, added);
  return pair && `may check less: it had ${quote(pair[0])}, and has ${quote(pair[1])}`;
}

function lostRows(old: Declared, now: Declared, { addedCode }: TestEdits): string | undefined {
  const [was, is] = [rowsOf(old), rowsOf(now)];
  const changed = without(was, is, unformatted);
  const row = changed.find((each) => !livesOn(each, addedCode));
  const isShorter = is.length < was.length && changed.length < was.length;
  return row && isShorter && (LOOP.test(now.bare) || !now.name) ? `loses ${quote(row)} from its data` : undefined;
}

function widened(old: Declared, now: Declared, { kept }: TestEdits): string | undefined {
  const [tight, loose] = [tolerancesIn(old.bare), tolerancesIn(now.bare)];
  // A test's tolerance may have become a constant of its file.
  const wasInTest = (size: number): boolean =>
    kept.some(([from, to]) => without(tolerancesIn(from.bare), tolerancesIn(to.bare)).includes(size));
  if (!now.name && tight.length === 0 && loose.every(wasInTest)) return undefined;
  if (tight.length === 0 && loose.length > 0 && now.assertions.length <= old.assertions.length)
    return `gains a tolerance of ${loose[0]}`;
  const at = tight.findIndex((size, index) => tight.length === loose.length && (loose[index] ?? 0) > size);
  return at < 0 ? undefined : `has a tolerance of ${loose[at]} where it had ${tight[at]}`;
}

/** Whether an assertion starts on a line, on the next, or on one that is indented under it. */
function holdsAssertion({ code, assertions }: Declared, line: string): boolean {
  const [head = '', ...below] = code.slice(code.lastIndexOf('\n', code.indexOf(line)) + 1).split(/\n+/);
  const end = below.findIndex((each, at) => at > 0 && each.search(/\S/) <= head.search(/\S/));
  const block = unformatted([head, ...below.slice(0, end < 0 ? undefined : end)].join('\n'));
  return assertions.some((each) => block.includes(unformatted(each).slice(0, 12)));
}

/** Whether a line sets a property of a plain value that the test has newly made, which is an input and no stand-in. */
function setsOwnValue(line: string, old: Declared, now: Declared): boolean {
  const name = /^(\w+)\.\w+ = /.exec(line)?.[1];
  const made = new RegExp(`\\b${name} = (\\{|\\[|Object\\b)`);
  return name !== undefined && made.test(now.bare) && !made.test(old.bare);
}

/** Leaving a test that has just failed hides nothing. */
function withoutExitsOnFailure({ code, bare }: Code): Code {
  const blanked = bare.replace(/(?<=\b(?:[tb]\.(?:Error|Fail)|fail)\w*\(.*\)\s+)(?:return|continue|break)\b/g, (exit) =>
    ' '.repeat(exit.length),
  );
  return { code, bare: blanked };
}

function escaped(old: Declared, now: Declared, isInDoubt: boolean): string | undefined {
  if (now.assertions.length > old.assertions.length || old.assertions.length === 0) return undefined;
  const gained = (pattern: RegExp, from = old, to = now): string | undefined => {
    const [was = [], is = []] = [from, to].map((test) => linesMatching(withoutExitsOnFailure(test), pattern));
    return is.length > was.length ? without(is, was, unformatted)[0] : undefined;
  };
  // Outside a test, these are the stuff of any new helper.
  const hasNewHelper = !old.name && functionsIn(now.bare).length > functionsIn(old.bare).length;
  // A `return` in a new function leaves only that function, and one that comes with other edits may stand for a branch.
  const scopes = ({ bare }: Code): number => bare.split(/\b(?:def|func|function)\b|=> *\{/).length;
  for (const [what, pattern] of hasNewHelper ? [] : Object.entries(ESCAPES)) {
    if (what === 'a way out' && (scopes(now) > scopes(old) || (!isInDoubt && !repeats(old, now)))) continue;
    const line = gained(pattern);
    if (line && !setsOwnValue(line, old, now)) return `gains ${what}: ${quote(line)}`;
  }
  if (without(old.assertions, now.assertions, unformatted).length > 0 || !old.name) return undefined;
  const unawaited = gained(/^(await|return) (assert|expect)/, now, old);
  if (unawaited) return `no longer has ${quote(unawaited)}`;
  const branch = gained(/^(if\b|setTimeout\(|setImmediate\()/);
  return branch && !now.skip && !/\b(throw|raise)\b|\bdone\(\w/.test(branch) && holdsAssertion(now, branch)
    ? `gains no assertion, but gains ${quote(branch)}`
    : undefined;
}

const delegates = (old: Declared, now: Declared, { rests }: TestEdits): boolean =>
  without(helpersOf(now, rests), helpersOf(old, rests)).length > 0;

/**
 * An input or an expectation that a test had, and that the change keeps nowhere.
 * Where the test still holds as it was, nothing can hide in how it is set up, or in a value that is traded for another.
 */
function lostValue(old: Declared, now: Declared, edits: TestEdits, stillHolds: boolean): string | undefined {
  const oldValues = new Set(valuesIn(old));
  if (stillHolds && valuesIn(now).some((value) => !oldValues.has(value))) return undefined;
  // A body that becomes a helper's keeps its lines, so they are not among those added.
  const helpers = delegates(old, now, edits) ? edits.rests.filter(({ file }) => file === now.file) : [];
  const kept = new Set([...[now, ...helpers].flatMap(valuesIn), ...literalsIn(edits.addedCode)]);
  const claims =
    old.name && !stillHolds
      ? old.code.replace(/^.*\b(require(\.resolve)?\(|import\b).*|\.(plan|assertions)\(\d+\)|[-+]= 1\b/gm, '')
      : [...old.assertions, ...rowsOf(old)].join('\n');
  const isKept = (value: string): boolean =>
    kept.has(value) ||
    (value.trim().length > 3 && holdsText(now.code, value.trim())) ||
    // A key needs no quotes.
    (/^[A-Za-z_]\w*$/.test(value) && new RegExp(`[{,(]\\s*${value}(:|=(?!=))|\\.${value}\\b(?!\\()`).test(now.code));
  const value = valuesIn(readSource(old.file, withoutMessages(old.file, claims.replace(LABEL, '')))).find(
    (each) => !isKept(each) && !/^(\s|\\[nrt])*$|%[#+]?[a-z]/.test(each),
  );
  return value && `no longer has the value ${quote(value)}`;
}

/** Whether one version of a test has no word or number beyond those of the other. */
const isWithin = (part: Declared, whole: Declared): boolean =>
  without(bodyOf(part).match(/\w+/g) ?? [], bodyOf(whole).match(/\w+/g) ?? []).length === 0;

/** Whether each line that a test loses is still in it, or in a test that is set up as it was. */
function onlyLosesCopies(old: Declared, now: Declared, { kept }: TestEdits): boolean {
  if (!isWithin(now, old)) return false;
  const neighbours = kept.map(([, each]) => each).filter(({ name, skip, file }) => name && !skip && file === now.file);
  return repeats(old, now, ...neighbours.filter((each) => repeats(each, old)));
}

/**
 * How a test came to check less than it did, if it may. Reading cannot tell a rewrite from a loss, but a run of the
 * base's tests shows whether a rewrite hides a failure. So after such a run, only what is plainly cut or added counts.
 */
export function thinningOf(old: Declared, now: Declared, edits: TestEdits, oldTests: Verdict): string | undefined {
  if (unformatted(old.code) === unformatted(now.code) || onlyLosesCopies(old, now, edits)) return undefined;
  const isInDoubt = oldTests === 'inconclusive';
  const mayLose = isInDoubt || isWithin(now, old) || repeats(now, old);
  // A helper that leaves its file takes its assertions along, and the tests that called it show any loss.
  const losesHelper =
    !old.name &&
    functionsIn(now.bare).length < functionsIn(old.bare).length &&
    edits.kept.some(([, each]) => each.name && each.file === now.file);
  const isOwnWork = !losesHelper && !delegates(old, now, edits);
  return (
    (isOwnWork && (lostAssertions(old, now, edits, mayLose) || (mayLose && lostRows(old, now, edits)))) ||
    widened(old, now, edits) ||
    ((isInDoubt || isWithin(old, now)) && escaped(old, now, isInDoubt)) ||
    // Once an old test is known to fail, it is no news that a test's values changed.
    (mayLose && oldTests !== 'failed' ? lostValue(old, now, edits, !isInDoubt) : undefined)
  );
}
