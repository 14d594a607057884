import { onTestFinished } from 'vitest';
import { Tmux } from '../../scripts/support/tmux.ts';
import { untilNoProcess } from './claude.ts';

/** A tmux of the test's own. What runs in it has ended, and so has stopped writing, before the repository is removed. */
export function tmuxFor(repo, env = {}) {
  const tmux = new Tmux({ ...repo.env, ...env, TMUX_TMPDIR: repo.env.HOME });
  onTestFinished(async () => {
    tmux.run('kill-server');
    await untilNoProcess(repo);
  });
  return tmux;
}
