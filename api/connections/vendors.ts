import { Injectable } from '@nestjs/common';
import { OauthVendor } from '../../core/calls/oauth-vendor.ts';
import type { VendorAccess } from '../../core/calls/request.ts';
import { Vendor } from '../../core/calls/vendor.ts';
import { Database } from '../database/database.ts';
import { perRevision } from '../persons/revisions.ts';
import { Settings } from '../persons/settings.ts';
import { notFound } from '../platform/input.ts';
import { Vault } from '../vault/vault.ts';
import { Connection } from './entities.ts';
import { Grants } from './grants.ts';
import { credentialOf, isOauth } from './settings.ts';

export type VendorLine = Pick<Vendor, 'send' | 'read' | 'owns' | 'requireOwn'>;

/** The one place where a connection's secret is opened. */
@Injectable()
export class Vendors {
  /** `of` a connection by its id, kept while its person's revision stands. */
  readonly kept = perRevision(500, async ({ personId }, id) =>
    this.of((await this.db.em.findOne(Connection, { id, personId })) ?? notFound('connection')),
  );

  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    private readonly settings: Settings,
    private readonly grants: Grants,
  ) {}

  accessTo({ vendor, settings, secret }: Connection): VendorAccess {
    const { baseUrl, hosts, headers } = settings;
    return {
      baseUrl,
      hosts,
      headers,
      credential: credentialOf(vendor, settings, secret ? this.vault.unseal(secret) : undefined),
    };
  }

  /** Sends requests through the guard with the credential, and masks it in what comes back. */
  async of(connection: Connection): Promise<VendorLine> {
    const [egress, access] = [await this.settings.egress(), this.accessTo(connection)];
    if (!isOauth(connection.settings)) return new Vendor(egress, access);
    const otherSecrets = [this.grants.clientOf(connection).secret ?? ''];
    return new OauthVendor(egress, { ...access, otherSecrets }, (rejected) =>
      this.grants.tokensOf(connection, rejected),
    );
  }
}
