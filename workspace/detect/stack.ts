import { deno, javascript } from './javascript.ts';
import { python } from './python.ts';
import { type Detector, type Stack, sourceTree } from './source-tree.ts';
import { taskRunners, toolchains } from './toolchains.ts';

/**
 * Guesses the install and test commands of the git checkout at `root`. Each language found adds its own; a task
 * runner's test target is used only when no language gave a check. Either list may be empty.
 */
export function detectStack(root: string): Stack {
  const tree = sourceTree(root);
  const detect = (detectors: Detector[]): Stack[] => detectors.flatMap((detector) => detector(tree) ?? []);
  const stacks = detect([javascript, deno, python, ...toolchains]);
  if (stacks.every((stack) => stack.checks.length === 0)) stacks.push(...detect(taskRunners).slice(0, 1));
  if (tree.tracks('.gitmodules')) stacks.unshift({ checks: [], setup: ['git submodule update --init --recursive'] });
  return { checks: stacks.flatMap((stack) => stack.checks), setup: stacks.flatMap((stack) => stack.setup) };
}
