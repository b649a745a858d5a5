import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type { AgentOrigin } from '../../proto/agents.ts';
import type { Permission } from '../../proto/capability.ts';
import { idColumn, nowColumn, ownedBy, table } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';

export const Agent = table(
  defineEntity({
    name: 'Agent',
    properties: {
      id: idColumn(),
      personId: () => personColumn().index(),
      name: p.text(),
      origin: p.text().$type<AgentOrigin>(),
      permissions: p.json<Permission[]>(),
      scope: p.json<string[]>(),
      workingSetCap: p.integer(),
      idleDays: p.integer(),
      harnesses: p.json<string[]>(),
      createdAt: nowColumn(),
      revokedAt: p.datetime().nullable(),
    },
  }),
);
export type Agent = InferEntity<typeof Agent>;

export const agentColumn = () => ownedBy(Agent, 'agent_id');

/** A static token, or an OAuth grant's access token. */
export const Token = table(
  defineEntity({
    name: 'Token',
    properties: {
      /** Its SHA-256. */
      hash: p.text().primary(),
      agentId: () => agentColumn().index(),
      prefix: p.text(),
      lastFour: p.text(),
      grantId: p.text().nullable().index(),
      /** The grant's client is a chat host whose cards may answer. */
      trusted: p.boolean().default(false),
      /** The grant's scopes, which can only narrow the agent's permissions. */
      permissions: p.json<Permission[]>().nullable(),
      expiresAt: p.datetime().nullable(),
    },
  }),
);
