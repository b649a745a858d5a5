import { condition, continueAsNew, defineSignal, setHandler, workflowInfo } from '@temporalio/workflow';
import { type WorkflowInput, wakeSignal } from '../proto/workflows.ts';

/**
 * Gives the function that waits for the next wake, or for `ms` at most, and tells whether it was woken.
 * A workflow finds its place again from its row, so one whose history has grown long simply starts anew.
 */
export function listenForWakes(input: WorkflowInput): (ms?: number | null) => Promise<boolean> {
  let woken = false;
  setHandler(defineSignal(wakeSignal), () => {
    woken = true;
  });
  // The signal that started the workflow was sent before its row was first read.
  woken = false;
  return async (ms) => {
    if (workflowInfo().continueAsNewSuggested) await continueAsNew(input);
    if (ms !== 0) await (ms == null ? condition(() => woken) : condition(() => woken, ms));
    const wasWoken = woken;
    woken = false;
    return wasWoken;
  };
}
