import { ApplicationFailure, Context } from '@temporalio/activity';
import { asRefusal } from '../api/platform/faults.ts';
import { mayPass } from '../proto/errors.ts';
import { second } from '../proto/limits.ts';

type Activity = (...args: unknown[]) => Promise<unknown>;

/** Only a refusal's code and message reach a workflow's history, since any other error may hold a secret. */
function failureOf(error: unknown): ApplicationFailure {
  if (error instanceof ApplicationFailure) return error;
  const refusal = asRefusal(error);
  const { code, message, details } = refusal;
  const { retryable = mayPass(refusal), retryAfter } = details;
  const nextRetryDelay = typeof retryAfter === 'number' ? Math.min(retryAfter, 300) * second : undefined;
  return ApplicationFailure.create({ type: code, message, nonRetryable: !retryable, nextRetryDelay });
}

async function run(activity: () => Promise<unknown>): Promise<unknown> {
  const context = Context.current();
  // Heartbeats tell Temporal that this worker lives, and are how it hears of a cancellation.
  const beat = setTimeout(() => {
    if (context.info.heartbeatTimeoutMs) context.heartbeat();
    beat.refresh();
  }, second);
  try {
    return await activity();
  } catch (error) {
    context.cancellationSignal.throwIfAborted();
    throw failureOf(error);
  } finally {
    clearTimeout(beat);
  }
}

/** The methods of these services, as activities under their own names. */
export function activitiesOf(services: object[]): Record<string, Activity> {
  const activities: Record<string, Activity> = {};
  for (const service of services) {
    const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(service)).filter((name) => name !== 'constructor');
    for (const name of methods) {
      if (name in activities) throw new Error(`Two activities are named ${name}`);
      const method: Activity = Reflect.get(service, name);
      activities[name] = (...args) => run(() => method.apply(service, args));
    }
  }
  return activities;
}
