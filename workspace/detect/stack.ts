import { join } from 'node:path';
import { deno, javascript } from './javascript.ts';
import { python } from './python.ts';
import { type Detector, type SourceTree, type Stack, sourceTree } from './source-tree.ts';
import { taskRunners, toolchains } from './toolchains.ts';

/** A project in one of these is not what the repository is for. */
const ASIDES =
  /^(docs?|examples?|samples?|demos?|vendor|third[-_]?party|node_modules|benchmarks?|fixtures|templates?)$/i;

const hasChecks = ({ checks }: Stack): boolean => checks.length > 0;

/** Each language found adds its own; a task runner's test target is used only when no language gave a check. */
function stacksOf(tree: SourceTree): Stack[] {
  const detect = (detectors: Detector[]): Stack[] => detectors.flatMap((detector) => detector(tree) ?? []);
  const stacks = detect([javascript, deno, python, ...toolchains]);
  return stacks.some(hasChecks) ? stacks : [...stacks, ...detect(taskRunners).slice(0, 1)];
}

/** The tested projects one level down, such as `backend/` and `frontend/`. */
function stacksBelow(root: string, tree: SourceTree): Stack[] {
  const tracked = new Set(tree.find('*/*').map((path) => path.slice(0, path.indexOf('/'))));
  // The name goes into a shell command, so an unusual one is passed over.
  const folders = tree.names.filter((name) => tracked.has(name) && /^\w[\w.-]*$/.test(name) && !ASIDES.test(name));
  return folders.flatMap((folder) => {
    const inside = (commands: string[]): string[] => commands.map((command) => `cd ${folder} && ${command}`);
    return stacksOf(sourceTree(join(root, folder)))
      .filter(hasChecks)
      .map(({ checks, setup }) => ({ checks: inside(checks), setup: inside(setup) }));
  });
}

/** Guesses the install and test commands of the git checkout at `root`. Either list may be empty. */
export function detectStack(root: string): Stack {
  const tree = sourceTree(root);
  const stacks = stacksOf(tree);
  if (!stacks.some(hasChecks)) stacks.push(...stacksBelow(root, tree));
  if (tree.tracks('.gitmodules')) stacks.unshift({ checks: [], setup: ['git submodule update --init --recursive'] });
  return { checks: stacks.flatMap((stack) => stack.checks), setup: stacks.flatMap((stack) => stack.setup) };
}
