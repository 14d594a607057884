// Loads a build's chunks when they are first used, through V8's code cache, which spares them their compilation.
const fs = require('node:fs');
const { Script } = require('node:vm');

const LONG_LIVED_MS = 1000;
const REFRESH_EVERY = 50;

const loaded = new Map();
const deferred = new Map();
let cacheDir;

/** An installation that belongs to another user, as a global one may, keeps its cache in the home folder. */
function cacheRoot() {
  try {
    fs.accessSync(__dirname, fs.constants.W_OK);
    return `${__dirname}/cache`;
  } catch {
    return `${process.env.XDG_CACHE_HOME || `${require('node:os').homedir()}/.cache`}/quintet`;
  }
}

function readCache(name) {
  try {
    return fs.readFileSync(`${cacheDir}/${name}.bin`);
  } catch {
    return undefined;
  }
}

/** Tells apart the ways through a command, such as `send note` and `send story-done`, by a word and the chunks loaded. */
function routeTaken() {
  const route = `${/^[a-z-]+$/.exec(process.argv[3] ?? '')} ${[...loaded.keys()].sort()}`;
  let hash = 0;
  for (let at = 0; at < route.length; at++) hash = (hash * 31 + route.charCodeAt(at)) % 9973;
  return `${cacheDir}/${hash}.ran`;
}

/** A cache holds only the functions that have been called, so a run adds its own if its route is new, and now and then. */
function writeCaches() {
  const route = routeTaken();
  const isWhole = [...loaded.values()].every(({ cachedBytes }) => cachedBytes > 0);
  if (isWhole && fs.existsSync(route) && Math.random() * REFRESH_EVERY >= 1) return;
  try {
    fs.mkdirSync(cacheDir, { recursive: true });
    fs.writeFileSync(route, '');
    for (const [name, { script, cachedBytes }] of loaded) {
      const cache = script.createCachedData();
      if (cache.length <= cachedBytes) continue;
      const draft = `${cacheDir}/${name}.${process.pid}.tmp`;
      fs.writeFileSync(draft, cache);
      fs.renameSync(draft, `${cacheDir}/${name}.bin`);
    }
  } catch {
    // Without it the next start is slower, and nothing else changes.
  }
}

function load(name) {
  if (loaded.has(name)) return loaded.get(name).exports;
  const filename = `${__dirname}/${name}`;
  const source = fs.readFileSync(filename, 'utf8');
  const cachedData = readCache(name);
  const script = new Script(source, { filename, cachedData });
  const chunk = { exports: {}, script, cachedBytes: script.cachedDataRejected === false ? cachedData.length : 0 };
  loaded.set(name, chunk);
  script.runInThisContext()(chunk, requireFromChunk, filename, __dirname);
  return chunk.exports;
}

/** Stands for a chunk's exports. The first name that is read loads the chunk, and from then on nothing is in between. */
function defer(name) {
  const exports = {};
  const get = (_, key) => {
    Object.defineProperties(exports, Object.getOwnPropertyDescriptors(load(name)));
    return Object.setPrototypeOf(exports, Object.prototype)[key];
  };
  deferred.set(name, exports);
  return Object.setPrototypeOf(exports, new Proxy({}, { get }));
}

function requireFromChunk(specifier) {
  if (!specifier.startsWith('./')) return require(specifier);
  const name = specifier.slice(2);
  // Only an `import` statement names a shared chunk, and only to read its exports one by one.
  return /^chunk-\w+\.cjs$/.test(name) ? (deferred.get(name) ?? defer(name)) : load(name);
}

/** Only a process's start is worth caching. The rest is loaded now, so that an upgrade cannot take it away. */
function settleIn() {
  process.off('exit', writeCaches);
  writeCaches();
  for (const name of deferred.keys()) load(name);
}

module.exports = (buildId, entry, job) => {
  globalThis.BUILD_ID = buildId;
  // Reading a cache costs time for every function in it, so each command has its own.
  cacheDir = `${cacheRoot()}/${buildId}/${process.version}-${process.arch}/${job}`;
  process.on('exit', writeCaches);
  setTimeout(settleIn, LONG_LIVED_MS).unref();
  return load(entry);
};
