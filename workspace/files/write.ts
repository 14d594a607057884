import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { sync as writeAtomic } from 'write-file-atomic';
import { readIfPresent } from './present.ts';

export function writeIfChanged(path: string, text: string): void {
  if (readIfPresent(path) === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeAtomic(path, text, { fsync: false });
}
