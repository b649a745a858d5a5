import type { AcquireActivities } from '../activities/acquire.ts';
import type { WorkflowInput } from '../proto/workflows.ts';
import { faultOf, networkActivities, recordActivities } from './proxies.ts';
import { listenForWakes } from './wakes.ts';

const records = recordActivities<AcquireActivities>();
const outside = networkActivities<AcquireActivities>();

/**
 * Build approval → find the operation → build → check and prove → publish and promote.
 * What the compiler cannot do goes to the model, a turn at a time, and then to the agent.
 */
export async function acquire({ id }: WorkflowInput): Promise<'succeeded' | 'failed'> {
  const woken = listenForWakes({ id });
  try {
    while (await records.waitsForBuildApproval(id)) await woken();
    for (;;) {
      const found = await records.findOperation(id);
      if (found === 'in_toolbox') return 'succeeded';
      if (found === 'spec_unread') await outside.awaitSpec(id);
      if (found === 'unclear') await outside.chooseOperation(id);
      if (found === 'unwritten') await outside.writeModule(id);
      if (found === 'needs_input') await woken(await records.inputTimeLeft(id));
      if (found === 'drafted' && (await outside.proveTool(id))) break;
      if (found === 'written' && (await outside.proveModule(id))) break;
    }
    await records.publishTool(id);
    return 'succeeded';
  } catch (error) {
    const { code, message } = faultOf(error);
    await records.failJob(id, code, message);
    return 'failed';
  }
}
