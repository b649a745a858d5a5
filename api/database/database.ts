import { AsyncLocalStorage } from 'node:async_hooks';
import type { EntityData, EntityName, FilterQuery, RequiredEntityData } from '@mikro-orm/core';
import type { EntityManager, MikroORM } from '@mikro-orm/postgresql';
import type { OnApplicationShutdown } from '@nestjs/common';
import { CompiledQuery } from 'kysely';
import type { Pool, QueryResultRow } from 'pg';

interface Transaction {
  em: EntityManager;
  locks: Set<string>;
  topics: Set<string>;
  committed: (() => void)[];
}

/** Inside a JSON value the ORM would store null for whatever is undefined. */
const asJson = (value: unknown): unknown =>
  Array.isArray(value) || value?.constructor === Object ? JSON.parse(JSON.stringify(value)) : value;

const notify = (em: EntityManager, topics: string[]) =>
  em.execute("select pg_notify('graft', topic) from unnest(array[?]) as topic", [topics]);

/** The records. Rows that it returns are snapshots: change them with `update`. */
export class Database implements OnApplicationShutdown {
  private readonly current = new AsyncLocalStorage<Transaction>();

  constructor(
    private readonly orm: MikroORM,
    private readonly pool: Pool,
  ) {}

  /** Joins the caller's transaction, if there is one. */
  get em(): EntityManager {
    return (this.current.getStore()?.em ?? this.orm.em).fork({ keepTransactionContext: true });
  }

  /** Inserts a row and returns it with its defaults. */
  async create<T extends object>(entity: EntityName<T>, data: RequiredEntityData<T>): Promise<T> {
    const { em } = this;
    const row = em.create(entity, data);
    await em.flush();
    return row;
  }

  /** Sets the fields that are not undefined, and tells whether any row matched. */
  async update<T extends object>(
    entity: EntityName<T>,
    where: FilterQuery<NoInfer<T>>,
    changes: EntityData<NoInfer<T>>,
  ): Promise<boolean> {
    const given = Object.entries(changes).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, asJson(value)]],
    );
    if (given.length === 0) return (await this.em.count(entity, where)) > 0;
    return (await this.em.nativeUpdate(entity, where, Object.fromEntries(given) as EntityData<T>)) > 0;
  }

  /** All that `work` does through this service commits or rolls back together. A nested call joins the outer one. */
  async transaction<T>(work: () => Promise<T>): Promise<T> {
    if (this.current.getStore()) return work();
    const committed: Transaction['committed'] = [];
    const result = await this.em.transactional(async (em) => {
      const topics = new Set<string>();
      const done = await this.current.run({ em, locks: new Set(), topics, committed }, work);
      if (topics.size > 0) await notify(em, [...topics]);
      return done;
    });
    for (const then of committed) then();
    return result;
  }

  /** A transaction that no other with the same key runs beside, on any process. */
  exclusively<T>(key: string, work: () => Promise<T>): Promise<T> {
    return this.transaction(async () => {
      const locks = this.current.getStore()?.locks;
      if (!locks?.has(key)) await this.em.execute('select pg_advisory_xact_lock(hashtextextended(?, 0))', [key]);
      locks?.add(key);
      return work();
    });
  }

  /** Tells every listener, with the commit of the caller's transaction if there is one. */
  async notify(topic: string): Promise<void> {
    const topics = this.current.getStore()?.topics;
    if (topics) topics.add(topic);
    else await notify(this.em, [topic]);
  }

  /** Runs once the caller's transaction has committed; at once, outside one. */
  afterCommit(then: () => void): void {
    const transaction = this.current.getStore();
    if (transaction) transaction.committed.push(then);
    else then();
  }

  /** A prepared statement, outside any transaction, for the few queries on the path of every call. */
  async prepared<Row extends QueryResultRow>(name: string, text: string, values: unknown[]): Promise<Row[]> {
    return (await this.pool.query<Row>({ name, text, values })).rows;
  }

  /** A statement in the caller's transaction whose values are sent apart. The ORM would inline and escape them. */
  async bound(text: string, values: unknown[]): Promise<void> {
    await this.em.getKysely().executeQuery(CompiledQuery.raw(text, values));
  }

  onApplicationShutdown(): Promise<void> {
    return this.orm.close();
  }
}
