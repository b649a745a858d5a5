import { defineEntity, p } from '@mikro-orm/core';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import type { Input, Output } from '../../proto/capability.ts';
import { limits } from '../../proto/limits.ts';
import { type countUses, type Door, listUses } from '../../proto/uses.ts';
import { batched } from '../database/batched.ts';
import { table } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import type { AgentActor, PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { inBackground } from '../platform/log.ts';

// Every call adds a row, so the table has no foreign key to check.
const Use = table(
  defineEntity({
    name: 'Use',
    properties: {
      id: p.bigint('number').primary(),
      personId: p.uuid(),
      agentId: p.uuid(),
      token: p.text(),
      door: p.text().$type<Door>(),
      action: p.text(),
      result: p.text(),
      at: p.datetime(),
    },
    indexes: [{ properties: ['agentId', 'at'] }, { properties: ['personId', 'at'] }],
  }),
);

type Row = [personId: string, agentId: string, token: string, door: Door, action: string, result: string, at: number];

const INSERT = `
  insert into "use" (person_id, agent_id, token, door, action, result, at)
  select (r->>0)::uuid, (r->>1)::uuid, r->>2, r->>3, r->>4, r->>5, to_timestamp((r->6)::float8 / 1000)
  from jsonb_array_elements($1) as r`;

const READS_GAP_MS = 200;

/** The log of what each token did. It never holds arguments or secrets. */
@Injectable()
export class Uses implements BeforeApplicationShutdown {
  private readonly insert = (rows: Row[]) => this.db.prepared('uses', INSERT, [JSON.stringify(rows)]);
  private readonly logChange = batched(this.insert);
  private readonly logRead = batched(this.insert, READS_GAP_MS);
  private reads: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly db: Database,
    sweeps: Sweeps,
  ) {
    sweeps.add('uses', () => db.em.nativeDelete(Use, { at: { $lt: new Date(Date.now() - limits.agents.useKeptMs) } }));
  }

  /** For a change, gives the write to wait for; a read joins the next batch. */
  record({ personId, agentId, token, use }: AgentActor, result: string): Promise<unknown> | undefined {
    // The name may be whatever a caller sent, and one that cannot be stored would sink its whole batch.
    const action = use.action.slice(0, 100).replace(/[^\x20-\x7e]/g, '?');
    const row: Row = [personId, agentId, token, use.door, action, result, Date.now()];
    if (use.change) return this.logChange(row);
    const batch = this.logRead(row);
    if (batch !== this.reads) inBackground('write the use log', batch);
    this.reads = batch;
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.allSettled([this.reads]);
  }

  @Serves(listUses)
  async list({ personId }: PersonActor, { agentId, before }: Input<typeof listUses>) {
    await Promise.allSettled([this.reads]);
    const where = { personId, ...(agentId && { agentId }), ...(before && { at: { $lt: new Date(before) } }) };
    const rows = await this.db.em.find(Use, where, { orderBy: { at: 'desc' }, limit: limits.request.pageSize });
    return {
      items: rows.map(({ agentId, token, door, action, result, at }) => ({
        agentId,
        token,
        door,
        action,
        result,
        at: at.toISOString(),
      })),
    };
  }

  /** An agent's calls and errors on each of the last 14 days. */
  daily(agentId: string) {
    return this.db.em.execute<Output<typeof countUses>['items']>(
      `select to_char(day, 'YYYY-MM-DD') as day, calls::int, errors::int
       from generate_series(13, 0, -1) as ago,
         lateral (select date_trunc('day', now() at time zone 'utc') - ago * interval '1 day' as day) as days,
         lateral (select count(*) as calls, count(*) filter (where result <> 'ok') as errors from "use"
           where agent_id = ?
             and at >= day at time zone 'utc' and at < (day + interval '1 day') at time zone 'utc') as counts
       order by ago desc`,
      [agentId],
    );
  }

  /** When each of these agents last called. */
  async latest(agentIds: string[]): Promise<Map<string, Date | null>> {
    const rows = await this.db.em.execute<{ id: string; at: string | null }[]>(
      'select id, (select max(at) from "use" where agent_id = agents.id) as at from unnest(?::uuid[]) as agents (id)',
      [`{${agentIds}}`],
    );
    return new Map(rows.map(({ id, at }) => [id, at ? new Date(at) : null]));
  }
}
