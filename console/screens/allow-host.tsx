import { Checkbox } from '../ui/fields.tsx';
import { useOutcome } from '../ui/form.tsx';
import { useSession } from './session.ts';

/** After a private address was refused, offers an admin to allow it on the same form. */
export function AllowHost() {
  const host = useOutcome()?.refusal?.allowHost;
  const { person } = useSession();
  if (typeof host !== 'string' || !person.admin) return null;
  return (
    <Checkbox
      key={host}
      name="allowHost"
      value={host}
      label={`Allow ${host}`}
      hint="Everyone on this Graft can then reach it. Undo it under Settings → Network."
    />
  );
}
