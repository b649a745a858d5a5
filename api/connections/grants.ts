import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { clientTokens, isDue, type OauthClient, renewTokens, type Tokens } from '../../core/calls/grants.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { sealedColumn, table } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Settings } from '../persons/settings.ts';
import { sha256 } from '../vault/cipher.ts';
import { Vault } from '../vault/vault.ts';
import { type Connection, connectionColumn } from './entities.ts';
import { destinationOf } from './settings.ts';

/** The tokens that a vendor gave a connection. */
const VendorGrant = table(
  defineEntity({
    name: 'VendorGrant',
    properties: {
      connectionId: () => connectionColumn().primary(),
      /** What the tokens were given for; under other terms they are not used. */
      terms: p.text(),
      tokens: sealedColumn().nullable(),
      /** The vendor refused the last renewal. */
      dead: p.boolean().default(false),
      /** Held by the process that renews. It is no lock, so that a slow vendor ties up no database connection. */
      leasedUntil: p.datetime().nullable(),
    },
  }),
);
type VendorGrant = InferEntity<typeof VendorGrant>;

/** A grant may take two requests. */
const LEASE_MS = 3 * limits.connections.tokenMs;

export function termsOf({ settings, secret }: Connection): string {
  const { scheme, clientId, scopes } = settings;
  return sha256(JSON.stringify([destinationOf(settings), clientId, scopes, scheme === 'oauth_client' && secret]));
}

const isLeased = (grant: VendorGrant | null) => Number(grant?.leasedUntil) > Date.now();

/** Keeps the OAuth tokens of connections. A refresh token may work once only, so one process renews at a time. */
@Injectable()
export class Grants {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly notices: Notices,
    private readonly settings: Settings,
  ) {}

  clientOf({ settings: { clientId = '', tokenUrl = '', scopes }, secret }: Connection): OauthClient {
    return { clientId, tokenUrl, scopes, secret: secret ? this.vault.unseal(secret) : undefined };
  }

  async needsConsent(connection: Connection): Promise<boolean> {
    if (connection.settings.scheme !== 'oauth_code') return false;
    const good = { connectionId: connection.id, terms: termsOf(connection), tokens: { $ne: null }, dead: false };
    return (await this.db.em.count(VendorGrant, good)) === 0;
  }

  async keep(connection: Connection, tokens: Tokens): Promise<void> {
    await this.db.em.upsert(VendorGrant, { connectionId: connection.id, ...this.holding(connection, tokens) });
    await this.notices.send(`grant:${connection.id}`);
  }

  async tokensOf(connection: Connection, rejected?: Tokens): Promise<Tokens> {
    const connectionId = connection.id;
    const read = () => this.db.em.findOne(VendorGrant, { connectionId });
    for (;;) {
      const grant = await this.notices.until(`grant:${connectionId}`, LEASE_MS, read, (now) => !isLeased(now));
      if (isLeased(grant)) {
        throw new Refusal('unavailable', `The token of ${connection.vendor} is being renewed. Try again.`);
      }
      const sealed = grant?.terms === termsOf(connection) && grant.tokens;
      const held: Tokens | undefined = sealed ? JSON.parse(this.vault.unseal(sealed)) : undefined;
      if (held && held.accessToken !== rejected?.accessToken && !isDue(held)) return held;
      if (!grant) await this.db.em.upsert(VendorGrant, { connectionId, terms: '' }, { onConflictAction: 'ignore' });
      const leasedUntil = new Date(Date.now() + LEASE_MS);
      const asRead = { connectionId, tokens: grant?.tokens ?? null, leasedUntil: grant?.leasedUntil ?? null };
      if (await this.db.update(VendorGrant, asRead, { leasedUntil })) return this.renew(connection, held, leasedUntil);
    }
  }

  private async renew(connection: Connection, held: Tokens | undefined, leasedUntil: Date): Promise<Tokens> {
    const { id: connectionId, vendor } = connection;
    // A consent that ends meanwhile takes the lease away, and its tokens stand.
    const leased = { connectionId, leasedUntil };
    try {
      const tokens = await this.fetchTokens(connection, held);
      await this.db.update(VendorGrant, leased, this.holding(connection, tokens));
      return tokens;
    } catch (error) {
      const dead = isRefusal(error, 'credential_missing');
      await this.db.update(VendorGrant, leased, { leasedUntil: null, dead });
      if (!dead) throw error;
      const next = `Call request_credential, or mend ${vendor} under Connections.`;
      throw new Refusal('credential_missing', `${error.message} ${next}`, { connectionId, cause: error.message });
    } finally {
      await this.notices.send(`grant:${connectionId}`);
    }
  }

  private async fetchTokens(connection: Connection, held: Tokens | undefined): Promise<Tokens> {
    const [egress, client] = [await this.settings.egress(), this.clientOf(connection)];
    const { vendor, settings } = connection;
    if (settings.scheme === 'oauth_client') {
      if (client.secret) return clientTokens(egress, client, held);
      throw new Refusal('credential_missing', `The connection ${vendor} has no client secret yet.`);
    }
    if (held) return renewTokens(egress, client, held);
    throw new Refusal('credential_missing', `The person has not signed in to ${vendor} yet.`);
  }

  private holding(connection: Connection, tokens: Tokens) {
    return {
      terms: termsOf(connection),
      tokens: this.vault.seal(JSON.stringify(tokens)),
      dead: false,
      leasedUntil: null,
    };
  }
}
