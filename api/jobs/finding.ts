import { Injectable } from '@nestjs/common';
import type { Operation } from '../../core/specs/operation.ts';
import { outline, search } from '../../core/specs/search/search.ts';
import type { Candidate } from '../../proto/connections.ts';
import { Refusal } from '../../proto/errors.ts';
import type { Connection, Spec } from '../connections/entities.ts';
import { Operations } from '../connections/operations.ts';
import { SpecReadings } from '../connections/spec-readings.ts';
import { fullName } from '../toolbox/definition.ts';
import type { Tool } from '../toolbox/entities.ts';
import { refuseRetired, Toolbox } from '../toolbox/toolbox.ts';
import { Models, type Turn } from '../usage/models.ts';
import type { Job } from './entities.ts';
import { JobApproval } from './job-approval.ts';
import { JobRecords } from './job-records.ts';
import { KnownModules } from './known-modules.ts';
import { Publishing } from './publishing.ts';

/** What a job needs next. `unclear` is the model's to choose; a module is `unwritten` or `written`. */
export type Found = 'spec_unread' | 'needs_input' | 'unclear' | 'unwritten' | 'written' | 'drafted' | 'in_toolbox';

export const awaitsModule = ({ module, notes }: Job): boolean => !module || notes.failure !== undefined;
export const turnOf = ({ id, personId }: Job): Turn => ({ personId, purpose: 'acquire', subject: id });

/** Finds the operation that a job asks for. It does not guess: without a clear match, the model or the agent chooses. */
@Injectable()
export class Finding {
  constructor(
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
    private readonly readings: SpecReadings,
    private readonly operations: Operations,
    private readonly toolbox: Toolbox,
    private readonly publishing: Publishing,
    private readonly knownModules: KnownModules,
    private readonly models: Models,
  ) {}

  async find(job: Job): Promise<Found> {
    if (job.status === 'needs_input') return 'needs_input';
    const connection = await this.approval.connectionOf(job);
    const spec = await this.readings.of(connection.id);
    if (spec.state === 'reading') return 'spec_unread';
    if (job.module) return awaitsModule(job) ? 'unwritten' : 'written';
    const written = job.operation || job.rebuild ? null : await this.knownModules.forGoal(job);
    if (written) return this.promote(job, connection, written, fullName(written));
    // The vendor may have been down when it was last tried, and a rebuild is asked for because something changed.
    if ((job.rebuild || !spec.edition) && Number(spec.readAt) < Number(job.createdAt)) {
      await this.readings.ask(connection);
      return 'spec_unread';
    }
    if (!spec.edition) {
      const { specUrl, docsUrl } = connection.settings;
      if (job.agentId && (docsUrl || !specUrl)) return 'unwritten';
      throw new Refusal('spec_unreadable', spec.problem ?? '');
    }
    if (job.notes.needsModule && !job.operation) return 'unwritten';

    const operation = await this.match(job, spec);
    if (typeof operation === 'string') return operation;
    const known = await this.toolbox.compiledFrom(connection, operation.key);
    if (known && !job.rebuild) return this.promote(job, connection, known, operation.key);
    if (known) refuseRetired(known);
    const draft = { definition: { kind: 'compiled', operation }, author: 'compiler' } as const;
    await this.records.record(job.id, { draft, line: `Compiled ${operation.key}.` });
    return 'drafted';
  }

  async candidatesFor({ connectionId, goal }: Job): Promise<Candidate[]> {
    return search(await this.operations.indexOf(await this.readings.of(connectionId)), goal).candidates;
  }

  private async promote(job: Job, connection: Connection, known: Tool, what: string): Promise<'in_toolbox'> {
    refuseRetired(known);
    await this.publishing.succeed(job, connection, known, `The toolbox already has ${what}.`);
    return 'in_toolbox';
  }

  /** The operation that was named or that the goal clearly means. Without one, the job asks. */
  private async match(job: Job, spec: Spec): Promise<Operation | 'unclear' | 'needs_input'> {
    const named = job.operation ? await this.operations.meantBy(spec, job.operation) : undefined;
    if (named) return named;
    const index = await this.operations.indexOf(spec);
    const { candidates, clear } = search(index, job.operation || job.goal);
    if (!job.operation && candidates[0]) {
      const meant = clear && (await this.operations.named(spec, candidates[0].operation));
      if (meant) return meant;
      if (!job.notes.chose && !(await this.models.refusalFor(turnOf(job)))) return 'unclear';
    }

    const line = job.operation
      ? `The spec has no one operation called ${job.operation}.`
      : 'No operation is a clear match.';
    if (!job.agentId) throw new Refusal('not_found', `${line} Search the operations, and choose one.`);
    const next =
      'Call acquire_continue with the operation that fits; if none does, with a line of the outline as the goal. ' +
      "For several calls, give a module: export default async function (input) { …await fetch('/path')… }";
    await this.records.record(job.id, {
      status: 'needs_input',
      line,
      report: { message: `${line} ${next}`, candidates, outline: outline(index) },
    });
    return 'needs_input';
  }
}
