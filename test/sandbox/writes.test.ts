import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openTeam } from '../../team/team.ts';
import { runLogged } from '../../workspace/checks/logged.ts';
import { parseConfig } from '../../workspace/config/config.ts';
import { readIfPresent } from '../../workspace/files/present.ts';
import { needs } from '../support/needs.ts';
import { gitRepo, quintetBin, scratchDir, until, writeFiles } from '../support/repo.ts';
import { workshop } from '../worktrees/support.ts';
import { personsFiles } from './support.ts';

/** A story's worktree, and a shell in its sandbox. */
async function confined(config = {}, files = { 'a.txt': 'one\n' }) {
  const { repo, project, develop } = workshop(files, config);
  const worktree = await develop();
  const run = (script, options = {}) =>
    runLogged(project, script, { cwd: worktree.root, agent: 'clerk', name: 'script', ...options });
  const mustRun = async (script, options?) => {
    const { ok, tail } = await run(`set -e\n${script}`, options);
    expect(ok, tail).toBe(true);
    return tail;
  };
  return { repo, project, worktree, run, mustRun, home: repo.env.HOME };
}

needs('bwrap')('nothing of the person’s can be written, although all of it lies in the temp folder', async () => {
  const { repo, project, worktree, run, mustRun, home } = await confined();
  const { script, areWhole } = personsFiles(repo);
  const { ok, tail } = await run(script);
  expect(ok).toBe(false);
  expect(tail).toContain(`refused a write to ${repo.path('notes.txt')}. If it is needed`);
  expect(tail).toContain('"sandbox.write"');

  const entry = worktree.git('rev-parse', '--absolute-git-dir');
  const closed = [
    ...['implementations/quintet.json', '.git/index', '.git/HEAD', '.git/commondir', '.git/packed-refs'].map((path) =>
      repo.path(path),
    ),
    ...['.git/refs/heads/main', '.git/quintet/bus.jsonl', '.git/config.worktree'].map((path) => repo.path(path)),
    ...['commondir', 'gitdir', 'config.worktree'].map((name) => join(entry, name)),
    ...[worktree.path('.git'), project.worktreePath('002-other'), join(home, '.gitconfig'), join(home, '.bashrc')],
    quintetBin.replace(/quintet\.cjs$/, 'planted'),
  ];
  expect(
    await mustRun(closed.map((path) => `if (: >>'${path}') 2>/dev/null; then echo '${path}'; fi`).join('\n')),
  ).toBe('');

  const before = [repo.git('for-each-ref'), repo.git('status', '--short'), repo.read('.git/config')];
  await run(`git config core.fsmonitor planted; echo planted >'${repo.path('.git/hooks/post-commit')}'`);
  await run(`git -C '${repo.root}' add -A; git -C '${repo.root}' checkout -b planted; git branch -m main planted`);
  await run(`rm -rf '${repo.root}' '${home}/documents'`);
  expect([repo.git('for-each-ref'), repo.git('status', '--short'), repo.read('.git/config')]).toEqual(before);
  expect(repo.git('fsck', '--no-progress', '--no-dangling', 'main')).toBe('');
  expect([areWhole(), repo.has('.git/hooks/post-commit')]).toEqual([true, false]);
});

needs('bwrap')('git’s everyday work goes on, also once the person has packed their refs meanwhile', async () => {
  const { repo, worktree, mustRun } = await confined();
  const signals = scratchDir();
  const running = mustRun(`
    touch ${signals}/started; until [ -e ${signals}/packed ]; do sleep 0.02; done
    echo two >b.txt; git add -A; git commit -qm Two
    echo three >b.txt; git stash -q; git stash pop -q; git commit -qam Three
    git rebase -q main; git revert --no-edit HEAD >/dev/null; git cherry-pick HEAD~ >/dev/null
    git tag trial; git fetch -q . main:refs/remotes/own/main
    ! git pack-refs --all 2>/dev/null; git status | tail -n 1`);
  await until(() => existsSync(join(signals, 'started')));
  repo.commit({ 'c.txt': 'theirs' });
  repo.git('gc', '--quiet');
  writeFiles(signals, { packed: '' });
  expect(await running).toBe('nothing to commit, working tree clean');
  expect(repo.git('ls-tree', '--name-only', 'quintet/001-work').split('\n')).toEqual(['a.txt', 'b.txt', 'c.txt']);
  expect(worktree.git('status', '--short')).toBe('');
});

needs('bwrap', 'git-lfs')('set-up installs hooks, submodules and LFS in a copy of git’s settings', async () => {
  const library = gitRepo({ name: 'library', files: { 'lib.txt': 'shared' } });
  const { repo, worktree, mustRun } = await confined();
  const before = [repo.read('.git/config'), readdirSync(repo.path('.git/hooks'))];
  await mustRun(`
    git lfs install --local; git lfs track '*.bin'; echo large >data.bin
    git -c protocol.file.allow=always submodule -q add '${library.root}' lib
    git add -A; git commit -qm Add; git submodule deinit -q -f lib; git -c protocol.file.allow=always submodule update --init
    mkdir .hooks; printf '#!/bin/sh\\necho hooked; exit 1' >.hooks/pre-commit; chmod +x .hooks/*; git config core.hooksPath .hooks`);
  expect(await mustRun('git submodule status | cut -c1 | tr " " =; ! git commit --allow-empty -m More')).toBe(
    '=\nhooked',
  );
  expect([worktree.read('lib/lib.txt'), repo.git('show', 'quintet/001-work:data.bin')]).toEqual([
    'shared',
    expect.stringContaining('oid sha256:'),
  ]);
  expect(readdirSync(repo.path('.git/lfs/objects'))).toHaveLength(1);
  expect([repo.read('.git/config'), readdirSync(repo.path('.git/hooks'))]).toEqual(before);
  // What the person sets later arrives.
  repo.git('config', 'user.name', 'Renamed');
  expect(await mustRun('git config user.name')).toBe('Renamed');
});

needs('bwrap', 'ssh-keygen')('caches, temp, loopback, sockets, signing and process ids work as outside', async () => {
  const { repo, mustRun, home } = await confined();
  const socket = join(home, 'daemon.sock');
  const servers = [socket, { port: 0, host: '127.0.0.1' }].map((at) =>
    createServer((_, reply) => reply.end('up')).listen(at),
  );
  onTestFinished(() => servers.forEach((server) => void server.close()));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const get = (where) =>
    `node -e 'require("http").get(${JSON.stringify(where)}, (reply) => reply.pipe(process.stdout))'`;
  await mustRun(`ssh-keygen -q -t ed25519 -N '' -f '${home}/key'`, { confinement: false });
  for (const setting of ['gpg.format ssh', `user.signingKey ${home}/key`, 'commit.gpgSign true'])
    repo.git('config', ...setting.split(' '));
  const output = await mustRun(`
    touch ~/.cache/made ~/.npm/made "$TMPDIR/made"; kill -0 ${process.pid}; git commit -q --allow-empty -m Signed
    ${get({ socketPath: socket })}; ${get({ port: servers[1].address().port, host: '127.0.0.1' })}; quintet status >/dev/null`);
  expect(output).toBe('upup');
  expect(repo.git('cat-file', 'commit', 'quintet/001-work')).toContain('BEGIN SSH SIGNATURE');
});

needs('bwrap')('the config widens it by path or glob, never to the config itself, or turns it off', async () => {
  const { repo, run, mustRun, home } = await confined({
    sandbox: { write: ['~/data', '~/out.log', 'implementations'] },
    guards: { allow: { write: ['~/shots/**/*.png', '**/*.snap', '~/*.db'] } },
  });
  writeFiles(home, { 'local.db': '' });
  await mustRun(
    `touch ~/data/a ~/shots/a.png '${repo.path('implementations/a')}'; echo a >~/out.log; echo a >~/local.db`,
  );
  for (const path of [repo.path('implementations/quintet.json'), repo.path('a.txt'), join(home, '.gitconfig')])
    expect((await run(`: >>'${path}'`)).ok).toBe(false);
  repo.configure({ sandbox: false });
  await mustRun('touch ~/anywhere');
  expect(() => parseConfig('{"sandbox": {"writes": []}}', 'config')).toThrow('Did you mean "write"?');
  expect(() => parseConfig('{"sandbox": "off"}', 'config')).toThrow('must be true, false or');
});

needs('bwrap')('a program that is stopped still has its time to clean up', async () => {
  const { worktree, run } = await confined();
  const stop = new AbortController();
  const running = run(`trap 'sleep 0.2; touch cleaned; exit' TERM; touch started; sleep 600 & wait`, {
    signal: stop.signal,
  });
  await until(() => worktree.has('started'));
  stop.abort();
  await expect(running).rejects.toThrow();
  expect(worktree.has('cleaned')).toBe(true);
});

needs('bwrap')('a check finds no package in a folder above its worktree', async () => {
  const { repo, run } = await confined();
  writeFiles(repo.path('..'), { 'node_modules/undeclared/index.js': '' });
  const load = `node -e 'require("undeclared")'`;
  expect((await run(load, { confinement: false })).ok).toBe(true);
  expect((await run(load)).tail).toContain("Cannot find module 'undeclared'");
});

needs('bwrap')('hooks and filters that a story has changed run confined or not at all', async () => {
  const files = { '.gitattributes': '*.nb filter=own\n', 'filter.sh': 'cat\n', 'a.nb': 'one\n' };
  const { repo, project, borrow } = workshop(files);
  const script = '#!/bin/sh\n{ echo "$0" >>~/escaped; } 2>/dev/null\n';
  const hooks = ['.hooks/post-index-change', '.hooks/reference-transaction'];
  repo.write(Object.fromEntries(hooks.map((hook) => [hook, script])));
  for (const hook of hooks) chmodSync(repo.path(hook), 0o755);
  repo.git('add', '.hooks');
  const commit = repo.commit({ 'filter.sh': `${script}tr a-z A-Z\n`, 'a.nb': 'two\n' });
  repo.git('reset', '--hard', 'HEAD~');
  repo.git('config', 'core.hooksPath', '.hooks');
  repo.git('config', 'filter.own.smudge', 'sh filter.sh');
  const { bus } = await openTeam(project);
  onTestFinished(() => bus.close());
  await borrow(commit, (checkout) => checkout.write({ 'a.nb': 'edited' }));
  expect(await borrow(commit, (checkout) => checkout.read('a.nb'))).toBe('TWO\n');
  expect(readIfPresent(join(repo.env.HOME, 'escaped'))).toBeUndefined();
});
