#!/usr/bin/env node
const { existsSync } = require('node:fs');
const { dirname, join } = require('node:path');

const root = dirname(__dirname);
const cli = join(root, 'dist', 'cli.cjs');

// A plugin installed from a git marketplace has its dependencies, but nothing has built it.
function buildOnFirstUse() {
  if (existsSync(join(root, 'node_modules', 'esbuild'))) {
    // Standard input and output may be a hook's or the MCP server's, so the build gets neither.
    const stdio = ['ignore', 2, 2];
    require('node:child_process').spawnSync(process.execPath, [join(root, 'scripts', 'build.mjs')], { stdio });
  }
  if (existsSync(cli)) return;
  console.error(`Quintet has not been built. Run \`npm install\` in ${root}, then try again.`);
  process.exit(1);
}

if (!existsSync(cli)) buildOnFirstUse();
require(cli);
