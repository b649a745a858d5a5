import { Injectable } from '@nestjs/common';
import { WorkflowNotFoundError } from '@temporalio/client';
import { queues, type WorkflowRef, wakeSignal, workflowId } from '../../proto/workflows.ts';
import { Database } from '../database/database.ts';
import { inBackground } from '../platform/log.ts';
import { Temporal } from './temporal.ts';

/** A row that a workflow drives, with what operators see of it in Temporal's UI. */
export interface DrivenRow extends WorkflowRef {
  summary: string;
  personId: string;
  agentId?: string | null;
  copyId?: string;
}

export function ifMissing(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

/** Starts, wakes and cancels workflows. The row is the truth, so reconcile makes up for any call that is lost. */
@Injectable()
export class Workflows {
  constructor(
    private readonly temporal: Temporal,
    private readonly db: Database,
  ) {}

  /** Once the caller's transaction commits, starts the row's workflow, or wakes it if it runs. */
  drive(row: DrivenRow): void {
    this.db.afterCommit(() => inBackground(`start ${workflowId(row)}`, this.driveNow(row)));
  }

  async driveNow(row: DrivenRow): Promise<void> {
    const owners = Object.entries({ Person: row.personId, Agent: row.agentId, Copy: row.copyId });
    await this.temporal.within(({ workflow }) =>
      workflow.signalWithStart(row.type, {
        workflowId: workflowId(row),
        taskQueue: queues.main,
        args: [{ id: row.id }],
        signal: wakeSignal,
        staticSummary: row.summary.slice(0, 100),
        typedSearchAttributes: owners.flatMap(([name, value]) =>
          value ? { key: { name, type: 'KEYWORD' }, value } : [],
        ),
      }),
    );
  }

  /** Wakes a workflow now, if it runs. */
  async wake(ref: WorkflowRef): Promise<void> {
    await this.temporal
      .within(({ workflow }) => workflow.getHandle(workflowId(ref)).signal(wakeSignal))
      .catch(ifMissing);
  }

  /** Once the caller's transaction commits, stops a workflow and the activity that it is running. */
  cancel(ref: WorkflowRef): void {
    const cancel = () => this.temporal.within(({ workflow }) => workflow.getHandle(workflowId(ref)).cancel());
    this.db.afterCommit(() => inBackground(`cancel ${workflowId(ref)}`, cancel().catch(ifMissing)));
  }
}
