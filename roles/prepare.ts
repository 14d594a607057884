import type { Role } from '../bus/protocol/core/address.ts';
import { claimOf, storyOf } from '../bus/protocol/core/duties.ts';
import { Fault, messageOf } from '../bus/protocol/core/errors.ts';
import { lookUp } from '../bus/protocol/core/state.ts';
import type { Story } from '../bus/protocol/story/story.ts';
import { paragraphs } from '../bus/views/text.ts';
import { announceMissing } from '../team/machines/attachments.ts';
import { catchUp, resumeWork } from '../team/machines/commits.ts';
import { startOf } from '../team/stories/lineage.ts';
import type { Team } from '../team/team.ts';
import { isUnreachable } from '../workspace/unreachable.ts';
import { worktreeFor } from '../workspace/worktrees/duty-worktree.ts';
import { takeNewlyKept } from '../workspace/worktrees/kept.ts';
import { memo } from '../workspace/worktrees/memo.ts';
import { setUp, type Worker } from '../workspace/worktrees/setup.ts';
import { reviewWorktree, storyWorktree } from '../workspace/worktrees/worktrees.ts';
import { type Brief, writeBrief } from './briefs/brief.ts';
import type { Voice } from './briefs/context.ts';
import { wantsSecondOpinion } from './briefs/optional-steps.ts';

/** The work that a role is given when it is woken once. */
export interface Turn extends Brief {
  agent: string;
  role: Role;
  /** The duty's kind; `request` or `notices` when there is no duty, only something to read. */
  duty: string;
  dutyId?: string;
  story?: string;
  /** Absent for work that belongs to no worktree; that is done in the person's checkout, read-only. */
  worktree?: string;
  /** The last notice that the brief carries. */
  notices?: number;
}

/** Tells the person where work was moved to while a worktree was readied, and returns the same for the role's brief. */
async function announceKept({ project, bus }: Team, story: Story, agent: string): Promise<string | undefined> {
  const folders = takeNewlyKept(project);
  if (folders.length === 0) return undefined;
  const text = `A worktree was reset or made again. Its files that were in no commit are kept in ${folders.join(', ')}.`;
  await bus.offer({ from: agent, type: 'note', to: 'human', story: story.id, payload: { text } });
  return story.duty.owedBy === 'senior-developer' ? `${text} Copy back any that the story needs.` : undefined;
}

async function prepareWorktree(
  team: Team,
  story: Story,
  worker: Worker,
): Promise<{ worktree: string; worktreeNews: string }> {
  const { project } = team;
  const { duty, submitted } = story;
  const own = worktreeFor(project, story, duty.kind) === project.worktreePath(story.name);
  await catchUp(team, story);
  if (own) await resumeWork(team, story, worker.agent);
  const worktree =
    own || !submitted
      ? await storyWorktree(project, story, (fetch) => startOf(team, story, fetch))
      : await reviewWorktree(project, story, submitted.commit, duty.id);
  memo(worktree, 'base').write(story.base ?? '');
  const failure = await setUp(project, worktree, worker).catch((error: unknown) => {
    // A submitted commit has been set up before, so whoever judges it waits for the network.
    if (duty.owedBy !== 'senior-developer' && isUnreachable(messageOf(error))) throw error;
    // Once there is work on the branch, that work may be the cause, and only a role can mend or report it.
    if (error instanceof Fault && (story.submitted || story.spent.checks > 0)) return error.message;
    throw error;
  });
  return { worktree, worktreeNews: paragraphs(await announceKept(team, story, worker.agent), failure || undefined) };
}

/** Makes the turn for what an agent holds now: its duty's worktree, set up, and the brief. */
export async function prepareTurn(team: Team, who: Worker & { role: Role; voice: Voice }): Promise<Turn> {
  const { agent, role, voice } = who;
  const { state } = team.bus;
  const duty = claimOf(state, agent);
  const story = duty && storyOf(state, duty);
  const carrying = lookUp(state.agents, agent)?.carrying;
  const seqs = (lookUp(state.notices, agent) ?? []).filter((seq) => seq <= (carrying ?? 0));
  if (story && wantsSecondOpinion(team.project, story))
    await (await import('./second-opinion.ts')).askSecondOpinion(team, story, who);
  if (story) await announceMissing(team, story, agent);
  const place = story && (await prepareWorktree(team, story, who));
  const notices = await team.bus.lines([...seqs, ...((duty && state.forNextDuty[role]) ?? [])]);
  const kind = duty?.kind ?? (notices.some(({ type }) => type === 'request') ? 'request' : 'notices');
  const brief = await writeBrief({ team, agent, role, voice, duty, story, notices, ...place });
  const about = duty ? duty.story : notices.at(-1)?.story;
  return {
    agent,
    role,
    duty: kind,
    dutyId: duty?.id,
    story: about,
    worktree: place?.worktree,
    ...brief,
    notices: carrying,
  };
}
