import { z } from 'zod';
import { capability, id, listOf, moment } from './capability.ts';

export const door = z.enum(['mcp', 'rest']);
export type Door = z.infer<typeof door>;

export const listUses = capability({
  name: 'list_uses',
  description: 'The latest calls of one agent, or of all yours, newest first. `result` is `ok` or an error code.',
  route: 'GET /uses',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ agentId: id.optional(), before: moment.optional() }),
  output: listOf(
    z.object({ agentId: z.string(), token: z.string(), door, action: z.string(), result: z.string(), at: moment }),
  ),
});

export const countUses = capability({
  name: 'count_uses',
  description: "An agent's calls and errors on each of the last 14 days (UTC), oldest first.",
  route: 'GET /agents/:id/calls',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: listOf(z.object({ day: z.iso.date(), calls: z.number(), errors: z.number() })),
});
