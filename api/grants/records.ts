import { Injectable } from '@nestjs/common';
import type { AdapterPayload } from 'oidc-provider';
import { limits } from '../../proto/limits.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import { sha256 } from '../vault/cipher.ts';
import { Vault } from '../vault/vault.ts';
import { OauthRecord } from './entities.ts';

const hashOf = (kind: string, id: string) => sha256(`${kind}:${id}`);
const after = (ms: number | null) => (ms === null ? null : new Date(Date.now() + ms));

/** Anyone can register, from any number of addresses. */
const DELETE_CROWD = `
  delete from oauth_record where hash in (
    select hash from oauth_record where kind = 'Client' and expires_at is not null order by expires_at desc offset ?)`;

/** oidc-provider's records, stored so that neither the database nor its key gives away a code or a token. */
@Injectable()
export class OauthRecords {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    sweeps: Sweeps,
  ) {
    sweeps.add('oauth records', async () => {
      await db.em.nativeDelete(OauthRecord, { expiresAt: { $lt: new Date() } });
      await db.em.execute(DELETE_CROWD, [limits.oauth.unusedClients]);
    });
  }

  async save(kind: string, id: string, { jti: _, ...payload }: AdapterPayload, keptMs: number | null): Promise<void> {
    const row = { hash: hashOf(kind, id), kind, grantId: payload.grantId ?? null, expiresAt: after(keptMs) };
    await this.db.em.upsert(OauthRecord, { ...row, payload: this.vault.seal(JSON.stringify(payload)) });
  }

  async find(kind: string, id: string): Promise<AdapterPayload | undefined> {
    const row = await this.db.em.findOne(OauthRecord, hashOf(kind, id));
    return row ? { ...JSON.parse(this.vault.unseal(row.payload)), jti: id, consumed: row.used } : undefined;
  }

  /** Tells whether this call was the one that used it. */
  use(kind: string, id: string): Promise<boolean> {
    return this.db.update(OauthRecord, { hash: hashOf(kind, id), used: false }, { used: true });
  }

  /** Sets how long from now it is kept; null is for good. */
  async keep(kind: string, id: string, keptMs: number | null): Promise<void> {
    await this.db.update(OauthRecord, { hash: hashOf(kind, id) }, { expiresAt: after(keptMs) });
  }

  async remove(kind: string, id: string): Promise<void> {
    await this.db.em.nativeDelete(OauthRecord, hashOf(kind, id));
  }
}
