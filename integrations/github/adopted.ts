// A colleague's pull request, which the team checks and merges but never pushes to.
import * as z from 'zod';
import { BadInput, refuse } from '../../bus/protocol/core/errors.ts';
import type { PullToAdopt } from '../../workspace/forge/forge.ts';
import type { Project } from '../../workspace/project.ts';
import { connect } from './client.ts';
import { Rejection } from './failures.ts';
import { numberIn, storyIn } from './issues.ts';
import { Pull } from './shapes.ts';

const PullWithOrigin = Pull.extend({
  head: Pull.shape.head.extend({ repo: z.object({ full_name: z.string() }).nullish() }),
});

export async function readPull(project: Project, typed: string): Promise<PullToAdopt> {
  const github = await connect(project);
  const number = await numberIn(github, typed, 'pull');
  const { title, body, state, merged, head, base } = await github
    .get(`/pulls/${number}`, PullWithOrigin)
    .catch((error: unknown) => {
      const missing = error instanceof Rejection && error.status === 404;
      throw missing ? new BadInput(`${github.repo} has no pull request ${number} that the token can see.`) : error;
    });
  // A fork that has been deleted has no `repo`.
  if (!head.repo || head.repo.full_name !== base.repo?.full_name) {
    refuse(
      `Pull request ${number} comes from a fork, and its code would run on this machine with your files, such as .env.`,
      'Read it first. If you trust it, check it out as a branch, and adopt that.',
    );
  }
  if (merged) refuse(`Pull request ${number} has been merged.`, 'To change it further, add a story.');
  if (state === 'closed')
    refuse(`Pull request ${number} is closed.`, `Open it again, or adopt the branch ${head.ref}.`);
  const place = { number, branch: head.ref, commit: head.sha ?? undefined, base: base.ref };
  return { ...place, ...storyIn(title ?? head.ref, body) };
}
