import type { UpkeepActivities } from '../activities/upkeep.ts';
import { networkActivities, recordActivities } from './proxies.ts';

const records = recordActivities<UpkeepActivities>();
const upkeep = networkActivities<UpkeepActivities>();

/** Starts or wakes the workflow of every open row. Returns how many needed it. */
export function reconcile(): Promise<number> {
  return upkeep.reconcileOpenRows();
}

/** Demotes idle tools and clears old records. One part that fails does not hold back the others. */
export async function sweep(): Promise<void> {
  const parts = await Promise.allSettled((await records.listSweeps()).map((name) => upkeep.runSweep(name)));
  for (const part of parts) if (part.status === 'rejected') throw part.reason;
}
