import { Injectable } from '@nestjs/common';
import { workflowId } from '../../proto/workflows.ts';
import { RunningWorkflows } from './running.ts';
import { Temporal } from './temporal.ts';
import { type DrivenRow, ifMissing, Workflows } from './workflows.ts';

export interface OpenRow extends DrivenRow {
  /** It waits for nobody, so its workflow should be moving and may have missed a signal. */
  due: boolean;
}

/** One kind of row that needs a workflow for as long as it is open. */
export interface OpenRows {
  list(): Promise<OpenRow[]>;
  /** Ends a row, if it is still open, whose workflow an operator terminated or a fault ended. */
  fail(id: string, reason: string): Promise<unknown>;
}

/** Open rows are the outbox: whatever Temporal missed or forgot is started again from them. */
@Injectable()
export class Outbox {
  private readonly kinds: OpenRows[] = [];
  private readonly running: RunningWorkflows;

  constructor(
    private readonly temporal: Temporal,
    private readonly workflows: Workflows,
  ) {
    this.running = new RunningWorkflows(temporal.client.workflow);
  }

  add(kind: OpenRows): void {
    this.kinds.push(kind);
  }

  /** Returns how many rows needed it. */
  async reconcile(): Promise<number> {
    const began = new Date();
    // The rows first, or all that open while the workflows are listed would seem to have none.
    const open = await Promise.all(this.kinds.map(async (kind) => ({ kind, rows: await kind.list() })));
    const running = await this.running.ids();
    let mended = 0;
    for (const { kind, rows } of open) {
      for (const row of rows) {
        if (!running.has(workflowId(row))) await this.restart(kind, row, began);
        else if (row.due) await this.workflows.wake(row);
        else continue;
        mended++;
      }
    }
    return mended;
  }

  private async restart(kind: OpenRows, row: OpenRow, readAt: Date): Promise<void> {
    const last = await this.temporal
      .within(({ workflow }) => workflow.getHandle(workflowId(row)).describe())
      .catch(ifMissing);
    // It has most likely closed its row, and a needless second run would hide its history. The next pass will know.
    if (last?.closeTime && last.closeTime > readAt) return;
    const status = last?.status.name ?? 'COMPLETED';
    // Temporal lists a new workflow late when it is busy, which a needless wake would add to.
    if (status === 'RUNNING') return row.due ? this.workflows.wake(row) : undefined;
    if (['COMPLETED', 'CONTINUED_AS_NEW'].includes(status)) await this.workflows.driveNow(row);
    else await kind.fail(row.id, `Its workflow ended in Temporal as ${status.toLowerCase()}. Start it again.`);
  }
}
