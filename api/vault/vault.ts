import { defineEntity, p } from '@mikro-orm/core';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Refusal } from '../../proto/errors.ts';
import { sealedColumn, table } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { required } from '../platform/environment.ts';
import { deriveKey, seal, unseal } from './cipher.ts';

/** One row that the first start sealed, by which a later start knows its key to be right. */
const KeyCheck = table(
  defineEntity({ name: 'KeyCheck', properties: { id: p.text().primary(), sealed: sealedColumn() } }),
);

/** Encrypts secrets at rest. */
@Injectable()
export class Vault implements OnModuleInit {
  private readonly key = this.keyFor('vault');

  constructor(private readonly db: Database) {}

  async onModuleInit(): Promise<void> {
    await this.db.em.upsert(KeyCheck, { id: 'vault', sealed: this.seal('vault') }, { onConflictAction: 'ignore' });
    const { sealed } = await this.db.em.findOneOrFail(KeyCheck, 'vault');
    try {
      this.unseal(sealed);
    } catch {
      const message = 'The secret key is not the one that encrypted this database. Set GRAFT_SECRET_KEY to that key.';
      throw new Refusal('wrong_state', message);
    }
  }

  seal(text: string): string {
    return seal(this.key, text);
  }

  unseal(sealed: string): string {
    return unseal(this.key, sealed);
  }

  /** A key for signing something else, such as cookies. */
  keyFor(purpose: string): Buffer {
    return deriveKey(required('GRAFT_SECRET_KEY'), purpose);
  }
}
