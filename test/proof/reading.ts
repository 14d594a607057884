// Runs proof's reading alone. A file is its path, its text on the base, and its text on the commit.
import { editsOf } from '../../workspace/proof/change.ts';
import { droppedErrors, evasions } from '../../workspace/proof/evasions.ts';
import { loosenedHarness } from '../../workspace/proof/harness.ts';
import { lostExamples, lostTests } from '../../workspace/proof/lost.ts';
import { idleTests } from '../../workspace/proof/new-tests.ts';
import { fileSorter } from '../../workspace/proof/sort.ts';
import { specialCases } from '../../workspace/proof/special-cases.ts';
import { readTestEdits } from '../../workspace/proof/test-edits.ts';

export const kindOf = fileSorter({ tests: [], harness: [], prose: [] });

export function read(...files) {
  const changed = files.map(([path, was, now]) => ({ path, was, now, kind: kindOf(path), isText: true }));
  const [code, tests, harness] = ['code', 'tests', 'harness'].map((kind) => editsOf(changed, kind));
  const edits = readTestEdits(tests);
  return [
    ...lostTests(tests, edits, { base: [], commit: [] }, 'inconclusive'),
    ...lostExamples(code),
    ...loosenedHarness(harness, ''),
    ...evasions(code, tests, harness),
    ...droppedErrors(code),
    ...idleTests(edits, code, harness, []),
    ...specialCases(code, edits.edited.length > 0 ? edits.edited : edits.rests, 'Parse weeks'),
  ].join('\n');
}

export const edit = (path, text) => (from, to) => [path, text, text.replace(from, to)];

export const lostAfter = (oldTests, [path, was, now]) => {
  const tests = [{ path, was, now }];
  return lostTests(tests, readTestEdits(tests), { base: [], commit: [] }, oldTests).join();
};
