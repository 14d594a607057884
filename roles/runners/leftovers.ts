// An agent may run each shell command in a process group of its own, and end none of them when it is killed.
// So everything that a launch starts carries a mark in its environment, and is found by that.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { killOnWindows } from '../../workspace/process-tree.ts';
import type { Project } from '../../workspace/project.ts';

export const MARK_VARIABLE = 'QUINTET_LAUNCH';

/** With no `launch`, the start of every mark of this project. */
export function launchMark(project: Project, launch = ''): string {
  return `${createHash('sha256').update(project.root).digest('hex').slice(0, 12)}-${launch}`;
}

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    // It has gone, or is another user's.
    return '';
  }
}

async function ps(...args: string[]): Promise<string[]> {
  return (await (await import('execa')).execa('ps', args, { reject: false, timeout: 30_000 })).stdout.split('\n');
}

async function marked(entry: string): Promise<number[]> {
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
    return pids.filter((pid) => `\0${procFile(pid, 'environ')}`.includes(`\0${entry}`));
  }
  const rows = await ps('-xwwE', '-o', 'pid=,command=');
  return rows.flatMap((row) => (row.includes(` ${entry}`) ? [Number.parseInt(row, 10)] : []));
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has gone already.
  }
}

/** Tells a process to end what it started, and exit. On Windows any signal kills it at once, so that is done for it. */
export function stopProcess(pid: number, signal: NodeJS.Signals): void {
  if (process.platform !== 'win32' || !killOnWindows(pid)) signalProcess(pid, signal);
}

/** Returns the function that gives a process's parent, and 0 where there is none. */
export async function ancestry(): Promise<(pid: number) => number> {
  if (process.platform === 'linux') return (pid) => Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, 'status'))?.[1] ?? 0);
  const rows = (await ps('-ax', '-o', 'pid=,ppid=')).map((row) => row.trim().split(/\s+/).map(Number));
  return (pid) => rows.find(([each]) => each === pid)?.[1] ?? 0;
}

/** Kills what a running agent's shell has left behind: the marked processes that no longer descend from it. */
export async function endStrays(mark: string): Promise<void> {
  const pids = await marked(`${MARK_VARIABLE}=${mark}`);
  const parentOf = await ancestry();
  const isOurs = (pid: number): boolean => pid === process.pid || (pid > 1 && isOurs(parentOf(pid)));
  for (const pid of pids) if (!isOurs(pid)) signalProcess(pid, 'SIGKILL');
}

/** Kills every other process whose mark starts with this one. It looks again, for what they started meanwhile. */
export async function endLeftovers(mark: string): Promise<void> {
  const killed = new Set([process.pid]);
  for (let known = 0; known < killed.size; ) {
    known = killed.size;
    for (const pid of await marked(`${MARK_VARIABLE}=${mark}`)) {
      if (!killed.has(pid)) signalProcess(pid, 'SIGKILL');
      killed.add(pid);
    }
  }
}
