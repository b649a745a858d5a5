import type { WorkflowClient } from '@temporalio/client';
import { minute } from '../../proto/limits.ts';
import { queues } from '../../proto/workflows.ts';

const OURS = `TaskQueue = "${queues.main}"`;
const RUNNING = `${OURS} and ExecutionStatus = "Running"`;
/** Temporal lists a change a little after it happened, and by its own clock. */
const SLACK_MS = minute / 4;

/** Which workflows run. Listing thousands takes seconds, so after the first time only what changed is asked for. */
export class RunningWorkflows {
  /** Workflow ids by their runs. */
  private last?: { at: number; runs: Map<string, string> };

  constructor(private readonly workflow: WorkflowClient) {}

  async ids(): Promise<Set<string>> {
    const at = Date.now();
    const runs = (await this.updated()) ?? (await this.listed(RUNNING));
    this.last = { at, runs };
    return new Set(runs.values());
  }

  /** Nothing, if the changes do not explain the count: Temporal has lost some, or an operator deleted them. */
  private async updated(): Promise<Map<string, string> | undefined> {
    if (!this.last) return undefined;
    const since = `"${new Date(this.last.at - SLACK_MS).toISOString()}"`;
    const before = (await this.workflow.count(RUNNING)).count;
    const runs = new Map([...this.last.runs, ...(await this.listed(`${RUNNING} and StartTime > ${since}`))]);
    const { count } = await this.workflow.count(RUNNING);
    // A SQL store gives a running workflow a close time in the far future.
    const closed = await this.listed(`${OURS} and ExecutionStatus != "Running" and CloseTime > ${since}`);
    for (const runId of closed.keys()) runs.delete(runId);
    // In this order, workflows that start or end meanwhile cannot put the size outside these bounds.
    return runs.size <= count && runs.size >= before - closed.size ? runs : undefined;
  }

  private async listed(query: string): Promise<Map<string, string>> {
    const runs = new Map<string, string>();
    for await (const { runId, workflowId } of this.workflow.list({ query, pageSize: 500 })) runs.set(runId, workflowId);
    return runs;
  }
}
