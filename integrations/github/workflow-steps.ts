// The parts of a GitHub Actions job: its conditions, its matrix, and the actions that it uses.
import * as z from 'zod';

const text = z.string().optional().catch(undefined);
export const Values = z.record(z.string(), z.string().catch('')).catch({});
export type Values = z.infer<typeof Values>;

export const Step = z.object({
  run: text,
  uses: text,
  if: text,
  shell: text,
  'working-directory': text,
  'continue-on-error': text,
  env: Values,
  with: Values,
});
export type Step = z.infer<typeof Step>;

/** GitHub ignores case in a comparison, and YAML has `False` too. */
const NEVER_ON_A_PULL =
  /^(false|0|failure\(\)|cancelled\(\)|github\.event_name != 'pull_request'|github\.event_name == '(?!pull_request')\w+'|github\.ref(_name)? == .*|(startsWith|contains)\(github\.ref, ?'refs\/(tags|heads)[^']*'\)+( == true)?|github\.event\.pull_request\.merged( == true)?)$/i;
const NEGATED = /! ?\((?:[^()]|\([^()]*\))*\)/g;

/** False only where the condition rules out every pull request. */
export function mayRunOnPull(condition = ''): boolean {
  const bare = condition
    .replace(/\$\{\{|\}\}/g, '')
    .replace(/\s+/g, ' ')
    .replace(NEGATED, 'true');
  // Brackets around an `||` would need a real parser, and a step too many does no harm.
  return bare.split('||').some((either) => !either.split('&&').some((part) => NEVER_ON_A_PULL.test(part.trim())));
}

/** Why a step or a job that depends on these words cannot run here. */
export function otherPlatform(words: string): string | undefined {
  if (/windows/i.test(words)) return 'runs on Windows';
  return /nightly|miri/.test(words) ? 'needs a nightly toolchain' : undefined;
}

/** Actions that check out, install, cache or report, and judge nothing. */
const PLUMBING =
  /^actions\/(checkout|cache|\w+-artifact)|[/-]setup|toolchain|cache|[/-]install|^codecov\/|coveralls|harden-runner|paths-filter|alls-green/i;

/** The command that a well-known action stands for; '' for plumbing, and undefined for any other. */
export function commandOfAction({ uses = '', with: given }: Step): string | undefined {
  const action = uses.split('@')[0] ?? '';
  const known: Values = {
    'golangci/golangci-lint-action': `golangci-lint run ${given.args ?? ''}`,
    'dominikh/staticcheck-action': 'staticcheck ./...',
    'pre-commit/action': `pre-commit run ${given.extra_args ?? '--all-files'}`,
    'astral-sh/ruff-action': `ruff ${given.args ?? 'check'} ${given.src ?? ''}`,
    'psf/black': `black ${given.options ?? '--check --diff'} ${given.src ?? '.'}`,
    'actions-rs/cargo': `cargo ${given.command} ${given.args ?? ''}`,
  };
  return known[action]?.trim() ?? (PLUMBING.test(action) ? '' : undefined);
}

const MOST_ROWS = 12;
const Matrix = z.record(z.string(), z.array(z.unknown()).catch([])).catch({});

/** The matrix's lists of plain words, such as folders or scripts. Versions and platforms mean nothing on one machine. */
export function listsOf(matrix: unknown): Record<string, string[]> {
  const lists = Object.entries(Matrix.parse(matrix)).flatMap(([key, list]) => {
    const words = z
      .array(z.string().regex(/^(?!\D{0,6}\d[\d.x]*$)/))
      .min(1)
      .max(MOST_ROWS)
      .safeParse(list).data;
    return words && !/os|platform|target|arch|version|toolchain|rust/i.test(key) ? [[`matrix.${key}`, words]] : [];
  });
  return Object.fromEntries(lists);
}

/** Fills in each `${{ }}` that has a known value, once for each value of the first list that the texts use. */
export function fillIn(texts: string[], known: Record<string, string[]>): string[][] {
  const EXPRESSION = /\$\{\{\s*([\w.-]+)\s*\}\}/g;
  const varying = [...texts.join().matchAll(EXPRESSION)].map(([, name = '']) => name).find((name) => known[name]?.[1]);
  return (known[varying ?? ''] ?? ['']).map((value) =>
    texts.map((each) =>
      each.replace(EXPRESSION, (whole, name: string) => (name === varying ? value : (known[name]?.[0] ?? whole))),
    ),
  );
}
