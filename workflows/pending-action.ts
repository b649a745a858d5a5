import type { PendingActionActivities } from '../activities/pending-action.ts';
import type { WorkflowInput } from '../proto/workflows.ts';
import { faultOf, networkActivities, recordActivities } from './proxies.ts';
import { listenForWakes } from './wakes.ts';

const records = recordActivities<PendingActionActivities>();
const outside = networkActivities<PendingActionActivities>();

/** Tells the person, waits for their answer or the action's expiry, then wakes whatever waited on it. */
export async function pendingAction({ id }: WorkflowInput): Promise<void> {
  const woken = listenForWakes({ id });
  let action = await records.checkAction(id);
  if (action.toAnnounce) {
    // The action stands whether or not the person's webhook takes the message.
    await outside.announceAction(id).catch(faultOf);
  }
  while (action.timeLeft !== 0) {
    await woken(action.timeLeft);
    action = await records.checkAction(id);
  }
}
