import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Policy } from '../bus/protocol/message.ts';
import type { Project } from './project.ts';

/** Whether a branch has this name, here or on origin. It reads git's own files, as starting git costs milliseconds. */
function isBranch({ gitDir }: Project, name: string): boolean {
  const isFile = (path: string): boolean => statSync(join(gitDir, path), { throwIfNoEntry: false })?.isFile() === true;
  const packed = isFile('packed-refs') ? readFileSync(join(gitDir, 'packed-refs'), 'utf8') : '';
  return [`refs/heads/${name}`, `refs/remotes/origin/${name}`].some(
    (ref) => isFile(ref) || packed.includes(` ${ref}\n`),
  );
}

/** The config as the rules see it. Git cannot have both `quintet` and `quintet/001`, so beside the first it is `quintet-001`. */
export function policyOf(project: Project): Policy {
  const { budgets, approvePlans, designFrom, branchPrefix: prefix } = project.config;
  return {
    budgets,
    approvePlans,
    designFrom,
    get branchPrefix() {
      const blocked = prefix.includes('/') && isBranch(project, prefix.slice(0, prefix.indexOf('/')));
      return blocked ? prefix.replaceAll('/', '-') : prefix;
    },
  };
}
