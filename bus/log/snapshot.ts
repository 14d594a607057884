import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { State } from '../protocol/state.ts';

declare const BUILD_ID: string;

interface Snapshot {
  bookmark: string;
  state: State;
}

function header(body: Buffer | string): string {
  return `${BUILD_ID} ${crc32(body)}`;
}

/** Undefined unless the file is whole and was written by this build. It is only a cache. */
export function loadSnapshot(path: string): Snapshot | undefined {
  try {
    const bytes = readFileSync(path);
    const split = bytes.indexOf('\n');
    const body = bytes.subarray(split + 1);
    return bytes.toString('utf8', 0, split) === header(body) ? JSON.parse(body.toString()) : undefined;
  } catch {
    return undefined;
  }
}

export async function saveSnapshot(path: string, snapshot: Snapshot, prepare: () => void): Promise<void> {
  const body = JSON.stringify(snapshot);
  try {
    prepare();
    const { sync } = await import('write-file-atomic');
    sync(path, `${header(body)}\n${body}`, { fsync: false });
  } catch {
    // Without it the next start is slower, and nothing else changes.
  }
}
