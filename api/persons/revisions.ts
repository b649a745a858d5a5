import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Person } from './entities.ts';

/**
 * A person's revision counts every change to their connections and tools, and to the network settings.
 * Each call reads it with the token, so those records can be kept in memory and still never be stale.
 */
@Injectable()
export class Revisions {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
  ) {}

  /** Runs a change to a person's connections or tools in a transaction, one at a time for that person. */
  revise<T>(personId: string, change: () => Promise<T>): Promise<T> {
    return this.db.exclusively(`person:${personId}`, async () => {
      const result = await change();
      await this.db.update(Person, { id: personId }, { revision: raw('revision + 1') });
      await this.notices.send(`person:${personId}`);
      return result;
    });
  }

  async reviseEveryone(): Promise<void> {
    await this.db.update(Person, {}, { revision: raw('revision + 1') });
  }
}
