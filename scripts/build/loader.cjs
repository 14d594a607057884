// Loads a build's chunks through V8's code cache, which spares every command after the first their compilation.
const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const modules = new Map();
let cacheDir;

function readCache(name) {
  try {
    return fs.readFileSync(`${cacheDir}/${name}.bin`);
  } catch {
    return undefined;
  }
}

/**
 * Runs at exit. A cache holds only the functions that have been called, so the first run of each command adds its own.
 */
function writeCaches() {
  const ranBefore = `${cacheDir}/${/^[a-z-]{1,20}$/.exec(process.argv[2]) ?? 'other'}.ran`;
  if (fs.existsSync(ranBefore) && [...modules.values()].every(({ cachedBytes }) => cachedBytes > 0)) return;
  try {
    fs.mkdirSync(cacheDir, { recursive: true });
    fs.writeFileSync(ranBefore, '');
    for (const [name, { script, cachedBytes }] of modules) {
      const cache = script.createCachedData();
      if (cache.length <= cachedBytes) continue;
      const draft = `${cacheDir}/${name}.${process.pid}.tmp`;
      fs.writeFileSync(draft, cache);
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
  const cachedData = readCache(name);
  const script = new Script(`(function (module, require, __filename, __dirname, __fileUrl) {${source}\n})`, {
    filename,
    cachedData,
  });
  const chunk = { exports: {}, script, cachedBytes: script.cachedDataRejected === false ? cachedData.length : 0 };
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
