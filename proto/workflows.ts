/** Tests and git work have their own queue, with few slots, so that they never delay an approval. */
export const queues = { main: 'graft', heavy: 'graft-heavy' } as const;

/** Workflows that each drive one open row, and those that a schedule starts. */
export type RowWorkflow = 'pendingAction' | 'readSpec' | 'acquire' | 'repair' | 'syncCopy' | 'watchCopy';
export type ScheduledWorkflow = 'reconcile' | 'sweep' | 'watchUpstream';

/** A workflow is given its row's id alone, and reads the rest from the database. */
export interface WorkflowInput {
  id: string;
}

export interface WorkflowRef extends WorkflowInput {
  type: RowWorkflow;
}

export const workflowId = ({ type, id }: WorkflowRef): string => `${type}-${id}`;

/** The only signal. It carries nothing: it tells a workflow to read its row again. */
export const wakeSignal = 'wake';
