import { Injectable } from '@nestjs/common';
import type { ShownRequest } from '../../proto/actions.ts';
import { Refusal } from '../../proto/errors.ts';
import type { Connection } from '../connections/entities.ts';
import { Database } from '../database/database.ts';
import { effectOf, fullName } from '../toolbox/definition.ts';
import type { Tool } from '../toolbox/entities.ts';
import { refuseRetired, Toolbox } from '../toolbox/toolbox.ts';
import { WorkingSets } from '../toolbox/working-sets.ts';
import type { Job } from './entities.ts';
import { JobApproval } from './job-approval.ts';
import { JobRecords } from './job-records.ts';
import { KnownModules } from './known-modules.ts';

/** The end of a job. The tool, its promotion and the job's result commit together or not at all. */
@Injectable()
export class Publishing {
  constructor(
    private readonly db: Database,
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
    private readonly toolbox: Toolbox,
    private readonly workingSets: WorkingSets,
    private readonly knownModules: KnownModules,
  ) {}

  async publish(job: Job): Promise<void> {
    const { draft, goal, rebuild } = job;
    if (!draft?.proof) throw new Refusal('proof_failed', 'The tool was not proven. Call acquire again.');
    const { definition, author, proof, request } = draft;
    const connection = await this.approval.connectionOf(job);
    await this.db.exclusively(`person:${job.personId}`, async () => {
      // Another job may have built the same operation meanwhile.
      const known =
        definition.kind === 'compiled'
          ? await this.toolbox.compiledFrom(connection, definition.operation.key)
          : await this.knownModules.like(job, definition.module);
      if (known) refuseRetired(known);
      const tool =
        known && !rebuild
          ? known
          : await this.toolbox.publish(connection, { definition, author, proof, reason: goal }, known);
      await this.succeed(job, connection, tool, `Published ${fullName(tool)}, version ${tool.version}.`, request);
    });
  }

  succeed({ id, personId, agentId }: Job, connection: Connection, tool: Tool, line: string, request?: ShownRequest) {
    const { vendor, name, operation, inputSchema, proof } = tool;
    const effect = effectOf(tool, connection);
    const call = `Call ${fullName(tool)}; until your list has it, call run_tool with vendor "${vendor}" and name "${name}".`;
    const next = effect === 'read' ? call : `${call} It writes, so its first call asks the person.`;
    const result = {
      tool: fullName(tool),
      vendor,
      name,
      operation: operation ?? undefined,
      effect,
      inputSchema,
      proof,
      request,
      next,
    };
    return this.db.exclusively(`person:${personId}`, async () => {
      if (!(await this.records.record(id, { status: 'succeeded', line, report: { result }, draft: null }))) {
        throw new Refusal('wrong_state', 'This job has ended.');
      }
      if (agentId) await this.workingSets.promote(agentId, tool, 'acquire');
    });
  }
}
