import { hash, randomInt } from 'node:crypto';
import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { suppliedBy } from '../../core/calls/vendor.ts';
import { type Rows, readAside } from '../../core/specs/reader.ts';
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
import { Connection, Spec } from './entities.ts';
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

// Prepared, since the ORM would inline and escape megabytes. It stores nothing for a connection that was removed.
const INSERT_OPERATIONS = `
  insert into spec_operation (connection_id, edition, key, operation_id, summary, effect, base, operation)
  select $1, $2, head->>0, head->>1, head->>2, head->>3, head->>4, line::json
  from rows from (jsonb_array_elements($3), string_to_table($4, E'\\n')) as part (head, line)
  where exists (select from connection where id = $1 for key share)
  on conflict do nothing`;

// Earlier editions, and the parts of a reading that failed or was overtaken.
const DELETE_UNUSED = `
  delete from spec_operation as unused using spec
  where spec.connection_id = $1 and spec.state <> 'reading'
    and unused.connection_id = $1 and unused.edition <> spec.edition`;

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

  /** Does one reading. It is not put in use if it has ended, or a later one was asked for, meanwhile. */
  async read(connectionId: string, reading: number, lastTry: boolean): Promise<void> {
    const due = { connectionId, reading, state: 'reading' } as const;
    const asked = await this.db.em.findOne(Spec, due, { populate: ['text'] });
    const connection = await this.db.em.findOne(Connection, connectionId);
    if (!asked || !connection) return;
    const { baseUrl, hosts, specUrl } = connection.settings;
    const vendor = await this.vendors.of(connection);
    const context = {
      vendor: connection.vendor,
      baseUrl,
      hosts,
      supplied: suppliedBy(this.vendors.accessTo(connection)),
    };
    const compiledFor = hash('sha256', JSON.stringify([version, context, specUrl]));
    const [knownFor, knownHash] = asked.digest?.split(':') ?? [];
    const known = knownFor === compiledFor ? { hash: knownHash, url: asked.url ?? undefined } : undefined;
    const foundAt = asked.problem ? undefined : known?.url;
    const evenInPart = lastTry && !asked.edition;
    const request = { ...context, specUrl, foundAt, evenInPart, text: asked.text ?? undefined };
    // Each attempt has its own, so that parts of two versions of a spec are never taken for one.
    const edition = randomInt(1, 2 ** 31);
    const spec = await readAside({ request, knownHash: known?.hash }, vendor.read, (rows) =>
      this.store(connectionId, edition, rows),
    );
    const digest = `${compiledFor}:${spec.hash}`;
    const read = { state: 'ready', problem: null, readAt: new Date(), url: spec.url ?? null, digest } as const;
    if (!spec.facts) {
      await this.db.update(Spec, due, read);
      return this.ended(connectionId);
    }

    const facts = { ...spec.facts, title: storable(spec.facts.title) };
    const searchIndex = JSON.stringify(spec.index);
    await this.revisions.revise(connection.personId, async () => {
      if (await this.db.update(Spec, due, { ...read, edition, ...facts })) {
        await this.db.bound('update spec set search_index = $2 where connection_id = $1', [connectionId, searchIndex]);
      }
      await this.ended(connectionId);
    });
  }

  async fail(connectionId: string, problem: string, reading?: number): Promise<void> {
    await this.db.update(
      Spec,
      { connectionId, state: 'reading', ...(reading && { reading }) },
      { state: 'failed', problem: storable(problem), readAt: new Date() },
    );
    await this.ended(connectionId);
  }

  private async ended(connectionId: string): Promise<void> {
    await this.db.bound(DELETE_UNUSED, [connectionId]);
    await this.notices.send(`spec:${connectionId}`);
  }

  private store(connectionId: string, edition: number, { heads, lines }: Rows): Promise<unknown> {
    const columns = heads.map(({ key, operationId, summary, effect, base }) =>
      [key, operationId, summary, effect, base].map(storable),
    );
    return this.db.prepared('operations', INSERT_OPERATIONS, [connectionId, edition, JSON.stringify(columns), lines]);
  }
}
