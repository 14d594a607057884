import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { installClaude, subscription } from '../../scripts/support/claude.ts';
import { writeFiles } from '../../scripts/support/machine.ts';
import { Model } from '../../scripts/support/model.ts';
import { scriptedTeam } from '../../scripts/support/scripted-team.ts';
import { Tmux } from '../../scripts/support/tmux.ts';
import { packageRoot, quintetBin, scratchDir, teamRepo, until } from './repo.ts';

export { apiError, bash, call } from '../../scripts/support/model.ts';
export { OUTAGES, usageLimit, windowHeaders } from '../../scripts/support/outages.ts';
export { dutyOf, worktreeOf } from '../../scripts/support/scripted-team.ts';
export { Tmux };

/** The processes that run with this repository's scratch HOME: `{ pid, parent, command }`. Not on Windows. */
export function processesOf(repo) {
  const list = (...flags) =>
    execaSync('ps', ['axww', ...flags, '-o', 'pid=,ppid=,stat=,command='], { lines: true }).stdout;
  const ours = list(process.platform === 'darwin' ? '-E' : 'e')
    .filter((row) => `${row} `.includes(` HOME=${repo.env.HOME} `))
    .map((row) => Number.parseInt(row, 10));
  return list()
    .map((row) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)/.exec(row))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }))
    .filter(({ pid }) => ours.includes(pid));
}

/** Writes a shell script that stays as the parent of the command that it runs. Returns its path. */
export function wrapper(command, path = join(scratchDir(), 'wrapper')) {
  writeFileSync(path, `#!/bin/sh\n${command}\nexit $?\n`, { mode: 0o755 });
  return path;
}

export function untilNoProcess(repo, counts = (_process) => true) {
  const left = () => processesOf(repo).filter(counts);
  return until(
    () => left().length === 0,
    () => `these to end: ${left().map(({ command }) => `\n${command}`)}`,
  );
}

/**
 * A team whose `claude` is the real one, against a scripted model (scripts/support/scripted-team.ts).
 * `instead` replaces the script of some duties. `open(...args)` runs `quintet ...args` in a terminal.
 * `settings` are the person's own for Claude Code, and `subscribed` gives them a subscription in place of a key. `repo` is one to use.
 * Roles run in Claude Code's strictest mode, so whatever is not among their allowances raises a prompt.
 */
export async function claudeRepo({ instead, config, subscribed, settings, repo: given, ...options } = {}) {
  const model = new Model(scriptedTeam(instead));
  const bare = given ?? (await teamRepo({ config: { permissionMode: 'default', ...config }, ...options }));
  const url = await model.listen();
  const repo = bare.at(bare.root, {
    ...installClaude(packageRoot, bare.env.HOME, bare.root, url),
    ...(subscribed && subscription(url)),
    // Claude Code would try a failing request again for minutes.
    CLAUDE_CODE_MAX_RETRIES: '0',
  });
  if (settings) writeFiles(bare.env.HOME, { '.claude/settings.json': settings });
  const tmux = new Tmux(repo.env);
  onTestFinished(async ({ task }) => {
    const servers = Tmux.all(repo.env);
    if (task.result?.state === 'fail') {
      const screens = servers.flatMap((server) => server.terminals().map((terminal) => terminal.screen()));
      console.log(screens.join('\n=====\n').replace(/\s+$/gm, ''), `\n${await repo.quintet('log')}`, model.errors);
    }
    await repo.run(['down']);
    for (const server of servers) server.run('kill-server');
    model.close();
    if (process.platform !== 'win32') await untilNoProcess(repo);
    expect(model.errors).toEqual([]);
  });
  return { repo, model, tmux, open: (...args) => tmux.open([process.execPath, quintetBin, ...args], repo.root) };
}

/** A shell command that sends a prompt to the inbox of the Claude Code that runs it, as any script of a project could. */
export function toOwnInbox(content) {
  const line = JSON.stringify({ type: 'user', message: { role: 'user', content } });
  const program = 'require("net").connect(process.env.CLAUDE_CODE_MESSAGING_SOCKET).end(process.argv[1] + "\\n")';
  return `node -e '${program}' '${line}'`;
}
