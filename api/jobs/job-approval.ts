import { Injectable } from '@nestjs/common';
import { Refusal } from '../../proto/errors.ts';
import { Actions } from '../actions/actions.ts';
import { awaiting, stateOf } from '../actions/views.ts';
import { Agents } from '../agents/agents.ts';
import { Connections, requireInScope } from '../connections/connections.ts';
import type { Connection } from '../connections/entities.ts';
import { Approvals } from '../toolbox/approvals.ts';
import type { Job } from './entities.ts';
import { JobRecords } from './job-records.ts';

/** Whether a job may go on: its connection is in its agent's scope, and the person allowed building there. */
@Injectable()
export class JobApproval {
  constructor(
    private readonly records: JobRecords,
    private readonly actions: Actions,
    private readonly agents: Agents,
    private readonly connections: Connections,
    private readonly approvals: Approvals,
  ) {}

  /** The job's connection, if its agent may still build on it. */
  async connectionOf(job: Job): Promise<Connection> {
    if (!job.agentId) return this.connections.owned(job, job.connectionId);
    const { connection } = await this.inScope(job, job.agentId);
    await this.approvals.requireBuild(job.agentId, connection);
    return connection;
  }

  /** Asks if it has to, and tells whether the job waits for the answer. */
  async waits(job: Job): Promise<boolean> {
    const { id, personId, agentId, goal, report } = job;
    if (!agentId) return false;
    const asked = report.actionId && stateOf(await this.actions.find({ id: report.actionId }));
    if (asked === 'open') return true;
    if (asked === 'expired' || asked === 'cancelled') {
      throw new Refusal('wrong_state', `The build approval is ${asked}. Call acquire again to ask anew.`);
    }
    const { name, connection } = await this.inScope(job, agentId);
    const action = await this.approvals.checkBuild({ personId, agentId, name }, connection, goal, {
      type: 'acquire',
      id,
    });
    if (action) {
      const { status, ...waiting } = awaiting(action, 'call acquire_status');
      await this.records.record(id, { status, report: waiting, line: 'Asked the person for the build approval.' });
    } else if (asked) {
      await this.records.record(id, { status: 'running', line: 'The person allowed building.' });
    }
    return !!action;
  }

  /** The job's connection, with the name of the agent whose scope has it. */
  private async inScope(job: Job, agentId: string): Promise<{ name: string; connection: Connection }> {
    const connection = await this.connections.owned(job, job.connectionId);
    const { name, scope } = await this.agents.owned(job, agentId);
    requireInScope(scope, connection);
    return { name, connection };
  }
}
