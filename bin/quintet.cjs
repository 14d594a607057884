#!/usr/bin/env node
const { existsSync } = require('node:fs');
const { dirname, join } = require('node:path');

const cli = join(dirname(__dirname), 'dist', 'cli.cjs');

if (existsSync(cli)) require(cli);
else require('../scripts/build/first-use.cjs')(cli);
