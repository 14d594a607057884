import { existsSync, readFileSync } from 'node:fs';
import type { Role } from '../bus/protocol/address.ts';
import { paragraphs } from '../bus/views/text.ts';
import { naming, readText } from '../workspace/files/read.ts';
import type { Project } from '../workspace/project.ts';

/** The folders under `implementations/` that hold a project's own words. */
export type Kind = 'prompts' | 'templates';

/** Short enough for a brief, whatever else that holds. */
export const MAX_OWN_BYTES = 32_000;

function ownWords(project: Project, kind: Kind, file: string): string | undefined {
  const path = project.path(kind, file);
  if (!existsSync(path)) return undefined;
  const text = naming(path, () => readText(path, MAX_OWN_BYTES));
  // Obsidian's properties are not meant for a model.
  return `${text.replace(/\r\n?/g, '\n')}\n`.replace(/^---\n(\w[\w ]*:.*\n(.*\n)*?)?---\n/, '').trim();
}

/** A prompt or a template: `NAME.instead.md` replaces Quintet's own, and `NAME.md` is added. Throws a BadInput. */
export function wordsFor(project: Project, kind: Kind, name: string): string {
  const builtIn = new URL(`../roles/${kind === 'prompts' ? '' : 'templates/'}${name}.md`, import.meta.url);
  return paragraphs(
    ownWords(project, kind, `${name}.instead.md`) ?? readFileSync(builtIn, 'utf8').trim(),
    ownWords(project, kind, `${name}.md`),
  );
}

/** A role's standing instructions. They are the same for every duty, so that the prompt cache holds. */
export function rolePrompt(project: Project, role: Role): string {
  return paragraphs(wordsFor(project, 'prompts', role), role === 'manager' && wordsFor(project, 'templates', 'story'));
}
