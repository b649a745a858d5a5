import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { suppliedBy } from '../../core/calls/vendor.ts';
import type { Operation } from '../../core/specs/operation.ts';
import { buildIndex } from '../../core/specs/search/search.ts';
import type { ConnectionView } from '../../proto/connections.ts';
import { minute } from '../../proto/limits.ts';
import { storable } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Revisions } from '../persons/revisions.ts';
import { notFound } from '../platform/input.ts';
import { version } from '../platform/version.ts';
import { Outbox } from '../temporal/outbox.ts';
import { type DrivenRow, Workflows } from '../temporal/workflows.ts';
import { Connection, Spec, SpecOperation } from './entities.ts';
import { Vendors } from './vendors.ts';

export const viewSpec = ({ state, url, title, operations, problem }: Spec): ConnectionView['spec'] => ({
  state,
  operations,
  url: url ?? null,
  title: title ?? null,
  problem: problem ?? null,
});

const driven = (id: string, personId: string): DrivenRow => ({
  type: 'readSpec',
  id,
  personId,
  summary: 'Reading a spec',
});

// Thousands of rows as one parameter: the ORM would inline and escape megabytes.
const INSERT_OPERATIONS = `
  insert into spec_operation (connection_id, edition, key, operation_id, summary, effect, base, operation)
  select $1, $2, r->>0, r->>1, r->>2, r->>3, r->>4, (r->>5)::json from jsonb_array_elements($3) as r
  on conflict do nothing`;

function rowOf(operation: Operation): unknown[] {
  const { key, operationId, summary, effect, plan } = operation;
  return [...[key, operationId, summary, effect, plan.base].map(storable), JSON.stringify(operation)];
}

/** Reads a connection's spec, once for each time that it is asked, and stores its operations and their index. */
@Injectable()
export class SpecReadings {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly workflows: Workflows,
    private readonly revisions: Revisions,
    private readonly vendors: Vendors,
    outbox: Outbox,
  ) {
    outbox.add({
      list: async () =>
        (await db.em.find(Spec, { state: 'reading' })).map((spec) => ({
          ...driven(spec.connectionId, spec.personId),
          due: true,
        })),
      fail: (id, reason) => this.fail(id, reason),
    });
  }

  async of(connectionId: string): Promise<Spec> {
    return (await this.db.em.findOne(Spec, { connectionId })) ?? notFound('connection');
  }

  /** Starts a reading. `text` replaces what the person pasted; null goes back to the spec's address. */
  async ask({ id: connectionId, personId }: Connection, text?: string | null): Promise<void> {
    const again = await this.db.update(Spec, { connectionId }, { state: 'reading', reading: raw('reading + 1'), text });
    if (!again) await this.db.create(Spec, { connectionId, personId, state: 'reading', text });
    this.workflows.drive(driven(connectionId, personId));
  }

  /** The spec once no reading is under way, or as it stands when the time is up. */
  settled(connectionId: string, ms = 5 * minute): Promise<Spec> {
    return this.notices.until(
      `spec:${connectionId}`,
      ms,
      () => this.of(connectionId),
      ({ state }) => state !== 'reading',
    );
  }

  /** The number of the reading that waits to be done, if one does. */
  async due(connectionId: string): Promise<number | null> {
    return (await this.db.em.findOne(Spec, { connectionId, state: 'reading' }))?.reading ?? null;
  }

  /** Does one reading. It stores nothing if a later one was asked for meanwhile. */
  async read(connectionId: string, reading: number): Promise<void> {
    const asked = await this.db.em.findOne(Spec, { connectionId, reading, state: 'reading' }, { populate: ['text'] });
    if (!asked) return;
    // Only a worker reads specs, so the API never loads the parsers.
    const { readSpec } = await import('../../core/specs/read.ts');
    const connection = await this.db.em.findOneOrFail(Connection, connectionId);
    const { baseUrl, hosts, specUrl } = connection.settings;
    const vendor = await this.vendors.of(connection);
    const context = {
      vendor: connection.vendor,
      baseUrl,
      hosts,
      supplied: suppliedBy(this.vendors.accessTo(connection)),
    };
    const compiledFor = hash('sha256', JSON.stringify([version, context, specUrl]));
    const foundAt = (asked.digest?.startsWith(compiledFor) && asked.url) || undefined;
    const spec = await readSpec({ ...context, specUrl, foundAt, text: asked.text ?? undefined }, vendor.read);
    const digest = `${compiledFor}:${spec.hash}`;
    const read = { state: 'ready', problem: null, readAt: new Date(), url: spec.url ?? null, digest } as const;
    if (digest === asked.digest) {
      await this.db.update(Spec, { connectionId, reading }, read);
      return this.notices.send(`spec:${connectionId}`);
    }

    const edition = asked.reading;
    const rows = JSON.stringify(spec.operations.map(rowOf));
    const [, searchIndex] = await Promise.all([
      this.db.prepared('operations', INSERT_OPERATIONS, [connectionId, edition, rows]),
      // PostgreSQL stores the rows while this process builds the index.
      setImmediate().then(() => JSON.stringify(buildIndex(spec.entries))),
    ]);
    const facts = {
      title: storable(spec.title),
      operations: spec.operations.length,
      skipped: spec.skipped,
    };
    await this.revisions.revise(connection.personId, async () => {
      const ready = { ...read, edition, searchIndex, ...facts };
      if (!(await this.db.update(Spec, { connectionId, reading: edition }, ready))) return;
      await this.db.em.nativeDelete(SpecOperation, { connectionId, edition: { $lt: edition } });
      await this.notices.send(`spec:${connectionId}`);
    });
  }

  async fail(connectionId: string, problem: string, reading?: number): Promise<void> {
    await this.db.update(
      Spec,
      { connectionId, state: 'reading', ...(reading && { reading }) },
      { state: 'failed', problem: storable(problem), readAt: new Date() },
    );
    await this.notices.send(`spec:${connectionId}`);
  }
}
