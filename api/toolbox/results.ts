import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { parseJson } from '../../core/calls/json.ts';
import { fits, type Part, partOf, valueAt } from '../../core/calls/parts.ts';
import type { Answer, Binary } from '../../core/calls/reply.ts';
import { fieldsOf, select } from '../../core/calls/select.ts';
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

const { wholeSize, previewSize, inlineBytes, keptMs, keptPerAgent, keptBytesPerAgent } = limits.results;

// Prepared, since the ORM would inline megabytes as text.
const KEEP = `insert into kept_result (agent_id, connection_id, content_type, bytes, content) values ($1, $2, $3, $4, $5) returning id`;
const MAKE_ROOM = `
  delete from kept_result where id in (
    select id from (
      select id, sum(bytes) over newest as held, row_number() over newest as place
      from kept_result where agent_id = $1 window newest as (order by created_at desc)
    ) ranked where held > $2 or place > $3)`;

/** Spares the usual reply a walk over its value. */
export const isSmall = ({ json }: Answer): boolean => json !== undefined && json.length <= wholeSize;

const oldest = () => new Date(Date.now() - keptMs);

function selected(data: unknown, paths: string[] | undefined): { data: unknown; warning?: string } {
  if (!paths?.length) return { data };
  const { data: kept, unmatched } = select(data, paths);
  if (unmatched.length === 0) return { data: kept };
  const fields = fieldsOf(data).join(', ') || 'no fields';
  return {
    data: kept,
    warning: `The result has no ${unmatched.join(', ')}. It has ${fields}. read_result can select again.`,
  };
}

function partOfBytes(content: Buffer, contentType: string, offset: number): Part {
  // A multiple of three, so that the parts' base64 can be joined.
  const end = offset + Math.floor(wholeSize / 4) * 3;
  const data: Binary = { contentType, bytes: content.length, base64: content.subarray(offset, end).toString('base64') };
  return { data, more: end < content.length ? [{ path: '', offset: end, total: content.length }] : [] };
}

/** Fits a tool's answer to an agent's context. What does not fit is kept for a day, to be read in parts. */
@Injectable()
export class Results {
  /** A result never changes, and reading it through would otherwise parse all of it for each part. */
  private readonly opened = new LRUCache<string, { value: unknown }>({
    maxSize: 2 * limits.egress.replyBytes,
    ttl: limits.results.openMs,
    ttlAutopurge: true,
  });

  constructor(
    private readonly db: Database,
    private readonly connections: Connections,
    sweeps: Sweeps,
  ) {
    sweeps.add('results', () => db.em.nativeDelete(KeptResult, { createdAt: { $lt: oldest() } }));
  }

  /** The fields of a call's result. A cut value is never under `data`, where a program would take it for the whole. */
  async fitted(
    agent: AgentActor,
    connectionId: string,
    answer: Answer,
    paths?: string[],
  ): Promise<Record<string, unknown>> {
    if (answer.bytes) {
      const { contentType, bytes, base64 } = answer.data as Binary;
      const resultId = await this.keep(agent, connectionId, answer.bytes, contentType);
      if (bytes <= inlineBytes) return { data: { contentType, bytes, base64 }, resultId };
      const message = 'The reply is not text. read_result gives it as base64, in parts, for a day.';
      return { truncated: true, message, resultId, contentType, bytes, more: [{ path: '', offset: 0, total: bytes }] };
    }
    const { data, warning } = selected(answer.data, paths);
    const whole = fits(data, wholeSize);
    if (whole && !warning) return { data };
    // All of it, since a write cannot be sent again for the fields that were left out.
    const content = Buffer.from(answer.json ?? JSON.stringify(answer.data));
    const resultId = await this.keep(agent, connectionId, content, null);
    if (whole) return { data, warning, resultId };
    const { data: preview, more } = partOf(data, { path: '', offset: 0 }, previewSize);
    const message = `Too large to show whole: "preview" is its start. For a day, read_result reads on from "more"; ${paths ? 'give it the same select' : 'its select keeps only the fields you name'}.`;
    return { truncated: true, message, warning, resultId, bytes: content.length, more, preview };
  }

  @Serves(readResult)
  async read(agent: AgentActor, { resultId, path = '', offset = 0, select: paths }: Input<typeof readResult>) {
    const kept =
      (await this.db.em.findOne(KeptResult, { id: resultId, agentId: agent.agentId, createdAt: { $gte: oldest() } })) ??
      notFound('result', 'Results are kept for a day; call the tool again.');
    await this.connections.usable(agent, kept.connectionId);
    const value = await this.open(kept);
    if (Buffer.isBuffer(value)) {
      const part = partOfBytes(value, kept.contentType ?? '', offset);
      return { resultId, truncated: part.more.length > 0, ...part };
    }
    const { data, warning } = selected(value, paths);
    const pointer = path.replace(/^\/$/, '').replace(/^(?=[^/])/, '/');
    const { data: shown, more } = partOf(valueAt(data, pointer), { path: pointer, offset }, wholeSize);
    return { resultId, truncated: more.length > 0, more, warning, data: shown };
  }

  private async keep({ agentId }: AgentActor, connectionId: string, content: Buffer, contentType: string | null) {
    const [row] = await this.db.prepared<{ id: string }>('keep-result', KEEP, [
      agentId,
      connectionId,
      contentType,
      content.length,
      content,
    ]);
    await this.db.prepared('make-room', MAKE_ROOM, [agentId, keptBytesPerAgent, keptPerAgent]);
    return row?.id;
  }

  private async open({ id, contentType, bytes }: KeptResult): Promise<unknown> {
    let entry = this.opened.get(id);
    if (!entry) {
      const { content } = await this.db.em.findOneOrFail(KeptResult, id, { fields: ['content'] });
      entry = { value: contentType ? content : parseJson(content.toString()) };
      this.opened.set(id, entry, { size: bytes });
    }
    return entry.value;
  }
}
