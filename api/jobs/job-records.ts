import type { FilterQuery } from '@mikro-orm/core';
import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { Refusal } from '../../proto/errors.ts';
import type { JobReport, JobStatus } from '../../proto/jobs.ts';
import { limits } from '../../proto/limits.ts';
import { Agents } from '../agents/agents.ts';
import { storable } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Sweeps } from '../database/sweeps.ts';
import { Persons } from '../persons/persons.ts';
import { Outbox } from '../temporal/outbox.ts';
import { type DrivenRow, Workflows } from '../temporal/workflows.ts';
import { Job } from './entities.ts';

export const openStatuses: JobStatus[] = ['awaiting_approval', 'running', 'needs_input'];

export const driven = ({ id, personId, agentId }: Pick<Job, 'id' | 'personId' | 'agentId'>): DrivenRow => ({
  type: 'acquire',
  id,
  personId,
  agentId,
  summary: 'Acquiring a tool',
});

/** A step of a job: a line for its progress, and whatever else it changes. A new status replaces the report. */
export type Step = Partial<Pick<Job, 'status' | 'draft' | 'goal' | 'operation' | 'module' | 'example' | 'notes'>> & {
  line?: string;
  report?: JobReport;
};

/** Where each job stands. Only an open job changes, so a step that comes after a cancellation does nothing. */
@Injectable()
export class JobRecords {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly workflows: Workflows,
    agents: Agents,
    persons: Persons,
    outbox: Outbox,
    sweeps: Sweeps,
  ) {
    outbox.add({
      list: async () => {
        const jobs = await db.em.find(Job, { status: openStatuses }, { fields: ['personId', 'agentId', 'status'] });
        return jobs.map((job) => ({ ...driven(job), due: job.status === 'running' }));
      },
      fail: (id, reason) => this.fail(id, 'unavailable', reason),
    });
    agents.watch({ revoked: ({ id }) => this.cancel({ agentId: id }, 'Its agent was revoked.') });
    persons.whenDisabled((personId) => this.cancel({ personId }, 'Its person was disabled.'));
    sweeps.add('jobs', () =>
      db.em.nativeDelete(Job, { changedAt: { $lt: new Date(Date.now() - limits.agents.useKeptMs) } }),
    );
  }

  /** Refuses a job that has ended, which ends its workflow. */
  async open(id: string): Promise<Job> {
    const job = await this.db.em.findOne(Job, { id, status: openStatuses });
    if (!job) throw new Refusal('wrong_state', 'This job has ended. Start another with acquire.');
    return job;
  }

  /** Tells whether the job was in one of the statuses `from`. */
  async record(id: string, { line, report, ...changes }: Step, from = openStatuses): Promise<boolean> {
    const progress = line === undefined ? undefined : raw('progress || ?::jsonb', [JSON.stringify([storable(line)])]);
    const step = { ...changes, progress, report: report ?? (changes.status && {}), changedAt: new Date() };
    const moved = await this.db.update(Job, { id, status: from }, step);
    // Held calls wait for a new status, and would only read the row again for each line of progress.
    if (moved && changes.status) await this.notices.send(`job:${id}`);
    return moved;
  }

  async fail(id: string, error: string, message: string): Promise<void> {
    await this.record(id, { status: 'failed', line: message, report: { error, message }, draft: null });
  }

  async cancel(where: FilterQuery<Job> & object, why: string): Promise<void> {
    for (const { id } of await this.db.em.find(Job, { ...where, status: openStatuses }, { fields: ['id'] })) {
      await this.fail(id, 'cancelled', why);
      this.workflows.cancel({ type: 'acquire', id });
    }
  }
}
