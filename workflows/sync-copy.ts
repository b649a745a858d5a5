import { continueAsNew, isCancellation, workflowInfo } from '@temporalio/workflow';
import type { SyncCopyActivities } from '../activities/sync-copy.ts';
import { minute, second } from '../proto/limits.ts';
import type { WorkflowInput } from '../proto/workflows.ts';
import { faultOf, heavyActivities, networkActivities, recordActivities } from './proxies.ts';
import { listenForWakes } from './wakes.ts';

const records = recordActivities<SyncCopyActivities>();
const heavy = heavyActivities<SyncCopyActivities>();
const model = networkActivities<SyncCopyActivities>();

/** Carries a copy onto a release, waiting for as long as an answer takes, until it has moved or stayed. */
export async function syncCopy({ id }: WorkflowInput): Promise<void> {
  const woken = listenForWakes({ id });
  let refused = 0;
  for (;;) {
    const turn = await attempt(id).catch(async (error: unknown) => {
      if (isCancellation(error)) throw error;
      await records.giveUpSync(id, faultOf(error));
      return 'ended';
    });
    if (turn === 'ended') return;
    // The person's other syncs hold their share of the worker.
    refused = turn === 'busy' ? refused + 1 : 0;
    if (refused) await woken(Math.ceil(Math.random() * Math.min(refused * second, minute)));
    while (turn === 'waiting' && (await records.isSyncWaiting(id))) await woken();
    if (workflowInfo().continueAsNewSuggested) await continueAsNew({ id });
  }
}

/** One pass from the fetch to the pull request, or to the first thing that needs another pass. */
async function attempt(id: string): Promise<'ended' | 'waiting' | 'again' | 'busy'> {
  const carry = await heavy.carryChanges(id);
  if (carry === 'lock_files') return heavy.regenerateLockFiles(id);
  if (carry === 'for_model') return model.resolveByModel(id);
  if (carry === 'past_gate') return heavy.deliver(id);
  if (carry !== 'carried') return carry;

  const tests = await heavy.runTests(id);
  if (tests === 'passed') return heavy.deliver(id);
  if (tests !== 'failed') return tests;

  const fault = await heavy.traceFailure(id);
  return fault === 'for_model' ? model.resolveByModel(id) : fault;
}
