import type { AcquireActivities } from '../activities/acquire.ts';
import type { WorkflowInput } from '../proto/workflows.ts';
import { faultOf, networkActivities, recordActivities } from './proxies.ts';
import { listenForWakes } from './wakes.ts';

const records = recordActivities<AcquireActivities>();
const outside = networkActivities<AcquireActivities>();

/** Build approval → find the operation → build → prove → publish and promote, asking the agent where it has to. */
export async function acquire({ id }: WorkflowInput): Promise<'succeeded' | 'failed'> {
  const woken = listenForWakes({ id });
  try {
    while (await records.waitsForBuildApproval(id)) await woken();
    for (;;) {
      const found = await records.findOperation(id);
      if (found === 'in_toolbox') return 'succeeded';
      if (found === 'drafted' && (await outside.proveTool(id))) break;
      await (found === 'spec_unread' ? outside.awaitSpec(id) : woken(await records.inputTimeLeft(id)));
    }
    await records.publishTool(id);
    return 'succeeded';
  } catch (error) {
    const { code, message } = faultOf(error);
    await records.failJob(id, code, message);
    return 'failed';
  }
}
