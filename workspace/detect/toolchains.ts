import { type Detector, onWindows, type SourceTree } from './source-tree.ts';

/** A build tool's committed wrapper script, or else the tool itself. */
function wrapped(tree: SourceTree, wrapper: string, tool: string): string {
  if (!tree.has(wrapper)) return tool;
  return onWindows() ? `.\\${wrapper}` : `./${wrapper}`;
}

const when = (condition: boolean, command: string): string[] => (condition ? [command] : []);

const go: Detector = (tree) => {
  if (tree.has('go.work')) {
    const modules = tree.find('go.mod', '*/go.mod').map((path) => `./${path.replace(/go\.mod$/, '...')}`);
    const used = tree.read('go.work').split(/[\s()]+/);
    const inWorkspace = modules.filter((pattern) => used.includes(pattern.replace(/\/\.\.\.$/, '')));
    if (inWorkspace.length > 0) return { checks: [`go test ${inWorkspace.join(' ')}`], setup: [] };
  }
  return tree.has('go.mod') ? { checks: ['go test ./...'], setup: [] } : undefined;
};

const rust: Detector = (tree) => {
  if (!tree.has('Cargo.toml')) return undefined;
  const scope = /^\[workspace[\].]/m.test(tree.read('Cargo.toml')) ? ' --workspace' : '';
  return tree.tracks('Cargo.lock')
    ? { checks: [`cargo test --locked${scope}`], setup: [] }
    : { checks: [`cargo test${scope}`], setup: ['cargo generate-lockfile'] };
};

const jvm: Detector = (tree) => {
  if (tree.has('pom.xml')) return { checks: [`${wrapped(tree, 'mvnw', 'mvn')} --batch-mode test`], setup: [] };
  if (tree.names.some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name))) {
    return { checks: [`${wrapped(tree, 'gradlew', 'gradle')} test --no-daemon`], setup: [] };
  }
  return tree.has('build.sbt') ? { checks: ['sbt --batch test'], setup: [] } : undefined;
};

function rubyTests(tree: SourceTree): string[] {
  if (tree.has('.rspec') || tree.find('spec/*_spec.rb').length > 0) return ['bundle exec rspec'];
  if (tree.has('bin/rails')) return ['bundle exec rails test'];
  return when(tree.has('Rakefile') && tree.has('test'), 'bundle exec rake test');
}

const ruby: Detector = (tree) =>
  tree.has('Gemfile') ? { checks: rubyTests(tree), setup: ['bundle install'] } : undefined;

const dotnet: Detector = (tree) => {
  const target = [/\.slnx?$/, /\.(cs|fs|vb)proj$/].flatMap((kind) => tree.names.filter((name) => kind.test(name)))[0];
  if (!target) return undefined;
  // The name goes into a shell command, so an unusual one is left for dotnet to find.
  const argument = /^[\p{L}\p{N} ._-]+$/u.test(target) ? ` "${target}"` : '';
  return { checks: [`dotnet test${argument}`], setup: [`dotnet restore${argument}`] };
};

function phpTests(tree: SourceTree): string[] {
  const composer = tree.read('composer.json');
  if (/"scripts"\s*:[\s\S]*"test"\s*:/.test(composer)) return ['composer test'];
  if (composer.includes('pestphp/pest')) return ['composer exec pest'];
  return when(composer.includes('phpunit/phpunit'), 'composer exec phpunit');
}

const php: Detector = (tree) =>
  tree.has('composer.json') ? { checks: phpTests(tree), setup: ['composer install --no-interaction'] } : undefined;

const elixir: Detector = (tree) =>
  tree.has('mix.exs') ? { checks: ['mix test'], setup: ['mix deps.get'] } : undefined;

const swift: Detector = (tree) => (tree.has('Package.swift') ? { checks: ['swift test'], setup: [] } : undefined);

const zig: Detector = (tree) => (tree.has('build.zig') ? { checks: ['zig build test'], setup: [] } : undefined);

const dart: Detector = (tree) => {
  if (!tree.has('pubspec.yaml')) return undefined;
  const tool = /sdk:\s*flutter/.test(tree.read('pubspec.yaml')) ? 'flutter' : 'dart';
  return { checks: when(tree.has('test'), `${tool} test`), setup: [`${tool} pub get`] };
};

export const toolchains: Detector[] = [go, rust, jvm, ruby, dotnet, php, elixir, swift, zig, dart];

const make: Detector = (tree) => {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].map(tree.read).join('\n');
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(makefile));
  return target ? { checks: [`make ${target}`], setup: [] } : undefined;
};

const just: Detector = (tree) =>
  /^test\b.*:(?!=)/m.test(tree.read('justfile') || tree.read('Justfile'))
    ? { checks: ['just test'], setup: [] }
    : undefined;

const cmake: Detector = (tree) =>
  /enable_testing|include\(CTest\)/i.test(tree.read('CMakeLists.txt'))
    ? {
        checks: ['cmake --build build && ctest --test-dir build --output-on-failure'],
        setup: ['cmake -S . -B build'],
      }
    : undefined;

/** Tools that serve any language, in order of preference. */
export const taskRunners: Detector[] = [make, just, cmake];
