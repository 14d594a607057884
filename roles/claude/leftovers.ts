// Claude Code runs each shell command in a process group of its own, and ends none of them when it is killed.
// So everything that a launch starts carries a mark in its environment, and is found by that.
import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import type { Project } from '../../workspace/project.ts';

export const MARK_VARIABLE = 'QUINTET_LAUNCH';

/** With no `launch`, the start of every mark of this project. */
export function launchMark(project: Project, launch = ''): string {
  return `${createHash('sha256').update(project.root).digest('hex').slice(0, 12)}-${launch}`;
}

async function marked(entry: string): Promise<number[]> {
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') {
    const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
    const environments = await Promise.all(
      pids.map((pid) => readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '')),
    );
    return pids.filter((_, at) => `\0${environments[at]}`.includes(`\0${entry}`));
  }
  const { stdout } = await (await import('execa')).execa('ps', ['-xwwE', '-o', 'pid=,command='], { reject: false });
  return stdout.split('\n').flatMap((row) => (row.includes(` ${entry}`) ? [Number.parseInt(row, 10)] : []));
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has gone already.
  }
}

/** Kills every other process whose mark starts with this one. */
export async function endLeftovers(mark: string): Promise<void> {
  for (const pid of await marked(`${MARK_VARIABLE}=${mark}`)) if (pid !== process.pid) signalProcess(pid, 'SIGKILL');
}
