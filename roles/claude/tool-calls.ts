import { claimOf } from '../../bus/protocol/duties.ts';
import { dueNotices } from '../../bus/protocol/schedule.ts';
import { lookUp } from '../../bus/protocol/state.ts';
import { describeNotice } from '../../bus/views/describe.ts';
import { paragraphs } from '../../bus/views/text.ts';
import type { Team } from '../team.ts';
import type { Turn } from '../turn.ts';
import { type HookEvent, type Reply, replyTo } from './events.ts';
import { guardReply } from './guarding.ts';
import { askPerson } from './permissions.ts';

/** Attends the tool calls of one Claude Code process, terminal or headless: guards, notes and permission prompts. */
export class ToolCalls {
  readonly #team: Team;
  readonly #agent: string;
  readonly #prompts = new Set<AbortController>();

  constructor(team: Team, agent: string) {
    this.#team = team;
    this.#agent = agent;
  }

  get isAsking(): boolean {
    return this.#prompts.size > 0;
  }

  async answer(event: HookEvent, gone: AbortSignal, turn?: Turn): Promise<Reply> {
    if (event.hook_event_name === 'PermissionRequest') return this.#ask(event, gone);
    if (event.hook_event_name === 'PostToolBatch') this.closePrompts();
    if (event.hook_event_name !== 'PreToolUse') return {};
    const denied = await guardReply(this.#team, this.#agent, event);
    const notes = turn && !denied ? await this.#freshNotes(turn) : undefined;
    return denied ?? (notes ? replyTo(event, { additionalContext: notes }) : {});
  }

  /** Claude Code does not end a waiting hook when its dialog is answered in the terminal. */
  closePrompts(): void {
    for (const prompt of this.#prompts) prompt.abort();
  }

  async #ask(event: HookEvent, gone: AbortSignal): Promise<Reply> {
    const prompt = new AbortController();
    gone.addEventListener('abort', () => prompt.abort());
    this.#prompts.add(prompt);
    const decision = await askPerson(this.#team, this.#agent, event, prompt.signal).finally(() =>
      this.#prompts.delete(prompt),
    );
    return decision ? replyTo(event, { decision }) : {};
  }

  /** What has come for a working role since its brief. The turn carries it from now on, and closes it by ending well. */
  async #freshNotes(turn: Turn): Promise<string | undefined> {
    const { bus } = this.#team;
    const fresh = (): number[] => dueNotices(bus.state, this.#agent).filter((seq) => seq > (turn.notices ?? 0));
    if (!turn.worktree || claimOf(bus.state, this.#agent)?.id !== turn.dutyId || fresh().length === 0) return undefined;
    await bus.offer({ from: this.#agent, type: 'duty-claimed', payload: {} });
    const carrying = lookUp(bus.state.agents, this.#agent)?.carrying ?? 0;
    const seqs = fresh().filter((seq) => seq <= carrying);
    turn.notices = seqs.at(-1) ?? turn.notices;
    return paragraphs(...(await bus.lines(seqs)).map(describeNotice));
  }
}
