import * as z from 'zod';
import { ROLES } from '../address.ts';
import { claimOf } from '../duties.ts';
import { BadInput } from '../errors.ts';
import { type Line, timeOf } from '../line.ts';
import { message } from '../message.ts';
import type { Permission, State } from '../state.ts';

function findPermission(state: State, id: string): Permission {
  const permission = state.permissions.find((each) => each.id === id.trim().toLowerCase());
  if (!permission)
    throw new BadInput(`No role is waiting on a permission called "${id}". \`quintet status\` lists them.`);
  return permission;
}

function close(state: State, line: Line<{ permission: string }>): void {
  state.permissions = state.permissions.filter(({ id }) => id !== line.payload.permission);
}

export const permissionMessages = {
  'permission-requested': message({
    help: 'A role waits on a permission prompt.',
    from: ROLES,
    internal: true,
    input: () => z.object({ tool: z.string(), summary: z.string() }),
    adds: () => z.object({ permission: z.string() }),
    decide: ({ state, from }) => ({
      to: 'human',
      story: claimOf(state, from)?.story,
      adds: { permission: `p${state.counts.permissions + 1}` },
    }),
    evolve(state, line) {
      const { tool, summary, permission: id = '' } = line.payload;
      state.counts.permissions += 1;
      state.permissions.push({
        id,
        agent: line.from,
        story: line.story,
        tool,
        summary,
        seq: line.seq,
        since: timeOf(line),
      });
    },
  }),

  'permission-answered': message({
    help: 'Grant or deny the permission that a role waits on.',
    from: ['human'],
    input: () => z.object({ permission: z.string(), allow: z.boolean(), reason: z.string().optional() }),
    adds: () => z.object({ permission: z.string() }),
    decide({ state, input }) {
      const { id, agent, story } = findPermission(state, input.permission);
      return { to: agent, story, adds: { permission: id } };
    },
    evolve: close,
  }),

  'permission-closed': message({
    help: 'A permission prompt went away: it was answered in its own terminal, or its turn ended.',
    from: ROLES,
    internal: true,
    input: () => z.object({ permission: z.string() }),
    decide: ({ state, input }) => ({ to: 'human', story: findPermission(state, input.permission).story }),
    evolve: close,
  }),

  'guard-denied': message({
    help: 'A guard denied a tool call.',
    from: ROLES,
    internal: true,
    input: () => z.object({ guard: z.string(), tool: z.string(), reason: z.string() }),
    decide: ({ state, from }) => ({ to: 'clerk', story: claimOf(state, from)?.story }),
  }),
};
