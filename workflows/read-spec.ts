import type { ReadSpecActivities } from '../activities/read-spec.ts';
import type { WorkflowInput } from '../proto/workflows.ts';
import { faultOf, networkActivities, recordActivities } from './proxies.ts';
import { listenForWakes } from './wakes.ts';

const records = recordActivities<ReadSpecActivities>();
const outside = networkActivities<ReadSpecActivities>();

/** Reads a connection's spec, and again for as long as another reading was asked for meanwhile. */
export async function readSpec({ id }: WorkflowInput): Promise<void> {
  const woken = listenForWakes({ id });
  do {
    const reading = await records.dueReading(id);
    if (!reading) continue;
    await outside
      .readAndStoreSpec(id, reading)
      .catch((error: unknown) => records.failReading(id, reading, faultOf(error).message));
  } while (await woken(0));
}
