import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { cached } from '../database/cached.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Person } from './entities.ts';

export interface Revised {
  personId: string;
  revision: number;
}

/** Keeps what `load` reads of a person's connections and tools for as long as their revision stands. */
export function perRevision<T>(max: number, load: (at: Revised, key: string) => Promise<T>) {
  const cache = cached<T>(max);
  return (at: Revised, key = '') => cache(`${at.personId}:${at.revision}:${key}`, () => load(at, key));
}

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
