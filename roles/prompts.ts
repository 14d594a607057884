import { readFileSync } from 'node:fs';
import type { Role } from '../bus/protocol/address.ts';
import type { Project } from '../workspace/project.ts';

/** A role's standing instructions. They are the same for every duty, so that the prompt cache holds. */
export function rolePrompt(_project: Project, role: Role): string {
  return readFileSync(new URL(`../roles/${role}.md`, import.meta.url), 'utf8').trim();
}
