import {
  type ActionFunctionArgs,
  createContext,
  data,
  type LoaderFunctionArgs,
  type Params,
  redirect,
} from 'react-router';
import type { z } from 'zod';
import type { Capability, Output } from '../../proto/capability.ts';
import type { ConsoleDoor } from '../../proto/console.ts';
import { errorStatus, isRefusal, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { browserKeyField } from './browser-key.tsx';
import type { Outcome } from './outcome.ts';
import { readForm, type Submission } from './submission.server.ts';

export const doorContext = createContext<ConsoleDoor>();

/** The names are checked here; the values come from a form, and the capability's schema checks them. */
type Unparsed<C extends Capability> = { [Name in keyof z.input<C['input']>]: unknown };

export interface Graft {
  call<C extends Capability>(capability: C, input: Unparsed<C>): Promise<Output<C>>;
}

export interface Visit {
  graft: Graft;
  door: ConsoleDoor;
  request: Request;
  params: Params;
  /** The address's query, without its blank values. */
  query: Partial<Record<string, string>>;
}

function visitOf({ context, request, params, url }: LoaderFunctionArgs, form?: Submission): Visit {
  const door = context.get(doorContext);
  // Loaders also run after a form that was posted as a whole page, and have no key.
  const change = form && { browserKey: form.optional(browserKeyField) };
  const graft: Graft = {
    call: async <C extends Capability>({ name }: C, input: Unparsed<C>) =>
      (await door.call(name, input, change)) as Output<C>,
  };
  const query = Object.fromEntries([...url.searchParams].filter(([, value]) => value.trim()));
  return { graft, door, request, params, query };
}

const toSignIn = ({ pathname, search }: URL) =>
  redirect(pathname === '/' ? '/sign-in' : `/sign-in?${new URLSearchParams({ next: pathname + search })}`);

/** A loader. Its refusals go to the route's error boundary; a visitor goes to sign in and comes back. */
export function load<T>(read: (visit: Visit) => Promise<T>) {
  return async (args: LoaderFunctionArgs): Promise<T> => {
    try {
      return await read(visitOf(args));
    } catch (error) {
      if (isRefusal(error, 'unauthenticated')) throw toSignIn(args.url);
      throw isRefusal(error) ? data(error.toJSON(), errorStatus[error.code]) : error;
    }
  };
}

/** Resolves to a notice for the person, to a result for the form, or to a redirect. */
type Intent = (visit: Visit & { form: Submission }) => Promise<string | object | undefined>;

/** An action that runs the intent which the form names. A refusal goes back to that form, with its input intact. */
export function intents(byName: Record<string, Intent>, maxBytes: number = limits.request.bytes) {
  return async (args: ActionFunctionArgs) => {
    let form: Submission | undefined;
    try {
      form = await readForm(args.request, maxBytes);
      const name = form.text('intent');
      const intent = Object.hasOwn(byName, name) ? byName[name] : undefined;
      if (!intent) throw new Refusal('invalid_input', 'This page does not know that form. Reload it and try again.');
      const result = await intent({ ...visitOf(args, form), form });
      if (result instanceof Response) return result;
      const said = typeof result === 'string' ? { notice: result } : { result };
      return data<Outcome>({ formId: form.text('formId'), ...said });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const outcome = { formId: form?.text('formId'), refusal: error.toJSON(), ...form?.place(error) };
      return data<Outcome>(outcome, errorStatus[error.code]);
    }
  };
}
