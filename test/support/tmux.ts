import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** Whether tests that need tmux should run. In CI they always do. */
export const hasTmux = Boolean(process.env.CI) || spawnSync('tmux', ['-V']).status === 0;

/** Resolves with the first truthy value of `look`. On a timeout, the error holds what `explain` says. */
export async function until(look, explain = () => '', timeout = 60_000) {
  const end = Date.now() + timeout;
  while (Date.now() < end) {
    const found = await look();
    if (found) return found;
    await sleep(50);
  }
  throw new Error(`Timed out waiting for ${look}\n${await explain()}`);
}

/** A tmux server of the test's own: its socket is under `env.TMUX_TMPDIR`, so `quintet up` finds the same one. */
export function tmuxServer(env) {
  if (!env.TMUX_TMPDIR) throw new Error('Give the environment a scratch TMUX_TMPDIR.');
  const run = (...args) => spawnSync('tmux', args, { env, encoding: 'utf8' }).stdout;
  const panes = () => run('list-panes', '-a', '-F', '#{pane_id}').split('\n').filter(Boolean);
  const screens = () =>
    panes()
      .map((id) => `--- ${id}\n${terminal(id).screen().trimEnd()}`)
      .join('\n');

  function terminal(id) {
    const screen = () => run('capture-pane', '-p', '-J', '-t', id);
    const shows = (pattern) => until(() => screen().match(pattern), screens);
    const press = (key) => run('send-keys', '-t', id, key);
    return {
      id,
      screen,
      shows,
      press,
      /** Types a prompt, and sends it once Claude Code has drawn it. */
      async type(text) {
        await shows('❯');
        run('send-keys', '-t', id, '-l', text);
        await until(() => screen().split('❯').slice(-2).join('').includes(text.slice(0, 20)), screens);
        press('Enter');
      },
    };
  }

  return {
    run,
    terminal,
    screens,
    open: (command, cwd) =>
      terminal(
        run('new-session', '-d', '-x', '160', '-y', '50', '-P', '-F', '#{pane_id}', '-c', cwd, ...command).trim(),
      ),
    close: () => run('kill-server'),
  };
}
