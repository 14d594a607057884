import { installClaude } from '../support/claude.ts';
import { writeFiles } from '../support/machine.ts';
import { Model, type Script } from '../support/model.ts';
import { type Bench, packageRoot } from './harness.ts';
import type { Project } from './project.ts';

/** Has the real Claude Code play a project's roles, against a scripted model. The team is stopped when the area ends. */
export async function withClaude(bench: Bench, project: Project, script: Script): Promise<Model> {
  const model = new Model(script);
  Object.assign(project.env, installClaude(packageRoot, project.env.HOME ?? '', project.root, await model.listen()));
  writeFiles(project.root, {
    'implementations/quintet.json': { checks: ['git diff --check'], permissionMode: 'default' },
  });
  bench.defer(() => model.close());
  bench.defer(() => project.quintet('down'));
  return model;
}
