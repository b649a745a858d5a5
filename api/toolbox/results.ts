import { Injectable } from '@nestjs/common';
import { partOfKept } from '../../core/calls/results/aside.ts';
import type { Whole } from '../../core/calls/results/fit.ts';
import { asBuffer } from '../../core/threads/asking.ts';
import type { Input } from '../../proto/capability.ts';
import { limits } from '../../proto/limits.ts';
import { readResult } from '../../proto/results.ts';
import { Connections } from '../connections/connections.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { KeptResult } from './entities.ts';

const { keptMs, keptPerAgent, keptBytesPerAgent } = limits.results;

// Prepared, since the ORM would inline megabytes as text.
const KEEP = `insert into kept_result (agent_id, connection_id, content_type, bytes, content) values ($1, $2, $3, $4, $5) returning id`;
const MAKE_ROOM = `
  delete from kept_result where id in (
    select id from (
      select id, sum(bytes) over newest as held, row_number() over newest as place
      from kept_result where agent_id = $1 window newest as (order by created_at desc)
    ) ranked where held > $2 or place > $3)`;

const oldest = () => new Date(Date.now() - keptMs);

/** What does not fit an agent's context is kept for a day, to be read in parts. */
@Injectable()
export class Results {
  constructor(
    private readonly db: Database,
    private readonly connections: Connections,
    sweeps: Sweeps,
  ) {
    sweeps.add('results', () => db.em.nativeDelete(KeptResult, { createdAt: { $lt: oldest() } }));
  }

  /** Gives the result's id. */
  async keep({ agentId }: AgentActor, connectionId: string, { content, contentType }: Whole) {
    const values = [agentId, connectionId, contentType, content.length, content];
    const [row] = await this.db.prepared<{ id: string }>('keep-result', KEEP, values);
    await this.db.prepared('make-room', MAKE_ROOM, [agentId, keptBytesPerAgent, keptPerAgent]);
    return row?.id;
  }

  @Serves(readResult)
  async read(agent: AgentActor, { resultId: id, ...place }: Input<typeof readResult>) {
    const { connectionId, contentType = null } =
      (await this.db.em.findOne(KeptResult, { id, agentId: agent.agentId, createdAt: { $gte: oldest() } })) ??
      notFound('result', 'Results are kept for a day; call the tool again.');
    await this.connections.usable(agent, connectionId);
    const { data, ...about } = await partOfKept(id, place, async () => {
      const { content } = await this.db.em.findOneOrFail(KeptResult, id, { fields: ['content'] });
      return { content: asBuffer(content), contentType };
    });
    return { resultId: id, truncated: about.more.length > 0, ...about, data };
  }
}
