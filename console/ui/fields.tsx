import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { useOutcome } from './form.tsx';

interface Labelled {
  name?: string;
  label: string;
  hint?: ReactNode;
  optional?: boolean;
}

type Control = Pick<ComponentProps<'input'>, 'id' | 'name' | 'aria-invalid' | 'aria-describedby'>;

function Field({ name, label, hint, optional, children }: Labelled & { children: (control: Control) => ReactNode }) {
  const id = useId();
  const fault = useOutcome()?.fields?.[name ?? ''];
  const note = fault ?? hint;
  return (
    <div className="grid min-w-0 grid-cols-1 content-start gap-1.5">
      <div className="flex items-baseline justify-between gap-2">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && <span className="text-xs text-muted">Optional</span>}
      </div>
      {children({ id, name, 'aria-invalid': !!fault || undefined, 'aria-describedby': note ? `${id}note` : undefined })}
      {note && (
        <p id={`${id}note`} role={fault && 'alert'} className={`text-xs ${fault ? 'text-bad' : 'text-muted'}`}>
          {note}
        </p>
      )}
    </div>
  );
}

const verbatim = { autoComplete: 'off', autoCapitalize: 'none', spellCheck: false } as const;

export function Input({ name, label, hint, optional, ...rest }: Labelled & ComponentProps<'input'>) {
  return (
    <Field {...{ name, label, hint, optional }}>
      {(control) => <input className="control" required={!optional} {...verbatim} {...control} {...rest} />}
    </Field>
  );
}

/** A vendor's secret: hidden, and never filled with the person's own password. */
export function SecretInput(props: ComponentProps<typeof Input>) {
  return <Input type="password" autoComplete="new-password" data-1p-ignore {...props} />;
}

export function TextArea({ name, label, hint, optional, ...rest }: Labelled & ComponentProps<'textarea'>) {
  return (
    <Field {...{ name, label, hint, optional }}>
      {(control) => (
        <textarea className="control font-mono" rows={3} required={!optional} {...verbatim} {...control} {...rest} />
      )}
    </Field>
  );
}

type SelectProps = Labelled & ComponentProps<'select'> & { options: Record<string, string> };

export function Select({ name, label, hint, options, ...rest }: SelectProps) {
  return (
    <Field {...{ name, label, hint }}>
      {(control) => (
        <div className="relative">
          <select className="control appearance-none truncate pr-8" {...control} {...rest}>
            {Object.entries(options).map(([value, text]) => (
              <option key={value} value={value}>
                {text}
              </option>
            ))}
          </select>
          <ChevronDown className="pointer-events-none absolute inset-y-0 right-2.5 my-auto size-4 text-muted" />
        </div>
      )}
    </Field>
  );
}

const switchLook =
  'h-5 w-8 appearance-none rounded-full bg-muted/60 p-0.5 transition-colors before:block before:size-4 before:rounded-full before:bg-on-solid before:transition-transform checked:bg-solid checked:before:translate-x-3';

type CheckboxProps = Omit<Labelled, 'optional'> & ComponentProps<'input'>;

/** Also a radio button, by `type`, or a switch, by `role`. */
export function Checkbox({ label, hint, className = '', ...rest }: CheckboxProps) {
  const id = useId();
  return (
    <div className={`flex gap-2.5 ${className}`}>
      <input
        id={id}
        type="checkbox"
        aria-describedby={hint ? `${id}note` : undefined}
        className={`shrink-0 cursor-pointer ${rest.role === 'switch' ? switchLook : 'mt-0.5 size-4'}`}
        {...rest}
      />
      <div className="min-w-0">
        <label htmlFor={id} className="block cursor-pointer font-medium">
          {label}
        </label>
        {hint && (
          <p id={`${id}note`} className="text-xs text-muted">
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}

export function Group({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <fieldset className="min-w-0">
      <legend className="font-medium">{label}</legend>
      {hint && <p className="text-xs text-muted">{hint}</p>}
      <div className="mt-2 grid grid-cols-1 gap-2.5">{children}</div>
    </fieldset>
  );
}

export const Pair = ({ children }: { children: ReactNode }) => (
  <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">{children}</div>
);

export function Disclosure({ label, open, children }: { label: ReactNode; open?: boolean; children: ReactNode }) {
  return (
    <details open={open} className="min-w-0 open:[&>summary>svg]:rotate-90">
      <summary className="flex min-h-6 w-fit list-none items-center gap-1 rounded font-medium text-muted hover:text-ink">
        <ChevronRight className="size-4 shrink-0 transition-transform" />
        {label}
      </summary>
      <div className="mt-3 grid grid-cols-1 gap-4">{children}</div>
    </details>
  );
}
