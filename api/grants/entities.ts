import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type { Permission } from '../../proto/capability.ts';
import type { ClientView } from '../../proto/oauth.ts';
import { agentColumn } from '../agents/entities.ts';
import { idColumn, nowColumn, ownedBy, sealedColumn, table } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';

/** What a consent is given to. */
const terms = () => ({
  clientId: p.text(),
  /** Those of all the client's redirect addresses. */
  origins: p.json<string[]>(),
  /** The most that its tokens can do, whatever the agent may. */
  permissions: p.json<Permission[]>(),
  createdAt: nowColumn(),
});

/** One consent: a client's right to be an agent. Its access tokens are Token rows. */
export const OauthGrant = table(
  defineEntity({
    name: 'OauthGrant',
    properties: {
      id: idColumn(),
      agentId: () => agentColumn().index(),
      ...terms(),
      /** Refresh tokens form one chain, and this is the number of the one that is current. */
      rotations: p.integer().default(0),
      rotatedAt: p.datetime().nullable(),
    },
  }),
);
export type OauthGrant = InferEntity<typeof OauthGrant>;

/** A client's request for consent, once the browser that began it has shown whose it is. */
export const OauthAuthorization = table(
  defineEntity({
    name: 'OauthAuthorization',
    properties: {
      id: idColumn(),
      personId: () => personColumn(),
      /** oidc-provider's id for the request. It opens nothing without that browser's cookie. */
      interaction: p.text().index(),
      client: p.json<ClientView>(),
      ...terms(),
      answered: p.boolean().default(false),
      /** Set if the answer was yes. */
      grantId: () => ownedBy(OauthGrant, 'grant_id').nullable(),
    },
  }),
);
export type OauthAuthorization = InferEntity<typeof OauthAuthorization>;

/** What oidc-provider stores: registrations, requests under way, codes and refresh tokens. */
export const OauthRecord = table(
  defineEntity({
    name: 'OauthRecord',
    properties: {
      /** The SHA-256 of its kind and id, since a code's or a token's id is the secret itself. */
      hash: p.text().primary(),
      kind: p.text(),
      payload: sealedColumn(),
      grantId: () => ownedBy(OauthGrant, 'grant_id').nullable().index(),
      used: p.boolean().default(false),
      expiresAt: p.datetime().nullable(),
    },
  }),
);
