import { sleep } from '@temporalio/workflow';
import type { RepairActivities } from '../activities/repair.ts';
import type { WorkflowInput } from '../proto/workflows.ts';
import { faultOf, networkActivities, recordActivities } from './proxies.ts';
import { listenForWakes } from './wakes.ts';

const records = recordActivities<RepairActivities>();
const outside = networkActivities<RepairActivities>();

/** While a tool keeps failing: read the spec again → rebuild its operation if that changed → prove → publish. */
export async function repair({ id }: WorkflowInput): Promise<void> {
  const woken = listenForWakes({ id });
  for (;;) {
    const dueIn = await records.repairDueIn(id);
    const failedAgain = await woken(0);
    if (dueIn === null && !failedAgain) return;
    if (dueIn === null) continue;
    if (dueIn > 0) await sleep(dueIn);
    try {
      await outside.readSpecAgain(id);
      await outside.rebuildIfChanged(id);
    } catch (error) {
      await records.giveUpRepair(id, faultOf(error).message);
    }
  }
}
