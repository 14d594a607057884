import { short } from '../../bus/protocol/text.ts';
import { describeChecks } from '../../bus/views/pull.ts';
import { clip, fenced, paragraphs } from '../../bus/views/text.ts';
import { commitOf, diffOf, git } from '../../workspace/git.ts';
import { LOCKFILES } from '../../workspace/lockfiles.ts';
import { uncommittedWork } from '../../workspace/setup.ts';
import type { BriefContext } from './brief.ts';

const DIFF_CHARACTERS = 30_000;
const LIST_CHARACTERS = 3000;

async function patch(worktree: string, from: string, to: string): Promise<string> {
  const diff = await diffOf(worktree, from, to, '--', '.', ...LOCKFILES.map((name) => `:(exclude,glob)**/${name}`));
  return fenced(clip(diff, DIFF_CHARACTERS, `run git diff ${short(from)} ${short(to)}`), 'diff');
}

/** What is already in the worktree, for a developer who takes over or starts again. */
async function workSoFar(worktree: string): Promise<string | undefined> {
  const [branch, dirty] = await Promise.all([git(worktree, 'branch', '--show-current'), uncommittedWork(worktree)]);
  const nowhereElse = ['HEAD', '--not', '--remotes', `--exclude=${branch}`, '--branches'];
  const commits = await git(worktree, 'log', '--format=%h %s', '--max-count=20', ...nowhereElse);
  if (commits === '' && dirty.length === 0) return undefined;
  return paragraphs(
    '## Already in the worktree',
    commits && fenced(commits),
    dirty.length > 0 && clip(`Uncommitted: ${dirty.join(', ')}`, LIST_CHARACTERS),
  );
}

/** The submitted change: whole for its first review, then only what is new since; and in outline for the Tester. */
export async function changeSection({ story, duty, worktree }: BriefContext): Promise<string | undefined> {
  if (!story || !worktree) return undefined;
  if (duty?.owedBy === 'senior-developer') return workSoFar(worktree);
  if (!story.submitted || (duty?.kind !== 'review-code' && duty?.kind !== 'test')) return undefined;
  const { commit, fork, summary, checks } = story.submitted;
  const outline = paragraphs(
    `## The change: commit ${short(commit)}`,
    `The developer says: ${summary}`,
    describeChecks(checks),
    fenced(clip(await diffOf(worktree, fork, commit, '--stat=100'), LIST_CHARACTERS)),
  );
  if (duty.kind === 'test') return outline;
  const seen = story.lastReviewed;
  // After a rebase or a merge of the base, a diff from the last review would show other people's work.
  const comparable =
    seen &&
    seen !== commit &&
    (await commitOf(worktree, seen)) &&
    (await git(worktree, 'merge-base', seen, fork)) === fork;
  if (!comparable) return paragraphs(outline, await patch(worktree, fork, commit));
  const whole = `the whole change is \`git diff ${short(fork)} ${short(commit)}\``;
  return paragraphs(
    outline,
    `What changed since ${short(seen)} was reviewed (${whole}):`,
    await patch(worktree, seen, commit),
  );
}
