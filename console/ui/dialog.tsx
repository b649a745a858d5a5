import { X } from 'lucide-react';
import { createContext, type ReactNode, use, useEffect, useId, useRef, useState } from 'react';
import { Button, type ButtonLook } from './button.tsx';
import { Actions, Form, type FormProps, Submit } from './form.tsx';

const Close = createContext(() => {});

/** Closes the enclosing dialog, and hands the focus back to the button that opened it. */
export const useClose = () => use(Close);

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = () => element.current?.close();
  useEffect(() => element.current?.showModal(), []);
  return (
    <dialog
      ref={element}
      aria-labelledby={id}
      onClose={onClose}
      className="m-auto max-h-[calc(100dvh-2rem)] w-[calc(100%-1.5rem)] max-w-xl overscroll-contain rounded-xl border bg-surface p-5 text-left text-sm font-normal whitespace-normal text-ink shadow-2xl backdrop:bg-[#0008] md:p-6"
    >
      <h2 id={id} className="mb-4 pr-8 text-base font-semibold">
        {title}
      </h2>
      <Close value={close}>{children}</Close>
      <Button tone="quiet" small icon={X} aria-label="Close" onClick={close} className="absolute top-4 right-3" />
    </dialog>
  );
}

type OpenerProps = ButtonLook & { label: string; title?: string; children: ReactNode };

export function DialogButton({ label, title = label, children, ...look }: OpenerProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...look} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          {children}
        </Dialog>
      )}
    </>
  );
}

type DialogFormProps<Result> = FormProps<Result> & { submit: string; tone?: ButtonLook['tone'] };

/** A dialog's form, which closes it on success unless `onDone` has a next view to show. */
export function DialogForm<Result>({ submit, tone, children, ...form }: DialogFormProps<Result>) {
  const close = useClose();
  return (
    <Form<Result> onDone={close} {...form}>
      {children}
      <Actions className="mt-1 justify-end">
        <Button onClick={close}>Cancel</Button>
        <Submit tone={tone}>{submit}</Submit>
      </Actions>
    </Form>
  );
}

type ConfirmProps = OpenerProps & Pick<FormProps<unknown>, 'intent' | 'action' | 'values'>;

/** Asks before something that cannot be undone. Its children say what will happen. */
export function Confirm({ intent, action, values, children, ...opener }: ConfirmProps) {
  return (
    <DialogButton tone="danger" {...opener}>
      <DialogForm {...{ intent, action, values }} submit={opener.label} tone="danger">
        <p className="text-muted">{children}</p>
      </DialogForm>
    </DialogButton>
  );
}
