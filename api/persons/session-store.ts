import { callbackify } from 'node:util';
import { Injectable } from '@nestjs/common';
import { type SessionData, Store } from 'express-session';
import { limits } from '../../proto/limits.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import { sha256 } from '../vault/cipher.ts';
import { Session } from './entities.ts';

declare module 'express-session' {
  interface SessionData {
    passport?: { user?: string };
    userAgent?: string;
    /** Of the key of the browser that signed in on the console. */
    keyHash?: string;
  }
}

const oldest = () => new Date(Date.now() - limits.persons.sessionMs);
const ignore = () => {};

/** Keeps the sessions of signed-in persons, by the hash of their id, so that a dump of the database opens none. */
@Injectable()
export class SessionStore extends Store {
  constructor(
    private readonly db: Database,
    sweeps: Sweeps,
  ) {
    super();
    sweeps.add('sessions', () => db.em.nativeDelete(Session, { createdAt: { $lt: oldest() } }));
  }

  get(id: string, done: (error: unknown, session?: SessionData | null) => void): void {
    const where = { id: sha256(id), createdAt: { $gte: oldest() } };
    callbackify(async () => (await this.db.em.findOne(Session, where))?.data)(done);
  }

  set(id: string, data: SessionData, done: (error?: unknown) => void = ignore): void {
    const personId = data.passport?.user;
    const row = { id: sha256(id), personId, data: JSON.parse(JSON.stringify(data)) };
    callbackify(async () => personId && (await this.db.em.upsert(Session, row)))(done);
  }

  destroy(id: string, done: (error?: unknown) => void = ignore): void {
    callbackify(() => this.db.em.nativeDelete(Session, { id: sha256(id) }))(done);
  }
}
