// The many places where a Python project says what its tests need.
import type { SourceTree } from './source-tree.ts';

const TEST_GROUPS = ['test', 'tests', 'testing', 'dev'];

/** What stands under `[name]` in a TOML or INI file. */
function section(file: string, name: string): string {
  return file.split(`[${name}]`)[1]?.split(/^\[/m)[0] ?? '';
}

/** The groups of test dependencies that one section declares. */
export function testGroups(file: string, name: string): string[] {
  return TEST_GROUPS.filter((group) => new RegExp(`^"?${group}"?\\s*=`, 'm').test(section(file, name)));
}

export function testExtras(tree: SourceTree): string[] {
  const pyproject = tree.read('pyproject.toml');
  const inScript = tree
    .read('setup.py')
    .split(/extras_require/i)
    .slice(1)
    .join();
  const declared = [
    ...testGroups(pyproject, 'project.optional-dependencies'),
    ...testGroups(pyproject, 'tool.poetry.extras'),
    ...testGroups(tree.read('setup.cfg'), 'options.extras_require'),
    ...TEST_GROUPS.filter((group) => new RegExp(`["']${group}["']\\s*:`).test(inScript)),
  ];
  return [...new Set(declared)];
}

export function optionalPoetryGroups(pyproject: string): string[] {
  return TEST_GROUPS.filter((group) => /^optional\s*=\s*true/m.test(section(pyproject, `tool.poetry.group.${group}`)));
}

export function requirementFiles(tree: SourceTree): string[] {
  const variants = TEST_GROUPS.flatMap((name) => [
    ...['-', '_'].flatMap((mark) => [`requirements${mark}${name}.txt`, `${name}${mark}requirements.txt`]),
    `requirements/${name}.txt`,
    `requirements/requirements-${name}.txt`,
    `${name}/requirements.txt`,
  ]);
  return ['requirements.txt', ...variants].filter((path) => tree.has(path));
}

/** The packages that tox installs for every test run. One with a condition, a URL or a marker is left out. */
export function toxPackages(tree: SourceTree): string[] {
  const deps = /^deps *=(.*(?:\r?\n[ \t].*)*)/m.exec(section(tree.read('tox.ini'), 'testenv'))?.[1] ?? '';
  return deps.split('\n').flatMap((line) => {
    const requirement = line.replace(/#.*|\s/g, '');
    if (/^\w[\w.-]*$/.test(requirement)) return requirement;
    return /^\w[\w.-]*[[<>=!~][\w.,*[\]<>=!~-]+$/.test(requirement) ? `"${requirement}"` : [];
  });
}
