import { limits } from '../../../proto/limits.ts';
import { Input } from '../../ui/fields.tsx';

export const NewPassword = ({ label }: { label: string }) => (
  <Input
    name="password"
    label={label}
    type="password"
    autoComplete="new-password"
    hint={`At least ${limits.persons.passwordMin} characters.`}
  />
);
