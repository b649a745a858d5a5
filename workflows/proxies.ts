import {
  ActivityFailure,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  proxyLocalActivities,
  TemporalFailure,
} from '@temporalio/workflow';
import { queues } from '../proto/workflows.ts';

/** Short work on the records. It runs in the workflow's own worker and outlasts an hour without the database. */
export const recordActivities = <A>() =>
  proxyLocalActivities<A>({
    startToCloseTimeout: '1 minute',
    retry: { initialInterval: '200ms', maximumInterval: '15s', maximumAttempts: 250 },
    localRetryThreshold: '2s',
  });

const network = {
  heartbeatTimeout: '10s',
  retry: { initialInterval: '500ms', maximumInterval: '30s', maximumAttempts: 6 },
} as const;

/** Work that talks to the outside, or takes long. A network fault retries, within a bound. */
export const networkActivities = <A>() => proxyActivities<A>({ ...network, startToCloseTimeout: '10 minutes' });

/** Git work and tests, on their own queue. */
export const heavyActivities = <A>() =>
  proxyActivities<A>({ ...network, startToCloseTimeout: '3 hours', taskQueue: queues.heavy });

export interface Fault {
  code: string;
  message: string;
}

/**
 * Why an activity failed, in words for the person: a refusal's own, or else general ones.
 * Anything else that a workflow catches (a cancellation, continuing as new, a fault in its code) is thrown on.
 */
export function faultOf(error: unknown): Fault {
  if (!(error instanceof TemporalFailure) || isCancellation(error)) throw error;
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (cause instanceof ApplicationFailure && cause.type) return { code: cause.type, message: cause.message };
  return { code: 'unavailable', message: 'The worker kept being interrupted at this step. Start it again.' };
}
