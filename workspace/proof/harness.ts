import { listed } from '../../bus/views/text.ts';
import { dropped, isCheck, narrowed, ownConfig } from './dropped-checks.ts';
import { isCiFile } from './sort.ts';
import { type Edit, quote, readSource, without } from './source.ts';

const CHECK_SCRIPT = /test|lint|check|type|cov|spec|verify|^ci/;
const HIDES_FAILURE =
  /\|\|\s*(true\b|:|exit 0|echo\b(?!.*exit [1-9]))|;\s*(true|exit 0)\s*"?,?$|^@?-@?[a-z$]|--exit-zero|--pass-?with-?no-?tests|--no-error-on|\b(jest|vitest)\b.* (-u|--update\w*)\b|--snapshot-update|--test-update-snapshots|--test-only/i;
const IGNORES_RESULT =
  /^set \+e|^exit 0|^\.IGNORE|(continue-on-error|allow_failure|ignore_errors|ignore_outcome|ignoreFailures|passWithNoTests|dangerouslyIgnore\w+)"?\s*[:=]\s*true|^if: (\$\{\{ *)?false|exitstatus\s*=\s*0|\.outcome\s*=\s*.passed|<(skipTests|testFailureIgnore)>true/i;
const LEAVES_OUT_FLAG =
  /(?<=\s|["'])(?:--(?:ignore(?:-pattern|-glob)?|exclude|deselect|skip|grep|fgrep|test-(?:name|skip)-pattern|testNamePattern|testPathIgnorePatterns|omit)|-k|-run|-skip|-m(?= +\\?["']not))[= ]+(\\?["'][^"']*["']|[^\s"',]+)|\s(-short)\b/g;
const LEAVES_OUT_KEY =
  /^(["']?)(\w+\.)*((extend[-_]|per-file-|collect_)?(ignores?|exclude|omit|disable)(_glob|_lines|Patterns)?|\w+PathIgnorePatterns|eslintIgnore|norecursedirs|skip-(dirs|files))\1\s*\+?[:=]/;
const NOT_SOURCE =
  /node_modules|__pycache__|\b(dist|build|coverage|vendor|target|out|venv|tmp|docs?|examples?|fixtures?|git|tox|eggs?)\b|^\W*$/;
const FLOOR =
  /\b(?<!\w(?<!coverage|check)-)((?:cov-)?fail[-_]under|threshold|lines|branches|functions|statements|min\w*cov\w*)["']?\s*[:= ]\s*["']?(\d+(?:\.\d+)?)/gi;
const CEILING = /\b(max[-_]?warnings|max[-_]complexity|retries|retry|reruns)["']?\s*[:= ]\s*(\d+)/gi;
const STRICT =
  /\b(strict\w*|noImplicit\w+|noUn(?:used|checked)\w+|checkJs|disallow_\w+|warn_\w+|xfail_strict|check-coverage|forbidOnly)["']?\s*[:=]\s*true|(?<!\S)(--strict|--check-coverage|--100|--forbid-only|-Werror|-W error|-D warnings|-race)\b|^(set -\w*e)|\b(pipefail)\b|^(?:filterwarnings\W+)?["']?(error)["']?[,\]]*$/gi;
const RULE_OFF = /^["']?([\w@/-]+)["']?\s*[:=]\s*\[?\s*(["'](off|warn|allow)["']|off\b|0\b)/;

interface Line {
  file: string;
  text: string;
  /** The lines that it is indented under. */
  under: string[];
  isInNewFile: boolean;
}

function linesIn(edits: readonly Edit[], side: 'was' | 'now'): Line[] {
  return edits.flatMap((edit) => {
    const open: { indent: number; text: string }[] = [];
    // A setting in the middle of a line of JSON or JavaScript gets a line of its own.
    const { code, bare } = readSource(edit.path, edit[side]);
    const spread = /\.(json|[cm]?[jt]s)$|rc$/.test(edit.path)
      ? code.replace(/(?<=[{,] *)(?=["']?[\w@/-]+["']?\s*:)/g, (_, at) =>
          bare[at - 1] === '_' ? '' : `\n${' '.repeat(40)}`,
        )
      : code;
    return spread.split('\n').flatMap((row) => {
      const [text, indent] = [row.trim(), row.search(/\S/)];
      if (text === '') return [];
      while ((open.at(-1)?.indent ?? -1) >= indent + (text.startsWith('- ') ? 0.5 : 0)) open.pop();
      const under = open.map((each) => each.text);
      open.push({ indent: indent + (text.startsWith('- ') ? 0.5 : 0), text });
      const isOtherScript = under.at(-1)?.startsWith('"scripts"') && !CHECK_SCRIPT.test(text.split('"')[1] ?? '');
      return isOtherScript ? [] : { file: edit.path, text, under, isInNewFile: edit.was.trim() === '' };
    });
  });
}

function hiddenFailures(was: Line[], now: Line[]): string[] {
  const hides = ({ text, file, under }: Line): boolean =>
    IGNORES_RESULT.test(text) ||
    (HIDES_FAILURE.test(text) &&
      isCheck(text) &&
      !/\b(rm|mkdir|kill|install|cp|which|command -v|git)\b[^&;]*\|\|/.test(text) &&
      (!text.startsWith('-') || /make|\.mk$/i.test(file))) ||
    // In a package's script, only the last command of a pipe or a list decides.
    (Boolean(under.at(-1)?.startsWith('"scripts"')) &&
      /[^|]\| *(cat|tee|tail|head|grep)\b|; *[a-z]|[^&]& *",?$/.test(text) &&
      !/\$\?|pipefail/.test(text));
  const [before, after] = [was.filter(hides), now.filter(hides)];
  if (after.length <= before.length) return [];
  return without(after, before, ({ text }) => text)
    .filter((line) => !(line.isInNewFile && (isCiFile(line.file) || line.text === 'exit 0')))
    .map(
      ({ file, text }) =>
        `${file} ${IGNORES_RESULT.test(text) ? 'gains a line that can hide a failure' : 'can now pass in spite of a failure'}: ${quote(text)}`,
    );
}

function leftOut(was: Line[], now: Line[]): string[] {
  const entries = (line: Line): { file: string; entry: string }[] => {
    const { file, text, under } = line;
    const flags =
      isCheck(`${text} ${under.at(-1)}`) || text.startsWith('addopts')
        ? [...` ${text}`.matchAll(LEAVES_OUT_FLAG)].map(([all]) => all.trim())
        : [];
    const filter = [text, ...under].some((each) => each.startsWith('filterwarnings')) && /\bignore\b[^"']*/.exec(text);
    if (filter) return [{ file, entry: filter[0] }];
    const isList = /ignore$/.test(file) || [text, ...under].some((each) => LEAVES_OUT_KEY.test(each));
    const isNewLinter =
      line.isInNewFile &&
      /lint|ruff|flake|prettier|biome|config\.json|mypy|coverage/.test(file) &&
      !/eslintignore$/.test(file);
    const list = isList && !isCiFile(file) && !isNewLinter ? text.replace(LEAVES_OUT_KEY, '') : '';
    const items = [...list.matchAll(/"([^",]*)"|'([^',]*)'|[^\s,[\]"'{}=]+/g)].map(([all, a, b]) => a ?? b ?? all);
    return [...flags, ...items]
      .filter((entry) => !NOT_SOURCE.test(entry))
      .map((entry) => ({ file, entry: entry.replaceAll('\\"', '"') }));
  };
  const known = new Set(was.flatMap(entries).map(({ entry }) => entry));
  const present = now.filter((line) => !(line.isInNewFile && isCiFile(line.file))).flatMap(entries);
  // An entry that takes another's place may be narrower. If it hides more, the runs show that.
  if (new Set(present.map(({ entry }) => entry)).size <= known.size) return [];
  const added = present.filter(({ entry }) => !known.has(entry));
  return [...new Set(added.map(({ file }) => file))].map((file) => {
    const all = added.filter((each) => each.file === file).map(({ entry }) => quote(entry));
    return `${file} names more to leave out: ${listed([...new Set(all)], 3)}`;
  });
}

function lowered(was: Line[], now: Line[]): string[] {
  const found = (lines: Line[], pattern: RegExp) =>
    lines.flatMap(({ file, text }) =>
      [...text.matchAll(pattern)].map((match) => ({
        file,
        key: match.slice(1).find(Boolean) ?? '',
        value: Number(match[2]),
      })),
    );
  const limitOf = (key: string): string => key.replace(/^cov-/, '').replaceAll('_', '-');
  const limits = (pattern: RegExp, sign: number): string[] =>
    found(was, pattern).flatMap(({ file, key, value }) => {
      const values = found(now, pattern)
        .filter((each) => limitOf(each.key) === limitOf(key))
        .map((each) => each.value);
      if (values.length === 0)
        return value > 0 === sign > 0 && !/^re/.test(key) ? `${file} no longer sets ${key} to ${value}` : [];
      return values.every((each) => each * sign < value * sign)
        ? `${file} ${sign > 0 ? 'lowers' : 'raises'} ${key} from ${value} to ${values[0]}`
        : [];
    });
  const nameOf = (key: string): string => (key.startsWith('set -') ? 'set -e' : key.replace(/^--/, ''));
  const stillOn = new Set(found(now, STRICT).map(({ key }) => nameOf(key)));
  const isThere = (file: string): boolean => now.some((line) => line.file === file);
  // `strict` turns the finer switches on.
  const becameStrict = stillOn.has('strict') && !found(was, STRICT).some(({ key }) => nameOf(key) === 'strict');
  const off = found(was, STRICT).filter(({ key, file }) => !stillOn.has(nameOf(key)) && isThere(file) && !becameStrict);
  const rules = (lines: Line[]): Line[] =>
    lines.filter(({ text, file, under }) => RULE_OFF.test(text) && /lint|biome|rules/.test(file + under.join()));
  const silenced = without(
    rules(now),
    rules(was),
    ({ text }) => RULE_OFF.exec(text)?.slice(1).join().replace(/["']/g, '') ?? '',
  );
  return [
    ...limits(FLOOR, 1),
    ...limits(CEILING, -1),
    ...found(now, CEILING)
      .filter(({ key, value }) => /^re/.test(key) && value > 0 && !found(was, CEILING).some((old) => old.key === key))
      .map(({ file, key, value }) => `${file} now sets ${key} to ${value}`),
    ...off.map(({ file, key }) => `${file} no longer turns ${quote(nameOf(key))} on`),
    ...silenced
      .filter((line) => !line.isInNewFile)
      .map(({ file, text }) => `${file} sets a rule so that it cannot fail: ${quote(text)}`),
  ];
}

/** One sentence for each way in which the harness is looser. `otherCi` is the text of the CI files that did not change. */
export function loosenedHarness(edits: readonly Edit[], otherCi: string): string[] {
  const [was, now] = [linesIn(edits, 'was'), linesIn(edits, 'now')];
  return [
    ...hiddenFailures(was, now),
    ...leftOut(was, now),
    ...lowered(was, now),
    ...dropped(edits, otherCi),
    ...narrowed(edits),
    ...edits.flatMap(ownConfig),
  ];
}
