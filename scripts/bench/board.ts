import { execa } from 'execa';
import { linkIn } from '../support/browser.ts';
import { type Bench, quintetBin } from './harness.ts';
import type { Project } from './project.ts';

/** Runs a project's board until it is stopped or the area ends. */
export async function startBoard(
  bench: Bench,
  { root: cwd, env }: Project,
): Promise<{ link: string; stop(): unknown }> {
  const board = execa(process.execPath, [quintetBin, 'board'], { cwd, env, extendEnv: false, reject: false });
  const stop = (): unknown => board.kill() && board;
  bench.defer(stop);
  return new Promise((resolve, reject) => {
    board.stdout.once('data', (text) => resolve({ link: linkIn(String(text)) ?? '', stop }));
    void board.then(({ stderr }) => reject(new Error(`The board did not start: ${stderr}`)));
  });
}
