// Installing a plugin builds nothing, and one that is used straight from a clone has no dependencies either.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const root = dirname(dirname(__dirname));
// The build leaves *.tmp alone.
const lock = join(root, 'dist', 'builder.tmp');
const log = join(root, 'dist', 'build-log.tmp');

function isBuilding() {
  try {
    return process.kill(Number(fs.readFileSync(lock, 'utf8')) || process.pid, 0);
  } catch {
    return false;
  }
}

/**
 * Claude Code runs a local marketplace's plugin in place, but installs its dependencies beside a cached copy.
 * Borrowing those spares a second install. Returns the function that gives them back.
 */
function borrowDependencies() {
  const { version } = require('../../package.json');
  const own = join(root, 'node_modules');
  const cached = join(process.env.CLAUDE_PLUGIN_DATA ?? root, '../../cache/quintet/quintet', version, 'node_modules');
  if (fs.existsSync(own) || !fs.existsSync(cached)) return () => {};
  fs.symlinkSync(cached, own, 'junction');
  return () => fs.rmSync(own, { force: true });
}

/** The build is detached, because Claude Code ends a server that is slow to start, and the install should still finish. */
function startBuild() {
  fs.mkdirSync(dirname(lock), { recursive: true });
  if (isBuilding()) return;
  if (fs.existsSync(lock)) fs.rmSync(lock, { force: true });
  try {
    fs.writeFileSync(lock, String(process.pid), { flag: 'wx' });
  } catch {
    return;
  }
  const giveBack = borrowDependencies();
  const output = fs.openSync(log, 'w');
  const options = { detached: true, windowsHide: true, stdio: ['ignore', output, output] };
  const build = spawn(process.execPath, [join(root, 'scripts', 'build.mjs')], options);
  fs.writeFileSync(lock, String(build.pid));
  build.on('exit', () => {
    giveBack();
    fs.rmSync(lock, { force: true });
  });
}

module.exports = async function buildThenRun(cli) {
  // An ordinary conversation's hooks leave the build to the plugin's server, and stay silent if that fails.
  const bystander = process.argv[2] === 'hook' && !process.env.QUINTET_AGENT;
  const mayBuild = process.env.CLAUDE_PLUGIN_ROOT || fs.existsSync(join(root, 'node_modules', 'esbuild'));
  if (mayBuild && !bystander) startBuild();
  while (!fs.existsSync(cli) && isBuilding()) await sleep(100);
  if (fs.existsSync(cli)) return require(cli);
  if (bystander) return;
  const why = mayBuild ? `could not build itself; see ${log}` : 'has not been built';
  console.error(`Quintet ${why}. Run \`npm install\` in ${root}, then try again.`);
  // For a role's hook, 2 blocks the call that nothing has guarded.
  process.exitCode = process.argv[2] === 'hook' ? 2 : 1;
};
