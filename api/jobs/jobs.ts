import { Injectable } from '@nestjs/common';
import { holdMs, type Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import {
  acquire,
  acquireContinue,
  acquireStatus,
  addTool,
  cancelJob,
  getJob,
  type JobRequest,
  type JobStatus,
  type JobView,
  listJobs,
} from '../../proto/jobs.ts';
import { limits } from '../../proto/limits.ts';
import { workflowId } from '../../proto/workflows.ts';
import { Actions } from '../actions/actions.ts';
import { Connections } from '../connections/connections.ts';
import { onePage } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import type { AgentActor, PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { invalidField, notFound } from '../platform/input.ts';
import { Workflows } from '../temporal/workflows.ts';
import { Job } from './entities.ts';
import { JobApproval } from './job-approval.ts';
import { driven, JobRecords, openStatuses } from './job-records.ts';

type Caller = AgentActor | PersonActor;

const ownerOf = (caller: Caller) => ({
  personId: caller.personId,
  ...(caller.kind === 'agent' && { agentId: caller.agentId }),
});

const tell = ({ id, status, progress, report }: Job) => ({
  jobId: id,
  status,
  progress,
  ...(status === 'running' ? { message: 'Still at work. Call acquire_status.' } : report),
});

const viewJob = (job: Job): JobView => ({
  ...tell(job),
  agentId: job.agentId ?? null,
  connectionId: job.connectionId,
  goal: job.goal,
  workflowId: workflowId(driven(job)),
  createdAt: job.createdAt.toISOString(),
});

/** Jobs as their agents and persons start, follow and stop them. */
@Injectable()
export class Jobs {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly workflows: Workflows,
    private readonly actions: Actions,
    private readonly connections: Connections,
    private readonly records: JobRecords,
    private readonly approval: JobApproval,
  ) {}

  @Serves(acquire)
  async acquire(agent: AgentActor, { connectionId, ...request }: Input<typeof acquire>) {
    await this.connections.usable(agent, connectionId);
    return tell(await this.start(agent, connectionId, request));
  }

  @Serves(addTool)
  async addByHand(person: PersonActor, { connectionId, operation, example }: Input<typeof addTool>) {
    await this.connections.owned(person, connectionId);
    return viewJob(await this.start(person, connectionId, { goal: operation, operation, example }));
  }

  @Serves(acquireStatus)
  async status(agent: AgentActor, { jobId, waitSeconds }: Input<typeof acquireStatus>) {
    return tell(await this.hold(agent, jobId, ['running', 'awaiting_approval'], waitSeconds));
  }

  @Serves(acquireContinue)
  async continue(agent: AgentActor, { jobId, goal, operation, module, example }: Input<typeof acquireContinue>) {
    const job = await this.owned(agent, jobId);
    if (!(goal || operation || module || example))
      throw invalidField('operation', 'Give an operation, a goal, a module or an example.');
    // A new goal, operation or module replaces the others, which were ways of saying the same.
    const wanted = goal || operation || module ? { goal, operation: operation || null, module: module || null } : {};
    const step = {
      ...wanted,
      notes: { ...job.notes, failure: undefined, ...((goal || operation || module) && { byModel: false }) },
      example: JSON.stringify(example),
      status: 'running',
      line: 'The agent answered.',
    } as const;
    if (!(await this.records.record(jobId, step, ['needs_input']))) {
      throw new Refusal(
        'wrong_state',
        `This job is ${job.status}, so it takes no input. Call acquire_status, or acquire anew.`,
      );
    }
    this.workflows.drive(driven(job));
    return tell(await this.hold(agent, jobId, ['running']));
  }

  @Serves(cancelJob)
  async cancel(caller: Caller, { jobId }: Input<typeof cancelJob>) {
    await this.records.cancel({ id: jobId, ...ownerOf(caller) }, `The ${caller.kind} cancelled it.`);
    return tell(await this.owned(caller, jobId));
  }

  @Serves(listJobs)
  async list({ personId }: PersonActor, { page, agentId, connectionId }: Input<typeof listJobs>) {
    const where = { personId, ...(agentId && { agentId }), ...(connectionId && { connectionId }) };
    const [jobs, total] = await this.db.em.findAndCount(Job, where, {
      ...onePage(page),
      orderBy: { createdAt: 'desc' },
    });
    return { items: jobs.map(viewJob), total };
  }

  @Serves(getJob)
  async get(person: PersonActor, { id }: Input<typeof getJob>) {
    return viewJob(await this.owned(person, id));
  }

  private async start(caller: Caller, connectionId: string, { example, ...request }: JobRequest): Promise<Job> {
    const owner = ownerOf(caller);
    const { id } = await this.actions.oneAtATime(caller.personId, async () => {
      const { openPerAgent } = limits.jobs;
      if ((await this.db.em.count(Job, { agentId: null, ...owner, status: openStatuses })) >= openPerAgent) {
        throw new Refusal(
          'limit_reached',
          `${openPerAgent} jobs are open. Finish them, or have the person cancel some.`,
        );
      }
      const fresh = { status: 'running' as const, progress: [], report: {}, example: JSON.stringify(example) };
      const job = await this.db.create(Job, { ...owner, connectionId, ...request, ...fresh });
      // Asked here, so that the agent has the link at once, even while Temporal is away.
      await this.approval.waits(job);
      this.workflows.drive(driven(job));
      return job;
    });
    return this.hold(caller, id, ['running']);
  }

  /** The job once it has left these statuses, or as it stands when the time is up. */
  private hold(caller: Caller, id: string, during: JobStatus[], waitSeconds?: number): Promise<Job> {
    return this.notices.until(
      `job:${id}`,
      holdMs(waitSeconds),
      () => this.owned(caller, id),
      ({ status }) => !during.includes(status),
    );
  }

  private async owned(caller: Caller, id: string): Promise<Job> {
    return (await this.db.em.findOne(Job, { id, ...ownerOf(caller) })) ?? notFound('job');
  }
}
