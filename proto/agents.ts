import { z } from 'zod';
import { capability, id, moment, name, noInput, pageOf, paging, permission } from './capability.ts';
import { limits } from './limits.ts';

/** Where an agent was made: New agent, Settings → Tokens, Connect Claude Code, or a product's consent. */
export const agentOrigin = z.enum(['agents', 'settings', 'claude_code', 'oauth']);
export type AgentOrigin = z.infer<typeof agentOrigin>;

export const agentView = z.object({
  id: z.string(),
  name: z.string(),
  origin: agentOrigin,
  permissions: z.array(permission),
  scope: z.array(z.string()),
  workingSetCap: z.number(),
  idleDays: z.number(),
  /** Null for an agent that only OAuth clients hold. */
  token: z.object({ prefix: z.string(), lastFour: z.string() }).nullable(),
  /** The products that connected as this agent by OAuth. */
  harnesses: z.array(z.string()),
  createdAt: moment,
  lastUsedAt: moment.nullable(),
  revokedAt: moment.nullable(),
});
export type AgentView = z.infer<typeof agentView>;

const distinct = <T>(values: T[]) => [...new Set(values)];

export const agentSettings = z.object({
  name,
  scope: z.array(id).max(limits.connections.perPerson).transform(distinct).optional(),
  permissions: z.array(permission).min(1, 'Choose at least one permission.').transform(distinct).optional(),
  workingSetCap: z.coerce.number().int().min(1).max(limits.agents.workingSetCapMax).optional(),
  idleDays: z.coerce.number().int().min(1).max(limits.agents.idleDaysMax).optional(),
});
export type AgentSettings = z.infer<typeof agentSettings>;

const agentWithToken = agentView.extend({ token: z.string() });

export const createAgent = capability({
  name: 'create_agent',
  description: 'Makes an agent, with the `tools` permission unless others are given. Its token is shown this once.',
  route: 'POST /agents',
  access: { person: 'person' },
  effect: 'write',
  input: agentSettings.extend({ origin: z.enum(['agents', 'settings']).default('agents') }),
  output: agentWithToken,
});

export const connectClaudeCode = capability({
  name: 'connect_claude_code',
  description: 'Gives your one Claude Code agent, which has every permission, a new token in place of its last.',
  route: 'POST /claude-code',
  access: { person: 'person' },
  effect: 'write',
  input: noInput,
  output: agentWithToken,
});

export const listAgents = capability({
  name: 'list_agents',
  description: 'Your agents, newest first, the revoked ones last.',
  route: 'GET /agents',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({
    ...paging,
    origin: agentOrigin.optional(),
    query: name.optional(),
    connectionId: id.optional().describe('Only those that may use this connection'),
  }),
  output: pageOf(agentView),
});

export const getAgent = capability({
  name: 'get_agent',
  description: 'One agent.',
  route: 'GET /agents/:id',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: agentView,
});

export const updateAgent = capability({
  name: 'update_agent',
  description: "Changes an agent's name, scope, permissions, cap or idle window, from its next call.",
  route: 'PATCH /agents/:id',
  access: { person: 'person' },
  effect: 'write',
  input: agentSettings.partial().extend({ id }),
  output: agentView,
});

export const revokeAgent = capability({
  name: 'revoke_agent',
  description: 'Stops an agent at once and cancels its pending actions. Its records stay.',
  route: 'DELETE /agents/:id',
  access: { person: 'person' },
  effect: 'destructive',
  input: z.object({ id }),
  output: agentView,
});
