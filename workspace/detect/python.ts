import { type Detector, onWindows, type SourceTree } from './source-tree.ts';

const PROJECT_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt', 'Pipfile'];
const TEST_GROUPS = ['test', 'tests', 'testing', 'dev'];

/** The groups of test dependencies that one table of pyproject.toml declares. */
function testGroups(pyproject: string, table: string): string[] {
  const body = pyproject.split(`[${table}]`)[1]?.split(/^\[/m)[0] ?? '';
  return TEST_GROUPS.filter((name) => new RegExp(`^"?${name}"?\\s*=`, 'm').test(body));
}

function requirementFiles(tree: SourceTree): string[] {
  const variants = TEST_GROUPS.flatMap((name) => [
    `requirements-${name}.txt`,
    `requirements_${name}.txt`,
    `${name}-requirements.txt`,
    `requirements/${name}.txt`,
  ]);
  return ['requirements.txt', ...variants].filter((path) => tree.has(path));
}

/** Every tool installs into the worktree's own `.venv`, never into an environment that the person uses. */
export const python: Detector = (tree) => {
  if (!tree.has(...PROJECT_FILES)) return undefined;
  const pyproject = tree.read('pyproject.toml');
  const extras = testGroups(pyproject, 'project.optional-dependencies');
  const groups = testGroups(pyproject, 'dependency-groups');
  const requirements = requirementFiles(tree);
  const declared = [...PROJECT_FILES, ...requirements].map(tree.read).join('\n');
  const venvPython = onWindows() ? '.venv\\Scripts\\python' : '.venv/bin/python';
  const createVenv = `${onWindows() ? 'python' : 'python3'} -m venv .venv`;
  const pipInstall = (what: string): string => `${venvPython} -m pip install ${what}`;
  const django = tree.has('manage.py') && !declared.includes('pytest');
  const hasTests = tree.find(':(glob)**/test*.py', '*_test.py').length > 0;
  const checks = hasTests ? [`${venvPython} ${django ? 'manage.py test' : '-m pytest'}`] : [];
  const undeclaredRunner = hasTests && !django && !declared.includes('pytest');
  const addRunner = (install: (what: string) => string): string[] => (undeclaredRunner ? [install('pytest')] : []);

  if (tree.has('uv.lock') || /^\[tool\.uv[\].]/m.test(pyproject)) {
    const flags = [
      ...(tree.tracks('uv.lock') ? ['--frozen'] : []),
      ...(pyproject.includes('[tool.uv.workspace]') ? ['--all-packages'] : []),
      ...extras.map((name) => `--extra ${name}`),
      ...groups.map((name) => `--group ${name}`),
    ];
    const sync = ['uv sync', ...flags].join(' ');
    return { checks, setup: [sync, ...addRunner((what) => `uv pip install --python .venv ${what}`)] };
  }
  // Poetry and Pipenv install into whichever environment is activated, and that may be the person's.
  const inVenv = onWindows() ? '.venv\\Scripts\\activate &&' : '. .venv/bin/activate &&';
  if (tree.has('poetry.lock') || pyproject.includes('[tool.poetry')) {
    const install = ['poetry install --no-interaction', ...extras.map((name) => `--extras ${name}`)].join(' ');
    return { checks, setup: [createVenv, `${inVenv} ${install}`, ...addRunner(pipInstall)] };
  }
  if (tree.has('Pipfile')) {
    const install = tree.tracks('Pipfile.lock') ? 'pipenv sync --dev' : 'pipenv install --dev --skip-lock';
    return { checks, setup: [createVenv, `${inVenv} ${install}`, ...addRunner(pipInstall)] };
  }
  const isPackage = tree.has('setup.py') || /^\[(project|build-system)\]/m.test(pyproject);
  const wanted = [
    ...requirements.map((path) => `-r ${path}`),
    ...(isPackage ? [extras.length > 0 ? `-e ".[${extras.join(',')}]"` : '-e .'] : []),
    ...groups.map((name) => `--group ${name}`),
    ...(hasTests && !django ? ['pytest'] : []),
  ];
  if (wanted.length === 0) return undefined;
  const pipWithGroups = groups.length > 0 ? [pipInstall('--upgrade pip')] : [];
  return { checks, setup: [createVenv, ...pipWithGroups, pipInstall(wanted.join(' '))] };
};
