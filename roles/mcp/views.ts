import type * as z from 'zod';
import type { Role } from '../../bus/protocol/address.ts';
import { bullets } from '../../bus/protocol/flow.ts';
import { statusOf } from '../../bus/views/status.ts';
import { paragraphs } from '../../bus/views/text.ts';
import type { Team } from '../team.ts';

/** A tool that only reads. */
interface ViewTool {
  help: string;
  roles: Role[];
  input: z.ZodRawShape;
  show(team: Team, story?: string): string | Promise<string>;
}

const FINISHED_SHOWN = 5;

export const VIEW_TOOLS: Record<string, ViewTool> = {
  status: {
    help: 'The stories, what each waits for, and what needs the person.',
    roles: ['manager', 'slacker'],
    input: {},
    show({ bus }) {
      const { stories, needsYou } = statusOf(bus.state);
      const rows = [
        ...stories.filter(({ waitsFor }) => !waitsFor).slice(-FINISHED_SHOWN),
        ...stories.filter(({ waitsFor }) => waitsFor),
      ];
      const needs = needsYou.map(({ id, text, next }) => `${id} ${text}${next ? ` (${next})` : ''}`);
      return paragraphs(
        bullets(
          rows.map(
            ({ id, title, stage, waitsFor }) => `${id} ${title}: ${stage}${waitsFor ? `, waits for ${waitsFor}` : ''}`,
          ),
        ) || 'There are no stories.',
        needs.length > 0 && `Needs the person:\n${bullets(needs)}`,
      );
    },
  },
};
