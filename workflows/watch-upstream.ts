import { continueAsNew } from '@temporalio/workflow';
import type { WatchActivities } from '../activities/watch-upstream.ts';
import type { WorkflowInput } from '../proto/workflows.ts';
import { networkActivities, recordActivities } from './proxies.ts';
import { listenForWakes } from './wakes.ts';

const records = recordActivities<WatchActivities>();
const outside = networkActivities<WatchActivities>();

/** Looks at every watched copy, a few at a time. One that cannot be looked at does not hold back the others. */
export async function watchUpstream(after?: string): Promise<void> {
  const ids = await records.listWatchedCopies(after);
  if (ids.length === 0) return;
  await Promise.allSettled(ids.map((id) => outside.lookAtCopy(id)));
  await continueAsNew<typeof watchUpstream>(ids.at(-1));
}

/** Looks at one copy when prompted, and once more if prompted again meanwhile. */
export async function watchCopy({ id }: WorkflowInput): Promise<void> {
  const woken = listenForWakes({ id });
  do await outside.lookAtCopy(id);
  while (await woken(1));
}
