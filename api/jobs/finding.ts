import { Injectable } from '@nestjs/common';
import type { Operation } from '../../core/specs/operation.ts';
import { outline, search } from '../../core/specs/search/search.ts';
import { Refusal } from '../../proto/errors.ts';
import type { Spec } from '../connections/entities.ts';
import { Operations } from '../connections/operations.ts';
import { SpecReadings } from '../connections/spec-readings.ts';
import { refuseRetired, Toolbox } from '../toolbox/toolbox.ts';
import type { Job } from './entities.ts';
import { JobApproval } from './job-approval.ts';
import { JobRecords } from './job-records.ts';
import { Publishing } from './publishing.ts';

/** What a job needs next. */
export type Found = 'spec_unread' | 'needs_input' | 'drafted' | 'in_toolbox';

/** Finds the operation that a job asks for. It does not guess: without a clear match, the agent chooses. */
@Injectable()
export class Finding {
  constructor(
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
    private readonly readings: SpecReadings,
    private readonly operations: Operations,
    private readonly toolbox: Toolbox,
    private readonly publishing: Publishing,
  ) {}

  async find(job: Job): Promise<Found> {
    if (job.status === 'needs_input') return 'needs_input';
    const connection = await this.approval.connectionOf(job);
    const spec = await this.readings.of(connection.id);
    if (spec.state === 'reading') return 'spec_unread';
    // The vendor may have been down when it was last tried, and a rebuild is asked for because something changed.
    if ((job.rebuild || !spec.edition) && Number(spec.readAt) < Number(job.createdAt)) {
      await this.readings.ask(connection);
      return 'spec_unread';
    }
    if (!spec.edition) throw new Refusal('spec_unreadable', spec.problem ?? '');

    const operation = await this.match(job, spec);
    if (!operation) return 'needs_input';
    const known = await this.toolbox.compiledFrom(connection, operation.key);
    if (known) refuseRetired(known);
    if (known && !job.rebuild) {
      await this.publishing.succeed(job, connection, known, `The toolbox already has ${operation.key}.`);
      return 'in_toolbox';
    }
    const draft = { definition: { kind: 'compiled', operation }, author: 'compiler' } as const;
    await this.records.record(job.id, { draft, line: `Compiled ${operation.key}.` });
    return 'drafted';
  }

  /** The operation that the agent named or the goal clearly means. Without one, the job asks its agent. */
  private async match(job: Job, spec: Spec): Promise<Operation | undefined> {
    const named = job.operation ? await this.operations.named(spec, job.operation) : undefined;
    if (named) return named;
    const index = await this.operations.indexOf(spec);
    const { candidates, clear } = search(index, job.operation || job.goal);
    if (clear && !job.operation && candidates[0]) return this.operations.named(spec, candidates[0].operation);

    const line = job.operation
      ? `The spec has no one operation called ${job.operation}.`
      : 'No operation is a clear match.';
    if (!job.agentId) throw new Refusal('not_found', `${line} Search the operations, and choose one.`);
    const next =
      'Call acquire_continue with the operation that fits; if none does, with a line of the outline as the goal.';
    await this.records.record(job.id, {
      status: 'needs_input',
      line,
      report: { message: `${line} ${next}`, candidates, outline: outline(index) },
    });
  }
}
