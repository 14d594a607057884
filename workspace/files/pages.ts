import { join } from 'node:path';
import { namesIn } from './present.ts';

/** The paths of a folder's markdown files, by name without `.md`. A README or a hidden file is not one of them. */
export function pagesIn(folder: string): Map<string, string> {
  const files = namesIn(folder).filter((file) => /^(?!\.|readme\.md$).+\.md$/i.test(file));
  return new Map(files.map((file) => [file.slice(0, -'.md'.length), join(folder, file)]));
}
