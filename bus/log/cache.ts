// Files that only save time, such as the snapshot. Deleting or damaging one changes nothing.
import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';

declare const BUILD_ID: string;

function header(body: Buffer | string): string {
  return `${BUILD_ID} ${crc32(body)}`;
}

/** Undefined unless the file is whole and was written by this build. */
export function loadCache<Value>(path: string): Value | undefined {
  try {
    const bytes = readFileSync(path);
    const split = bytes.indexOf('\n');
    const body = bytes.subarray(split + 1);
    return bytes.toString('utf8', 0, split) === header(body) ? JSON.parse(body.toString()) : undefined;
  } catch {
    return undefined;
  }
}

/** `prepare` makes the file's folder. Never throws. */
export async function saveCache<Value>(path: string, value: Value, prepare?: () => void): Promise<void> {
  const body = JSON.stringify(value);
  try {
    prepare?.();
    const { sync } = await import('write-file-atomic');
    sync(path, `${header(body)}\n${body}`, { fsync: false, mode: 0o600 });
  } catch {
    // Without it the next start is slower, and nothing else changes.
  }
}
