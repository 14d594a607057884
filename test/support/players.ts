import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { markOf, processPresence } from '../../bus/log/processes.ts';
import { jsonLines, packageRoot, scratchDir, teamRepo } from './repo.ts';

export const command = [process.execPath, join(packageRoot, 'test/support/player.mjs')];

/** A team whose four roles are played by player.mjs. `turns()` lists what they were woken with. */
export async function playedRepo({ config = {}, ...options } = {}) {
  const roles = Object.fromEntries(
    ['manager', 'senior-developer', 'pair-programmer', 'tester'].map((role) => [role, { command }]),
  );
  const log = join(scratchDir(), 'turns.jsonl');
  const made = await teamRepo({ config: { roles, ...config }, ...options });
  const turns = () => (existsSync(log) ? jsonLines(readFileSync(log, 'utf8')) : []);
  return { repo: made.at(made.root, { PLAYER_LOG: log }), turns };
}

export async function isRunning(pid) {
  return processPresence.isAlive(await markOf(pid));
}
