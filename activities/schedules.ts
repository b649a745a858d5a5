import { type Client, type Connection, ScheduleAlreadyRunning } from '@temporalio/client';
import { hour, limits, minute } from '../proto/limits.ts';
import { queues, type ScheduledWorkflow } from '../proto/workflows.ts';

const every: Partial<Record<ScheduledWorkflow, number>> = {
  reconcile: minute,
  sweep: hour,
  watchUpstream: limits.copies.watchMs,
};

/** Puts each schedule in place under its workflow's name, and reconciles at once. */
export async function keepSchedules({ schedule }: Client): Promise<void> {
  const kept = Object.entries(every).map(async ([name, ms]) => {
    const spec = { intervals: [{ every: ms }] };
    const action = { type: 'startWorkflow', workflowType: name, workflowId: name, taskQueue: queues.main } as const;
    await schedule
      .create({ scheduleId: name, spec, action, policies: { catchupWindow: ms } })
      .catch((error: unknown) => {
        if (!(error instanceof ScheduleAlreadyRunning)) throw error;
        return schedule.getHandle(name).update((known) => ({ ...known, spec }));
      });
  });
  await Promise.all(kept);
  await schedule.getHandle('reconcile').trigger('ALLOW_ALL');
}

const KEYWORD = 2;

/** Operators find workflows by these. A server that lets no client add them needs them added by its operator. */
export async function keepSearchAttributes({
  connection,
  workflowService,
  options: { namespace },
}: Client): Promise<void> {
  const query = ['Person', 'Agent', 'Copy'].map((name) => `${name} = ""`).join(' or ');
  await workflowService.countWorkflowExecutions({ namespace, query }).catch(async () => {
    const searchAttributes = { Person: KEYWORD, Agent: KEYWORD, Copy: KEYWORD };
    await (connection as Connection).operatorService.addSearchAttributes({ namespace, searchAttributes });
    await workflowService.countWorkflowExecutions({ namespace, query });
  });
}
