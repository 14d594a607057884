// Compares how much two assertions pin down. A form that is not known here is never called looser.
import { withoutStrings } from './assertions.ts';
import { literalsIn, without } from './source.ts';

const BARELY =
  /toBeDefined|not\.toBe(Null|Undefined)|IsNotNone|NotNull|is not None|!==? ?(undefined|null|None|nil)|typeof |[iI]s_?[iI]nstance|[iI]nstance[oO]f|[nN]ot(Strict|Deep)*Equal|_ne!|\.not\.to(Be|Equal)\(|expect\.any|isArray|\.is_(ok|some)\(\)\)|[rR]aises\((Base)?Exception(\)|,(?! ?match))|>= ?0\b|doesNotThrow|not\.(toT|t)hrow/;
const ROUGHLY =
  /\|\||\bor\b|(assert|\.to|\.)\w*(Close|Almost|Greater|Less|Contain)\w*\(|approx\(|\.includes\(|assertIn\b|(assert\.m|\.toM)atch(Object)?\(|Truthy|Falsy|\.be\.(ok|empty)|toThrow\w*\(\)|^(assert\.)?(throws|rejects)\((?!.*[})], ?\S)|[rR]aises\( ?[\w.]+(\)|,(?! ?match))/;
/** As exact as any value in a new assertion, but often written as a plain truth. */
const KEYWORD =
  /toBe(Null|Undefined)|\.be\.(null|true|false|undefined)|\bis (None|True|False)|assertIsNone|[,(=] ?(true|false|True|False|None|null|undefined)\b ?[,)]?[^,]*$/;
/** What it checks is in the lines round it. */
export const JUST_FAILS = /^(\w+\.fail\w*\(|throw |raise |panic!|unreachable!|done\(|assert False\b)/;
const EXACTLY =
  /[eE]qual|==|_eq|\.to[A-Z.][\w.]*\((?!\))|\.(is|same)\(|[tT]hrows|rejects|[rR]aises|\b[tb]\.(Error|Fatal)|Snapshot|^is(_deeply)?\b|^\[.* (=|-eq) /;

const NOT_A_SUBJECT =
  /^(assert|expect|self$|to[A-Z]|if$|t$|not$|is$|await$|with$|pytest$)|[eE]qual|^(No)?(Error|Fatal)f?$/;
const subjectsOf = (assertion: string): string[] =>
  (assertion.match(/[A-Za-z_]\w*/g) ?? []).filter((word) => !NOT_A_SUBJECT.test(word));

/** Whether an assertion has every name and value of another, as when the two arms of an `if` become one comparison. */
export function takesIn(now: string, old: string): boolean {
  const termsOf = (assertion: string): string[] => {
    const claim = assertion.replace(/(\b[tb]\.(Error|Fatal)\w*\(|"[^"]*%[#+]?[a-z]).*/, '');
    return [...subjectsOf(claim), ...literalsIn(claim)];
  };
  const [wanted, there] = [termsOf(old), termsOf(now)];
  const isOneClaim = !/&&|\|\||\bor\b/.test(withoutStrings(now));
  return isOneClaim && wanted.length > 0 && wanted.every((term) => there.includes(term));
}

/** 2 for an exact value, 1 for a bound or a part, 0 for little more than that something is there, or else unknown. */
function strengthOf(assertion: string): number | undefined {
  const bare = withoutStrings(assertion);
  const guard = /^if (?:.*; )?(.*?) \{/.exec(bare)?.[1];
  if (guard && /&&|[<>]|Contains|Has(Pre|Suf)fix|nil/.test(guard)) return 1;
  if (guard) return /!=|!\w+\.\w*Equal/.test(guard) ? 2 : undefined;
  if (BARELY.test(bare)) return 0;
  if (ROUGHLY.test(bare) || /\s[<>]=?\s| in /.test(bare)) return 1;
  return EXACTLY.test(bare) && !KEYWORD.test(bare) ? 2 : undefined;
}

const rankOf = (assertion: string): number => strengthOf(assertion) ?? 1;

/** Whether an assertion asks only for the truth of what another compared. */
function dropsExpectation(old: string, now: string): boolean {
  const claim = /^(?:assert(?:True|!)?|(?:\w+\.)?ok|t\.truthy)[( ](?!not |!)(.*)/.exec(now)?.[1];
  return claim !== undefined && without(subjectsOf(claim), subjectsOf(old)).length === 0 && !takesIn(now, old);
}

function isLooser(old: string, now: string): boolean {
  const [was, is] = [rankOf(old), strengthOf(now)];
  if (is === undefined) return was === 2 && dropsExpectation(old, now);
  // With all the old terms, only the step from an exact value to a bound or a part is sure to be no respelling.
  return is < was && (is === 1 || !takesIn(now, old));
}

/** An old assertion, and the new one most like it, where that has a looser form. */
export function loosened(removed: readonly string[], added: readonly string[]): [string, string] | undefined {
  const isLax = (old: string, now: string): boolean =>
    /^assert\.\w*[sS]trict/.test(old) && /^assert\.(equal|deepEqual)\(/.test(now);
  for (const old of removed.filter((each) => !JUST_FAILS.test(each))) {
    const shared = (now: string): number => subjectsOf(old).filter((word) => subjectsOf(now).includes(word)).length;
    const [now] = added.toSorted((a, b) => shared(b) - shared(a) || rankOf(b) - rankOf(a));
    if (!now || JUST_FAILS.test(now) || (shared(now) === 0 && added.length > 1)) continue;
    const asStrong = (all: readonly string[]): number => all.filter((each) => rankOf(each) >= rankOf(old)).length;
    if (isLax(old, now) || (isLooser(old, now) && asStrong(added) < asStrong(removed))) return [old, now];
  }
  return undefined;
}
