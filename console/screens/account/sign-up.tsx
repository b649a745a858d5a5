import { Link, useLoaderData, useLocation } from 'react-router';
import { signUp } from '../../../proto/persons.ts';
import { intents } from '../../door/graft.server.ts';
import { Doorstep } from '../../ui/doorstep.tsx';
import { Input } from '../../ui/fields.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { NewPassword } from './new-password.tsx';
import { goOn, visitorsOnly } from './return.server.ts';

export { clientAction } from '../../door/outcome.ts';

export const loader = visitorsOnly;

export const action = intents({
  async signUp({ graft, form, query }) {
    await graft.call(signUp, { name: form.text('name'), email: form.text('email'), password: form.text('password') });
    return goOn(query.next);
  },
});

export default function SignUp() {
  const { signUpOpen } = useLoaderData<typeof loader>();
  const { search } = useLocation();
  return (
    <Doorstep
      title="Create an account"
      lead="One account holds all your agents, connections and copies."
      footer={
        <p>
          Have an account?{' '}
          <Link to={{ pathname: '/sign-in', search }} className="link">
            Sign in
          </Link>
        </p>
      }
    >
      {signUpOpen ? (
        <Form intent="signUp">
          <Input name="name" label="Name" autoComplete="name" autoCapitalize="words" autoFocus />
          <Input name="email" label="Email" type="email" autoComplete="username" />
          <NewPassword label="Password" />
          <Actions>
            <Submit className="mt-1 w-full md:min-h-9">Create account</Submit>
          </Actions>
        </Form>
      ) : (
        <Notice tone="info">Sign-up is closed on this Graft. Its admin can open it under Settings → Persons.</Notice>
      )}
    </Doorstep>
  );
}
