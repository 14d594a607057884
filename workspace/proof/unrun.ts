// Finds the tests that a change adds and that never run.
import type { TestResult } from '../checks/runners/results.ts';
import type { Declared } from './declarations.ts';
import { byFile, isResultOf } from './lost.ts';
import { type Edit, quote } from './source.ts';
import { newFunctions } from './stubs.ts';
import type { TestEdits } from './test-edits.ts';

const ON_A_CONDITION = /\b(if|except|catch)|If|skipif|Unless|importorskip|\b(skip|todo)\s*:\s*(?!true\b|["'`])\S/;

/** Where the runner names tests, its word decides. */
export function notRun({ added }: TestEdits, ran: readonly TestResult[]): string[] {
  const resultsOf = (test: Declared): TestResult[] => ran.filter((result) => isResultOf(test, result));
  const skipped = added.filter((test) =>
    resultsOf(test).length > 0
      ? resultsOf(test).every(({ status }) => status === 'skipped')
      : test.skip && !ON_A_CONDITION.test(`${test.skip}\n${test.bare}`),
  );
  // A name that is made at run time cannot be looked for.
  const isPlain = ({ file, name, bare }: Declared): boolean =>
    /\.[cm]?[jt]sx?$/.test(file)
      ? /^[\w.]+\(\s*,/.test(bare) && !/[$+\\(]|^\w+(\.\w+)*$/.test(name)
      : !/^Example/.test(name);
  const unseen = added.filter(
    (test) => ran.length > 0 && isPlain(test) && resultsOf(test).length === 0 && !skipped.includes(test),
  );
  // A runner says the same of a test that skips only some of its subtests.
  const how = 'skipped, wholly or in part, or may fail';
  return [
    ...byFile(skipped, `is new, and is ${how}`, `are new, and are ${how}`),
    ...byFile(
      unseen,
      'is new, and the checks named no result for it',
      'are new, and the checks named no result for them',
    ),
  ];
}

/** What Go compiles and never runs, though it looks like a test. An example is meant as one if the change has no other. */
export function unrunInGo({ added, edited, kept, rests }: TestEdits, code: readonly Edit[]): string[] {
  const everywhere = [...rests, ...added, ...kept.map(([, now]) => now).filter(({ name }) => name)]
    .map(({ bare }) => bare)
    .join('\n');
  const misnamed = rests.flatMap((rest) => {
    const old = kept.find(([, now]) => now === rest)?.[0].bare ?? '';
    return [...rest.bare.matchAll(/^func ((?:test|Test[a-z])\w*)\(\w+ \*testing\.T\) \{/gm)]
      .filter(([head, name]) => !old.includes(head) && everywhere.split(new RegExp(`\\b${name}\\b`)).length === 2)
      .map(
        ([, name]) => `${rest.file}: Go does not take the new ${quote(name)} for a test, and no changed test calls it`,
      );
  });
  const isSilent = ({ name, code: text }: Declared): boolean =>
    /^Example/.test(name) && !/\/\/ (Unordered o|O)utput:/.test(text);
  const examples = edited.every(isSilent) && newFunctions(code, added).length > 0 ? added : [];
  return [...misnamed, ...byFile(examples, 'has no `Output:`, so never runs', 'have no `Output:`, so never run')];
}
