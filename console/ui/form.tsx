import { LoaderCircle } from 'lucide-react';
import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
} from 'react';
import { useActionData, useFetcher, useLocation } from 'react-router';
import type { Outcome } from '../door/outcome.ts';
import { Button, type ButtonProps } from './button.tsx';
import { Notice } from './notice.tsx';
import { Outside } from './page.tsx';

const FormState = createContext<{ outcome?: Outcome; sent?: FormData }>({});

/** How the enclosing form's last submission ended. */
export const useOutcome = <Result,>() => use(FormState).outcome as Outcome<Result> | undefined;

export const useSending = () => !!use(FormState).sent;

export interface FormProps<Result> {
  /** Names the handler among the route's `intents`. */
  intent: string;
  /** The route to post to, if not this one. */
  action?: string;
  /** Sent with the fields. */
  values?: Record<string, string | number>;
  multipart?: boolean;
  /** Empties the fields after a success. */
  reset?: boolean;
  onDone?: (result: Result) => void;
  className?: string;
  children: ReactNode;
}

/** Posts without leaving the page, and hands a refusal to its fields and to `Actions`. */
export function Form<Result>({ intent, action, values, multipart, reset, onDone, ...rest }: FormProps<Result>) {
  const formId = useId();
  const element = useRef<HTMLFormElement>(null);
  const fetcher = useFetcher<Outcome>();
  // A form sent before the page's script ran comes back as a whole page.
  const early = useActionData<Outcome>();
  const outcome = fetcher.data ?? (early?.formId === formId ? early : undefined);

  const settle = useEffectEvent(({ refusal, result }: Outcome) => {
    if (refusal) {
      const invalid = element.current?.querySelector<HTMLElement>('[aria-invalid=true]');
      invalid?.closest('details')?.setAttribute('open', '');
      return invalid?.focus();
    }
    if (reset) element.current?.reset();
    onDone?.(result as Result);
  });
  useEffect(() => void (outcome && settle(outcome)), [outcome]);

  return (
    <fetcher.Form
      ref={element}
      method="post"
      action={action}
      encType={multipart ? 'multipart/form-data' : undefined}
      onSubmit={(event) => fetcher.state !== 'idle' && event.preventDefault()}
      className={rest.className ?? 'grid grid-cols-1 gap-4'}
    >
      {Object.entries({ ...values, intent, formId }).map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <FormState value={{ outcome, sent: fetcher.formData }}>{rest.children}</FormState>
    </fetcher.Form>
  );
}

/** Stays focusable while the form is on its way, so that a keyboard keeps its place. */
export function Submit({ tone = 'primary', icon, className = '', ...rest }: ButtonProps) {
  const { sent } = use(FormState);
  const pressed = sent && (!rest.name || sent.get(rest.name) === rest.value);
  return (
    <Button
      type="submit"
      tone={tone}
      // The second half of a double click could land on the next row's button, once this row has gone.
      onClick={(event) => event.detail > 1 && event.preventDefault()}
      aria-disabled={sent ? true : undefined}
      icon={pressed && icon ? LoaderCircle : icon}
      className={`${className} ${pressed ? '[&>svg]:animate-spin' : ''}`}
      {...rest}
    />
  );
}

/** Why the form was refused, unless its fields say so already. */
export function Refused() {
  const outcome = useOutcome();
  const signingIn = useLocation().pathname === '/sign-in';
  if (!outcome?.refusal || outcome.placed) return null;
  return (
    <Notice tone="bad" role="alert">
      {outcome.refusal.message}
      {outcome.refusal.error === 'unauthenticated' && !signingIn && (
        <p>
          <Outside href="/sign-in">Sign in in a new tab</Outside>, then send this again.
        </p>
      )}
    </Notice>
  );
}

/** A form's last row: its refusal, then its buttons. */
export function Actions({ className = '', ...rest }: ComponentProps<'div'>) {
  return (
    <>
      <Refused />
      <div className={`flex flex-wrap items-center gap-2 ${className}`} {...rest} />
    </>
  );
}

type ActionButtonProps = Pick<FormProps<unknown>, 'intent' | 'action' | 'values'> & ButtonProps;

/** A form that is one button. */
export function ActionButton({ intent, action, values, tone = 'plain', ...button }: ActionButtonProps) {
  return (
    <Form intent={intent} action={action} values={values} className="inline-grid justify-items-start gap-2 text-left">
      <Submit tone={tone} {...button} />
      <Refused />
    </Form>
  );
}
