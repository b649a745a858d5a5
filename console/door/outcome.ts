import { type ClientActionFunctionArgs, data } from 'react-router';
import type { RefusalBody } from '../../proto/errors.ts';
import { toast } from '../ui/toast.tsx';

/** How a form's submission ended. */
export interface Outcome<Result = unknown> {
  formId?: string;
  notice?: string;
  result?: Result;
  refusal?: RefusalBody;
  /** A refusal's faults by field, and whether the form has a field for each. */
  fields?: Record<string, string>;
  placed?: boolean;
}

/** Shows an action's notice, and turns a lost connection into a refusal, so that what was typed stays on screen. */
export async function clientAction({ serverAction }: ClientActionFunctionArgs) {
  try {
    const outcome = (await serverAction()) as Outcome;
    if (outcome.notice) toast(outcome.notice);
    return data(outcome, outcome.refusal ? 400 : 200);
  } catch (error) {
    if (error instanceof Response) throw error;
    const message = 'Graft did not answer. What you entered is still here; check that Graft runs and try again.';
    return data<Outcome>({ refusal: { error: 'unavailable', message } }, 503);
  }
}
