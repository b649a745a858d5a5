import { EventEmitter } from 'node:events';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Client } from 'pg';
import { required } from '../platform/environment.ts';
import { whenUp } from '../platform/lifecycle.ts';
import { Database } from './database.ts';

/** A subject and its id, such as `job:<id>`. */
export type Topic = `${string}:${string}`;

/** Tells every process that something changed. A notice only wakes its listeners, who then read the database. */
@Injectable()
export class Notices implements OnModuleInit, OnModuleDestroy {
  private readonly topics = new EventEmitter().setMaxListeners(0);
  private client?: Client;
  private closing = false;

  constructor(private readonly db: Database) {}

  async onModuleInit(): Promise<void> {
    const client = await whenUp('PostgreSQL', () => this.listen());
    this.client = client;
    client.once('end', () => this.closing || this.onModuleInit());
    // Notices may have been missed while there was no connection.
    this.wakeAll();
  }

  async onModuleDestroy(): Promise<void> {
    this.endWaits();
    await this.client?.end();
  }

  /** For a shutdown: every held call answers now with what it has. */
  endWaits(): void {
    this.closing = true;
    this.wakeAll();
  }

  /** Inside a transaction, it goes out with the commit. */
  send(topic: Topic): Promise<void> {
    return this.db.notify(topic);
  }

  /** Returns the function that stops listening. */
  on(topic: Topic, wake: () => void): () => void {
    this.topics.on(topic, wake);
    return () => this.topics.off(topic, wake);
  }

  /** Reads at once and after each notice, until the value will do or the time is up. Returns the last value read. */
  async until<T>(topic: Topic, ms: number, read: () => Promise<T>, willDo: (value: T) => boolean): Promise<T> {
    let woken = Promise.withResolvers<void>();
    let timeUp = ms <= 0;
    const stop = this.on(topic, () => woken.resolve());
    const timer = setTimeout(() => {
      timeUp = true;
      woken.resolve();
    }, ms);
    try {
      for (;;) {
        const value = await read();
        if (willDo(value) || timeUp || this.closing) return value;
        await woken.promise;
        woken = Promise.withResolvers();
      }
    } finally {
      clearTimeout(timer);
      stop();
    }
  }

  private async listen(): Promise<Client> {
    const client = new Client({ connectionString: required('DATABASE_URL'), keepAlive: true });
    client.on('error', () => client.end());
    client.on('notification', ({ payload = '' }) => this.topics.emit(payload));
    await client.connect();
    await client.query('listen graft');
    return client;
  }

  private wakeAll(): void {
    for (const topic of this.topics.eventNames()) this.topics.emit(topic);
  }
}
