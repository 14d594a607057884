// Loads a build's chunks through V8's code cache, which spares every command after the first their compilation.
const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const modules = new Map();
const uncached = new Map();
let cacheDir;

function readCache(name) {
  try {
    return fs.readFileSync(`${cacheDir}/${name}.bin`);
  } catch {
    return undefined;
  }
}

/** Runs at exit, when the functions that the command called have been compiled too. */
function writeCaches() {
  try {
    if (uncached.size > 0) fs.mkdirSync(cacheDir, { recursive: true });
    for (const [name, script] of uncached) {
      const draft = `${cacheDir}/${name}.${process.pid}.tmp`;
      fs.writeFileSync(draft, script.createCachedData());
      fs.renameSync(draft, `${cacheDir}/${name}.bin`);
    }
  } catch {
    // A read-only installation runs without a cache.
  }
}

function load(specifier) {
  if (!specifier.startsWith('./')) return require(specifier);
  const name = specifier.slice(2);
  if (modules.has(name)) return modules.get(name).exports;
  const filename = `${__dirname}/${name}`;
  const source = fs.readFileSync(filename, 'utf8');
  const script = new Script(`(function (module, require, __filename, __dirname, __fileUrl) {${source}\n})`, {
    filename,
    cachedData: readCache(name),
  });
  if (script.cachedDataRejected !== false) uncached.set(name, script);
  const chunk = { exports: {} };
  modules.set(name, chunk);
  const fileUrl = source.includes('__fileUrl') ? pathToFileURL(filename).href : undefined;
  script.runInThisContext()(chunk, load, filename, __dirname, fileUrl);
  return chunk.exports;
}

module.exports = (buildId, entry) => {
  globalThis.BUILD_ID = buildId;
  cacheDir = `${__dirname}/cache/${buildId}/${process.version}-${process.arch}`;
  process.on('exit', writeCaches);
  return load(`./${entry}`);
};
