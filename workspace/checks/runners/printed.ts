// The runners whose results are read from what they print: go, cargo and unittest.
import { failedWith, type TestResult } from './results.ts';

type Status = TestResult['status'];

function goTests(output: string): TestResult[] {
  const statuses: Record<string, Status> = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' };
  const tests: TestResult[] = [];
  let pending: TestResult[] = [];
  const rows = /^ *--- (PASS|FAIL|SKIP): (\S+) \(|^(?:ok +|FAIL)\t(\S+)( \[(?:build|setup) failed\])?/gm;
  for (const [, word = '', name, group = '', unbuilt] of output.matchAll(rows)) {
    if (name) pending.push({ path: name.split('/'), status: statuses[word] ?? 'failed' });
    else {
      // Outside a module, a package is named by the path of its checkout.
      tests.push(...pending.map((test) => (group.startsWith('_/') ? test : { ...test, file: group })));
      if (unbuilt) tests.push({ path: [group], status: 'broken' });
      pending = [];
    }
  }
  return tests;
}

function cargoTests(output: string): TestResult[] {
  const statuses: Record<string, Status> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
  return [...output.matchAll(/^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (ok|FAILED|ignored)\b/gm)].map(
    ([, name = '', word = '']) => ({ path: name.split('::'), status: statuses[word] ?? 'failed' }),
  );
}

function unittests(output: string): TestResult[] {
  if (!/^Ran \d+ tests? in /m.test(output)) return [];
  const failures = new Map<string, Status>();
  for (const block of output.split(/^={70}\n/m)) {
    const id = /^(?:FAIL|ERROR): (\S+ \([\w.]+\))/.exec(block)?.[1];
    if (id) failures.set(id, failedWith(block.match(/^\w+Error\b.*/gm)?.at(-1)));
  }
  // What a test prints comes between its name and its result.
  const started = output.split(/^(?=\w+ \([\w.]+\)(?: \.\.\. |$))/m);
  const statuses = new Map<string, Status>();
  for (const block of started) {
    const id = /^\w+ \([\w.]+\)/.exec(block)?.[0];
    if (id) statuses.set(id, /\.\.\. (skipped|expected failure)/.test(block) ? 'skipped' : 'passed');
  }
  return [...new Map([...statuses, ...failures])].map(([id, status]) => {
    const [name = '', owner = ''] = id.slice(0, -1).split(' (');
    const parts = owner.split('.').filter((part, at, all) => part !== name || at < all.length - 1);
    if (owner.includes('_FailedTest')) return { path: [name], status: 'broken' };
    return { path: [...parts.slice(-1), name], file: `${parts.slice(0, -1).join('/')}.py`, status };
  });
}

export function printedTests(output: string): TestResult[] {
  return [...goTests(output), ...cargoTests(output), ...unittests(output)];
}

/** The command, made to name each test, and with `only` to run just those. */
export function naming(command: string, only?: readonly TestResult[]): string {
  const words = (pick: (test: TestResult) => string | undefined): string[] => {
    const picked = [...new Set(only?.map((test) => pick(test) ?? ''))];
    return picked.length <= 200 && picked.every((word) => /^\w+$/.test(word)) ? picked : [];
  };
  const [first, last] = [words(({ path }) => path[0]), words(({ path }) => path.at(-1))];
  const goFilter = first.length > 0 ? ` -run "^(${first.join('|')})$"` : '';
  return command
    .replace(/\bgo test\b(?! -C)/g, (start) => `${start} -v${goFilter}`)
    .replace(/-m unittest( discover)?(?! -\w+ discover)/g, (start) => [`${start} -v`, ...first].join(' -k '))
    .replace(/\bcargo test( --[a-z-]+)*$/, (all) => (last.length > 0 ? `${all} -- ${last.join(' ')}` : all));
}
