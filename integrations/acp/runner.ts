import { RequestError } from '@agentclientprotocol/sdk/unstable';
import { UNEXPLAINED } from '../../bus/protocol/away/suspects.ts';
import { claimOf } from '../../bus/protocol/core/duties.ts';
import { Fault } from '../../bus/protocol/core/errors.ts';
import { paragraphs } from '../../bus/views/text.ts';
import { rolePrompt } from '../../roles/prompts.ts';
import { agentActivity, type Runner } from '../../roles/runners/runner.ts';
import type { Question } from '../../roles/second-opinion.ts';
import { relayRoutes } from '../../roles/tools/relay.ts';
import { toolboxOf } from '../../roles/tools/tools.ts';
import type { Outcome, Turn } from '../../roles/turn.ts';
import type { Team } from '../../team/team.ts';
import type { AgentChoice } from '../../workspace/agents.ts';
import type { Agent } from './agents/agent.ts';
import { agentOf } from './agents/choose.ts';
import { withAgent } from './connection.ts';
import { Conversation } from './conversation.ts';
import { requireAgent } from './installation.ts';
import { causeOf, outageOf } from './outcome.ts';
import { judgeAdviser, judgeRole } from './permissions.ts';
import { serversOf } from './servers.ts';
import { slowTools } from './slow-tools.ts';

/** How long a cancelled agent has to say what it spent. */
const CANCEL_MS = 1500;
const MOST_FOLLOW_UPS = 20;

/** Prompts, and prompts again for as long as there is something that the model has not been told. Throws a Fault if it is cut short. */
async function converse(conversation: Conversation, first: string, untold: () => Promise<string[]>): Promise<void> {
  let message = first;
  for (let round = 0; message && round <= MOST_FOLLOW_UPS; round += 1) {
    const reason = await conversation.prompt(message);
    const news = await untold();
    // Some agents end the prompt as cancelled when a call is rejected.
    if (reason !== 'end_turn' && !(reason === 'cancelled' && news.length > 0))
      throw new Fault(`The agent stopped early (${reason}). ${conversation.reply}`.trim());
    message = news.length > 0 ? paragraphs('News of your tool calls:', ...news, 'Go on with your work.') : '';
  }
}

async function play(team: Team, agent: Agent, turn: Turn, signal: AbortSignal): Promise<Outcome> {
  const { project, bus } = team;
  const { model, mcpServers } = project.config.roles[turn.role] ?? {};
  const over = new AbortController();
  const stopping = AbortSignal.any([signal, over.signal]);
  const conversation = new Conversation(agent, {
    judge: (call, title, withdrawn) =>
      judgeRole(team, agent, turn, { call, title }, AbortSignal.any([stopping, withdrawn])),
    report: (activity) => agentActivity.emit('activity', turn.agent, activity),
  });
  const { usage } = conversation;
  const tools = slowTools(toolboxOf(team, turn), agent.toolTimeout, stopping);
  const lost = (): void => over.abort(new Fault(`${agent.name} lost Quintet’s tools.`));
  const routes = { ...conversation.routes, ...relayRoutes(tools, { lost }) };
  const untold = async (): Promise<string[]> => {
    const news = [...conversation.takeDenials(), ...(await tools.uncollected())];
    const answered = turn.worktree !== undefined && !claimOf(bus.state, turn.agent);
    return answered || stopping.aborted ? [] : news;
  };
  const cancel = (): void => {
    conversation.cancel();
    setTimeout(() => over.abort(), CANCEL_MS).unref();
  };
  signal.addEventListener('abort', cancel);
  try {
    const options = { as: turn.agent, worktree: turn.worktree, model, routes, client: conversation.client };
    await withAgent(
      project,
      agent,
      {
        ...options,
        serverNames: Object.keys(mcpServers ?? {}),
        signal: AbortSignal.any([over.signal, conversation.unguarded]),
      },
      async (connection) => {
        await conversation.open(connection, {
          title: `Quintet: ${turn.duty} ${turn.story ?? ''}`.trim(),
          instructions: rolePrompt(project, turn.role),
          servers: serversOf(mcpServers, connection.env),
          model,
        });
        if (!signal.aborted) await converse(conversation, turn.brief, untold);
      },
    );
    return { ending: 'done', reply: conversation.reply, usage };
  } catch (error) {
    if (signal.aborted) return { ending: 'interrupted', usage };
    if (conversation.unguarded.aborted) throw conversation.unguarded.reason;
    if (error instanceof Fault) {
      const cause: string = (over.signal.reason ?? error).message;
      // An agent that does not start, as under `npx` with no network, would fail every story.
      return conversation.wasPrompted
        ? { ending: 'failed', cause, usage }
        : { ending: 'outage', ...UNEXPLAINED, cause, usage };
    }
    if (!(error instanceof RequestError)) throw error;
    const outage = outageOf(agent, error);
    return outage
      ? { ending: 'outage', ...outage, usage }
      : { ending: 'failed', cause: `${agent.name}: ${causeOf(error)}`, usage };
  } finally {
    signal.removeEventListener('abort', cancel);
    over.abort();
  }
}

/** A fresh process and session for each turn, in the duty's worktree. Throws a Fault if the agent cannot play. */
export async function acpRunner(team: Team, choice: AgentChoice): Promise<Runner> {
  const agent = agentOf(team.project, choice);
  await requireAgent(team.project, agent);
  return {
    name: agent.name.toLowerCase(),
    voice: 'tools',
    play: (turn, signal) => play(team, agent, turn, signal),
  };
}

/** Asks an agent one question, with none of Quintet's tools, and returns its last words. Throws a Fault. */
export async function consult(team: Team, choice: AgentChoice, question: Question): Promise<string> {
  const { project, bus } = team;
  const { asker, story, worktree, text, signal } = question;
  const agent = agentOf(project, choice);
  await requireAgent(project, agent);
  const conversation = new Conversation(agent, { judge: (call) => judgeAdviser(team, agent, question, call) });
  const { routes, client, usage, unguarded } = conversation;
  try {
    // It does not run as the reviewer, whose verdict it could then send.
    await withAgent(
      project,
      agent,
      { as: 'clerk', worktree, routes, client, signal: AbortSignal.any([signal, unguarded]) },
      async (connection) => {
        await conversation.open(connection, { title: `Quintet: second opinion on ${story}` });
        await converse(conversation, text, async () => conversation.takeDenials());
      },
    );
    return conversation.reply;
  } catch (error) {
    unguarded.throwIfAborted();
    throw error instanceof RequestError ? new Fault(`${agent.name}: ${causeOf(error)}`) : error;
  } finally {
    await bus.offer({ from: asker, type: 'usage-recorded', story, payload: usage });
  }
}
