import { Link, useLoaderData, useLocation } from 'react-router';
import { signIn } from '../../../proto/persons.ts';
import { intents } from '../../door/graft.server.ts';
import { Doorstep } from '../../ui/doorstep.tsx';
import { Input } from '../../ui/fields.tsx';
import { Actions, Form, Submit } from '../../ui/form.tsx';
import { goOn, visitorsOnly } from './return.server.ts';

export { clientAction } from '../../door/outcome.ts';

export const loader = visitorsOnly;

export const action = intents({
  async signIn({ graft, form, query }) {
    await graft.call(signIn, { email: form.text('email'), password: form.text('password') });
    return goOn(query.next);
  },
});

export default function SignIn() {
  const { signUpOpen } = useLoaderData<typeof loader>();
  const { search } = useLocation();
  return (
    <Doorstep
      title="Sign in to Graft"
      lead="Tools for your agents, and forks that keep up."
      footer={
        <>
          {signUpOpen && (
            <p>
              New here?{' '}
              <Link to={{ pathname: '/sign-up', search }} className="link">
                Create an account
              </Link>
            </p>
          )}
          <p className="text-xs">
            Locked out? Run <code>graft reset-password</code> where Graft runs.
          </p>
        </>
      }
    >
      <Form intent="signIn">
        <Input name="email" label="Email" type="email" autoComplete="username" autoFocus />
        <Input name="password" label="Password" type="password" autoComplete="current-password" />
        <Actions>
          <Submit className="mt-1 w-full md:min-h-9">Sign in</Submit>
        </Actions>
      </Form>
    </Doorstep>
  );
}
