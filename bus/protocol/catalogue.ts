import type * as z from 'zod';
import type { Role } from './address.ts';
import type { DutyKind } from './duties.ts';
import { BadInput, didYouMean } from './errors.ts';
import type { Line } from './line.ts';
import type { Message, RawDraft } from './message.ts';
import { awayMessages } from './messages/away.ts';
import { backlogMessages } from './messages/backlog.ts';
import { buildMessages } from './messages/build.ts';
import { decisionMessages } from './messages/decisions.ts';
import { disputeMessages } from './messages/disputes.ts';
import { githubMessages } from './messages/github.ts';
import { kickoffMessages } from './messages/kickoff.ts';
import { laneMessages } from './messages/lanes.ts';
import { noteMessages } from './messages/notes.ts';
import { pauseMessages } from './messages/pause.ts';
import { permissionMessages } from './messages/permissions.ts';
import { planMessages } from './messages/plan.ts';
import { playbookMessages } from './messages/playbooks.ts';
import { presenceMessages } from './messages/presence.ts';
import { pullMessages } from './messages/pulls.ts';
import { questionMessages } from './messages/questions.ts';
import { restackMessages } from './messages/restack.ts';
import { retroMessages } from './messages/retro.ts';
import { slackMessages } from './messages/slack.ts';
import { sprintMessages } from './messages/sprints.ts';
import { storyMessages } from './messages/stories.ts';
import { troubleMessages } from './messages/troubles.ts';
import { turnMessages } from './messages/turns.ts';
import { verdictMessages } from './messages/verdicts.ts';
import { lookUp } from './state.ts';

/** Every message type. The tools, `quintet send`, the JSON Schema and the protocol page are made from this. */
export const MESSAGES = {
  ...storyMessages,
  ...planMessages,
  ...buildMessages,
  ...verdictMessages,
  ...disputeMessages,
  ...laneMessages,
  ...backlogMessages,
  ...playbookMessages,
  ...pullMessages,
  ...githubMessages,
  ...restackMessages,
  ...kickoffMessages,
  ...sprintMessages,
  ...retroMessages,
  ...noteMessages,
  ...questionMessages,
  ...permissionMessages,
  ...pauseMessages,
  ...awayMessages,
  ...decisionMessages,
  ...slackMessages,
  ...turnMessages,
  ...presenceMessages,
  ...troubleMessages,
};

type Messages = typeof MESSAGES;
export type MessageType = keyof Messages;
export type Payload<Type extends MessageType> = NonNullable<ReturnType<Messages[Type]['read']>>;

/** A draft from Quintet's own code, whose payload the compiler checks. */
export type Draft = {
  [Type in MessageType]: RawDraft & { type: Type; payload: z.input<ReturnType<Messages[Type]['input']>> };
}[MessageType];

const BY_NAME: Record<string, Message> = MESSAGES;
const READERS: { [Type in MessageType]: { read(line: Line): Payload<Type> | undefined } } = MESSAGES;

export function messageFor(type: string): Message | undefined {
  return lookUp(BY_NAME, type);
}

export function findMessage(type: string): Message {
  const message = messageFor(type);
  if (message) return message;
  const known = Object.keys(BY_NAME).filter((name) => !BY_NAME[name]?.internal);
  throw new BadInput(`There is no message type "${type}".${didYouMean(type, known)}`);
}

/** The typed payload of a line, if it is of this type. */
export function payloadOf<Type extends MessageType>(line: Line, type: Type): Payload<Type> | undefined {
  return line.type === type ? READERS[type].read(line) : undefined;
}

/** The types that a role is given as tools. */
export function toolsOf(role: Role): [type: string, message: Message][] {
  return Object.entries(BY_NAME).filter(
    ([, { internal, tool, from }]) => !internal && tool !== false && from.includes(role),
  );
}

export function answersTo(kind: DutyKind): string[] {
  return Object.keys(BY_NAME).filter((type) => !BY_NAME[type]?.internal && BY_NAME[type]?.answers?.includes(kind));
}
