import { Injectable } from '@nestjs/common';
import type { Module } from '../../core/specs/module.ts';
import { Database } from '../database/database.ts';
import { Tool } from '../toolbox/entities.ts';
import type { Job } from './entities.ts';

const IN_USE = `
  select tool.id, tool.name, reason, definition::text as definition from tool
  join tool_version on tool_id = tool.id and tool_version.version = tool.version
  where connection_id = ? and operation is null order by created_at desc`;

const plain = (goal: string) =>
  goal
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join(' ') ?? goal;

/** Finds the module that the toolbox already has for a job. A module has no operation to go by. */
@Injectable()
export class KnownModules {
  constructor(private readonly db: Database) {}

  /** The one that was made for the same goal. */
  forGoal(job: Job): Promise<Tool | null> {
    return this.first(job, [({ reason }) => plain(reason) === plain(job.goal)]);
  }

  /** The one with the same source; for a rebuild, also the one with its name or its goal. */
  async like(job: Job, module: Module): Promise<Tool | null> {
    const same = ({ definition }: Row) => JSON.parse(definition).module.source === module.source;
    if (!job.rebuild) return this.first(job, [same]);
    return (await this.first(job, [same, ({ name }) => name === module.name])) ?? this.forGoal(job);
  }

  private async first({ connectionId }: Job, tests: ((row: Row) => boolean)[]): Promise<Tool | null> {
    const rows = await this.db.em.execute<Row[]>(IN_USE, [connectionId]);
    const found = tests.map((test) => rows.find(test)).find(Boolean);
    return found ? this.db.em.findOne(Tool, found.id, { populate: ['inputSchema'] }) : null;
  }
}

type Row = Record<'id' | 'name' | 'reason' | 'definition', string>;
