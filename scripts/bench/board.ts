import { execa } from 'execa';
import { linkIn } from '../support/browser.ts';
import { type Bench, quintetBin } from './harness.ts';
import type { Project } from './project.ts';

/** Runs a project's board until the area ends, and returns its link. */
export async function startBoard(bench: Bench, { root: cwd, env }: Project): Promise<string> {
  const board = execa(process.execPath, [quintetBin, 'board'], { cwd, env, extendEnv: false, reject: false });
  bench.defer(() => board.kill() && board);
  return new Promise((resolve, reject) => {
    board.stdout.once('data', (text) => resolve(linkIn(String(text)) ?? ''));
    void board.then(({ stderr }) => reject(new Error(`The board did not start: ${stderr}`)));
  });
}
