import * as z from 'zod';
import { advance } from '../duties.ts';
import { text, texts } from '../fields.ts';
import { bullets, decideSendBack, onStory, opens, pass, sendBack } from '../flow.ts';
import { message } from '../message.ts';
import { parking } from '../records.ts';
import { findOpenStory } from '../state.ts';

export const planMessages = {
  'plan-ready-for-review': message({
    help: 'Submit your plan, in markdown.',
    from: ['senior-developer'],
    answers: ['plan'],
    input: () => z.object({ plan: text() }),
    decide: ({ state, story }) => opens('review-plan', findOpenStory(state, story)),
    evolve: onStory((story, line, state) => {
      story.plan = line.payload.plan;
      delete story.objection;
      advance(state, story, 'review-plan', line);
    }),
  }),

  'plan-approved': message({
    help: 'Approve the plan.',
    from: ['pair-programmer'],
    answers: ['review-plan'],
    input: () => z.object({ comment: z.string().optional() }),
    decide: ({ state, story }) => opens('build', findOpenStory(state, story)),
    evolve: onStory((story, line, state) => {
      if (line.payload.comment) story.notes.push({ from: line.from, text: line.payload.comment });
      pass(state, story, 'build', line);
    }),
  }),

  'plan-changes-requested': message({
    help: 'Send the plan back, with what must change.',
    from: ['pair-programmer'],
    answers: ['review-plan'],
    input: () => z.object({ findings: texts() }),
    adds: () => z.object({ parked: parking().optional() }),
    decide: (ask) => decideSendBack(ask, 'plan', bullets(ask.input.findings)),
    evolve: onStory((story, line, state) => sendBack(state, story, 'plan', bullets(line.payload.findings), line)),
  }),
};
