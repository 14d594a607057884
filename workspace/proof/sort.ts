// Sorts files by their paths into code, tests, harness and prose.
import picomatch from 'picomatch';
import type { Config } from '../config/config.ts';
import { LOCKFILES } from '../detect/lockfiles.ts';
import { rooted } from '../files/globs.ts';

export type FileKind = 'code' | 'tests' | 'harness' | 'prose';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const CI = anyOf(
  /^\.(github\/(workflows|actions)|circleci|buildkite|woodpecker|husky)\//,
  /^(\.(gitlab-ci|travis|drone|cirrus|pre-commit-config)|\.?(appveyor|codecov)|(azure|bitbucket)-pipelines)\.ya?ml$/,
  /^Jenkinsfile$/,
);
const DEPENDENCIES = anyOf(
  /^(package\.json|pyproject\.toml|setup\.(cfg|py)|Pipfile|Cargo\.toml|go\.(mod|sum|work)|Gemfile|composer\.json)$/,
  /^(pom\.xml|(build|settings)\.gradle(\.kts)?|mix\.exs|deno\.jsonc?|.*\.(gemspec|csproj)|.*(requirements|constraints).*\.(txt|in))$/,
);
const HARNESS_NAME = anyOf(
  /^((GNU)?[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|CMakeLists\.txt|.*\.mk|quintet\.json)$/,
  /^(conftest\.py|noxfile\.py|\.?(pytest|tox|mypy|ruff|clippy|rustfmt|nextest)\.(ini|toml)|pyrightconfig\.json|phpunit\.xml.*)$/,
  /^\.(mocharc|nycrc|c8rc|taprc|proverc|eslint|prettier|stylelint|oxlint|jshint|babelrc|flake8|coveragerc|pylintrc|golangci|rubocop|rspec|shellcheckrc|npmrc)/,
  /^(jest|vitest|vite|playwright|cypress|karma|ava|eslint|prettier|babel|stryker|xo)\.([\w-]+\.)?(conf|config|setup|workspace)\./,
  /^([tj]sconfig.*\.json|biome\.jsonc?|mocha\.opts|pylintrc|sitecustomize\.py)$/,
  /^((run[-_]?)(all[-_]?)?(tests?|checks?)(\.\w+)?|(check|lint|ci|verify)\.(sh|bash|ps1|bat|cmd))$/,
);
const HARNESS_PATH =
  /^\.(ci|cargo)\/|^(scripts?|tools|ci)\/(.*[-_])?(tests?|checks?|lint|ci|coverage|verify)([-_.][^/]*)?$/;
const TEST_FOLDER =
  /(^|\/)(_?tests?|specs?|e2e|cypress|test[-_]?(data|cases)|test[-_](utils|helpers|d)|fixtures?|goldens?|__(tests|mocks|snapshots|fixtures)__|[\w.]+\.Tests?)\/|^t\//;
const TEST_NAME = anyOf(
  /^tests?([-_].*)?\.\w+$/,
  /[._-](tests?|spec|test-d|cy)\.\w+$/,
  /[a-z\d](Tests?|Spec|IT)\.(java|kt|scala|cs|php|swift|groovy)$/,
  /\.(snap|golden|bats|feature|ambr|snapshot)$/,
);
const PROSE_NAME = anyOf(
  /\.(md|mdx|markdown|rst|adoc|org|png|jpe?g|gif|svg|webp|ico|pdf|cff)$/,
  /^(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT(ORS|ING)|CHANGE(S|LOG)|HISTORY|NEWS|CODEOWNERS|TODO)([-_][A-Z\d]+)*(\.(txt|in))?$/,
  /^(MANIFEST\.in|mkdocs\.ya?ml|renovate\.json5?|sonar-project\.properties)$/,
  /\.bench\.\w+$/,
);
const PROSE_PATH = /^(docs?|examples?|benchmarks?|bench(es)?|implementations)\/|(^|\/)\.[^/]+$|^\.[^/]+\//;

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Harness that only a CI service or a git hook reads. */
export const isCiFile = (path: string): boolean => CI.test(path);
/** A manifest or a lockfile. */
export const holdsDependencies = (path: string): boolean =>
  DEPENDENCIES.test(nameOf(path)) ||
  /(^|\/)requirements\/[^/]+\.(txt|in)$/.test(path) ||
  LOCKFILES.includes(nameOf(path));
/** Named as a file of tests is, unlike a helper or a fixture. */
export const isNamedAsTest = (path: string): boolean => TEST_NAME.test(nameOf(path));
export const isInTestFolder = (path: string): boolean => TEST_FOLDER.test(path);

function guess(path: string): FileKind {
  const name = nameOf(path);
  if (/(^|\/)(fixtures?|testdata|__fixtures__)\//.test(path)) return 'tests';
  if (CI.test(path) || HARNESS_NAME.test(name) || HARNESS_PATH.test(path) || holdsDependencies(path)) return 'harness';
  if (/^README/i.test(name)) return 'prose';
  if (isInTestFolder(path) && !/^docs?\//.test(path)) return 'tests';
  if (PROSE_NAME.test(name)) return 'prose';
  if (TEST_NAME.test(name)) return 'tests';
  return PROSE_PATH.test(path) ? 'prose' : 'code';
}

function matcher(globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  return picomatch(
    globs.map(rooted).flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
}

/** Returns what tells the kind of a path from the repository's root. The config's globs come before any guess. */
export function fileSorter(corrections: Omit<Config['proof'], 'time'>): (path: string) => FileKind {
  const rules = (['harness', 'tests', 'prose'] as const).map((kind) => ({
    kind,
    is: matcher(corrections[kind].filter((glob) => !glob.startsWith('!'))),
    isNot: matcher(corrections[kind].filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1))),
  }));
  return (path) => {
    const kind = rules.find(({ is, isNot }) => is(path) && !isNot(path))?.kind ?? guess(path);
    return rules.some((rule) => rule.kind === kind && rule.isNot(path)) ? 'code' : kind;
  };
}
