import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import picomatch from 'picomatch';
import { paragraphs } from '../bus/views/text.ts';
import { splitPage } from '../workspace/files/frontmatter.ts';
import { namesIn } from '../workspace/files/present.ts';
import { naming, readText } from '../workspace/files/read.ts';
import { readGlobs } from '../workspace/files/story-properties.ts';
import type { Project } from '../workspace/project.ts';
import { MAX_OWN_BYTES } from './prompts.ts';

/** As in .gitignore, a glob with no slash matches at any depth, and a folder means all that is in it. */
function matchesAny(globs: string[], files: readonly string[]): boolean {
  const whole = globs.flatMap((written) => {
    const glob = written.replace(/\/$/, '');
    const path = glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
    return [path, `${path}/**`];
  });
  const matches = picomatch(whole, { dot: true, nocase: true });
  return files.some((file) => matches(file));
}

/** The review checklists whose `files` match a changed file. A project's own replaces Quintet's of the same name. */
export function checklistsFor(project: Project, changed: readonly string[]): string {
  const folders = [fileURLToPath(new URL('../roles/checklists', import.meta.url)), project.path('checklists')];
  const paths = new Map(
    folders.flatMap((folder) =>
      namesIn(folder)
        .filter((file) => /^[^.].*\.md$/.test(file))
        .map((file) => [file.replace(/\.md$/, ''), join(folder, file)] as const),
    ),
  );
  const chosen = [...paths].map(([name, path]) =>
    naming(path, () => {
      const { properties, markdown } = splitPage(readText(path, MAX_OWN_BYTES));
      const [key = 'files', value = '**'] = Object.entries(properties).find(([each]) => /^files$/i.test(each)) ?? [];
      const applies = markdown.trim() !== '' && matchesAny(readGlobs(value, key), changed);
      return applies && `## Checklist: ${name}\n\n${markdown.trim()}`;
    }),
  );
  return paragraphs(...chosen);
}
