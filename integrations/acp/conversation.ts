import type { McpServer } from '@agentclientprotocol/sdk/unstable';
import {
  type ContentBlock,
  client,
  methods,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionConfigOption,
  type SessionUpdate,
  type StopReason,
  type ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import { Fault } from '../../bus/protocol/core/errors.ts';
import type { TurnUsage } from '../../bus/protocol/core/records.ts';
import { paragraphs } from '../../bus/views/text.ts';
import type { ToolCall } from '../../roles/guards/types.ts';
import type { Route } from '../../workspace/loopback/server.ts';
import type { Agent } from './agents/agent.ts';
import { toolCallOf } from './calls.ts';
import type { Connection } from './connection.ts';
import { addTokens } from './outcome.ts';

const REPLY_CHARACTERS = 40_000;
/** The protocol's rejection carries no reason, so the reason comes with the next prompt. */
const ON_DENIALS =
  'If a tool call comes back as cancelled or rejected, Quintet denied it. End your turn at once: you will be told why, and can then go on.';

const NOT_HOOKED =
  'did not run the hook through which Quintet guards it, and was stopped. Check that its settings allow hooks.';

const ONLY_ALWAYS = 'It can be allowed only for good, which would hide later calls from the guards. Find another way.';

/** The option that chooses an agent's model. Its category is optional. */
export function modelOptionIn(options: SessionConfigOption[] | null | undefined, model: string): string | undefined {
  const offersIt = (option: SessionConfigOption): boolean =>
    option.type === 'select' &&
    option.options.some((each) => ('options' in each ? each.options : [each]).some(({ value }) => value === model));
  return (options?.find(({ id, category }) => (category ?? id) === 'model') ?? options?.find(offersIt))?.id;
}

interface Listeners {
  /**
   * Resolves to why a call may not be made, or to nothing. `title` is the agent's own description of it, and
   * `withdrawn` aborts if the agent stops waiting.
   */
  judge(call: ToolCall, title: string, withdrawn: AbortSignal): Promise<string | undefined>;
  /** Told of each tool call, and of what the model says between them. */
  report?(activity: string): void;
}

interface SessionOptions {
  title: string;
  instructions?: string;
  model?: string;
  servers?: McpServer[];
}

/** One session with an agent: what it asks, what it says and what it spends. */
export class Conversation {
  readonly usage: TurnUsage = {};
  /** What the model has said since its last tool call. */
  reply = '';
  /** Until it has been prompted, the agent has seen nothing of the story's brief. */
  wasPrompted = false;
  readonly client = client({ name: 'quintet' })
    .onNotification(methods.client.session.update, ({ params }) => this.#update(params.update))
    .onRequest(methods.client.session.requestPermission, ({ params, signal }) => this.#permit(params, signal));
  readonly #agent: Agent;
  readonly #listeners: Listeners;
  readonly #calls = new Map<string, ToolCallUpdate>();
  readonly #denials: string[] = [];
  readonly #unguarded = new AbortController();
  #hooked = false;
  #cancelled = false;
  #messageId?: string | null;
  #session?: { connection: Connection; sessionId: string; preface?: string };

  constructor(agent: Agent, listeners: Listeners) {
    this.#agent = agent;
    this.#listeners = listeners;
  }

  /** Aborts, with a Fault, if the model answers although the agent's hook has not run. The agent must then be ended. */
  get unguarded(): AbortSignal {
    return this.#unguarded.signal;
  }

  /** The route that the agent's hook calls, if it has one. */
  get routes(): Record<string, Route> {
    const { hook } = this.#agent;
    if (!hook) return {};
    const answer: Route = async (event, gone) => {
      const calls = hook.read(event);
      this.#hooked = true;
      for (const call of calls) {
        const denial = await this.#listeners.judge(call, call.tool, gone);
        if (denial !== undefined) return hook.deny(denial);
      }
      return '';
    };
    return { hook: answer };
  }

  async open(connection: Connection, { title, instructions, model, servers = [] }: SessionOptions): Promise<void> {
    const { agent, capabilities, cwd } = connection;
    const text = paragraphs(instructions, !this.#agent.hook && ON_DENIALS);
    const asSystem = Boolean(capabilities.systemPrompt && text);
    const { sessionId, configOptions } = await agent.request(methods.agent.session.new, {
      cwd,
      mcpServers: [...connection.servers, ...servers],
      ...(asSystem && { systemPrompt: { mode: 'append', content: [{ type: 'text', text }] } }),
    });
    this.#session = { connection, sessionId, preface: asSystem ? undefined : text };
    // With no title, an agent spends a model request on making one up.
    if (capabilities.title) await agent.request(methods.agent.session.setTitle, { sessionId, title }).catch(() => {});
    const configId = model && modelOptionIn(configOptions, model);
    if (model && configId && !this.#agent.launch)
      await agent.request(methods.agent.session.setConfigOption, { sessionId, configId, value: model });
  }

  async prompt(message: string): Promise<StopReason> {
    if (!this.#session) throw new Error('The session is not open.');
    const { connection, sessionId, preface } = this.#session;
    this.#session.preface = undefined;
    this.reply = '';
    this.wasPrompted = true;
    const prompt: ContentBlock[] = [{ type: 'text', text: paragraphs(preface, message) }];
    const { stopReason, usage } = await connection.agent.request(methods.agent.session.prompt, { sessionId, prompt });
    if (usage) addTokens(this.usage, usage);
    return stopReason;
  }

  /** Asks the agent to stop, so that it can still report what it has spent. */
  cancel(): void {
    this.#cancelled = true;
    const { connection, sessionId } = this.#session ?? {};
    if (sessionId) connection?.agent.notify(methods.agent.session.cancel, { sessionId }).catch(() => {});
  }

  /** The reasons for denials that the model has not been told yet. */
  takeDenials(): string[] {
    return this.#denials.splice(0);
  }

  #update(update: SessionUpdate): void {
    if (this.#agent.hook && !this.#hooked && ['agent_thought_chunk', 'tool_call'].includes(update.sessionUpdate))
      this.#unguarded.abort(new Fault(`${this.#agent.name} ${NOT_HOOKED}`));
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      const isNew = this.reply !== '' && update.messageId && update.messageId !== this.#messageId;
      this.#messageId = update.messageId ?? this.#messageId;
      this.reply = (this.reply + (isNew ? '\n\n' : '') + update.content.text).slice(-REPLY_CHARACTERS);
    } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      this.usage.cost = update.cost.amount;
    } else if (update.sessionUpdate === 'tool_call') {
      for (const activity of [this.reply.trim(), update.title]) if (activity) this.#listeners.report?.(activity);
      this.reply = '';
      this.#remember(update);
    } else if (update.sessionUpdate === 'tool_call_update') {
      if (update.status === 'completed' || update.status === 'failed') this.#calls.delete(update.toolCallId);
      else this.#remember(update);
    }
  }

  /** An agent may describe a call over several messages, each with only what has changed. */
  #remember(update: ToolCallUpdate): ToolCallUpdate {
    const changed = Object.fromEntries(Object.entries(update).filter(([, value]) => value != null));
    const call = { toolCallId: update.toolCallId, ...this.#calls.get(update.toolCallId), ...changed };
    this.#calls.set(update.toolCallId, call);
    return call;
  }

  async #permit(
    { toolCall, options }: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    const described = this.#remember(toolCall);
    const cwd = this.#session?.connection.cwd ?? '';
    const call = this.#agent.readCall?.(described, cwd) ?? toolCallOf(described, cwd);
    const title = described.title ?? call.tool;
    // Never "always": the agent would not submit the next such call.
    const isOnce = options.some(({ kind }) => kind === 'allow_once');
    const denial = isOnce ? await this.#listeners.judge(call, title, withdrawn) : ONLY_ALWAYS;
    if (this.#cancelled || withdrawn.aborted) return { outcome: { outcome: 'cancelled' } };
    if (denial !== undefined) this.#denials.push(`${title.slice(0, 200)}: ${denial}`);
    const option = options.find(({ kind }) => kind === (denial === undefined ? 'allow_once' : 'reject_once'));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }
}
