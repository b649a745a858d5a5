import { useEffect } from 'react';
import { useFetcher } from 'react-router';
import { DialogForm } from '../ui/dialog.tsx';
import { Select } from '../ui/fields.tsx';
import { Nothing } from '../ui/page.tsx';
import type { ChoiceList, loader } from './choices.ts';

interface PickerProps {
  /** The list to choose from, and whose it is. */
  from: [list: ChoiceList, id: string];
  intent: string;
  submit: string;
  label: string;
  hint: string;
  /** Says why there is nothing to choose. */
  empty: string;
}

/** A dialog's form that sends one `choice`. A list can be long, so it is read only once the dialog opens. */
export function Picker({ from, intent, submit, label, hint, empty }: PickerProps) {
  const { load, data: options } = useFetcher<typeof loader>();
  const address = `/choices/${from.join('/')}`;
  useEffect(() => void load(address), [load, address]);
  if (options && Object.keys(options).length === 0) return <Nothing>{empty}</Nothing>;
  return (
    <DialogForm intent={intent} submit={submit}>
      <Select name="choice" label={label} hint={hint} options={options ?? { '': 'Loading…' }} required />
    </DialogForm>
  );
}
