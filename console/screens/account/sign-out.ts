import { redirect } from 'react-router';
import { isRefusal } from '../../../proto/errors.ts';
import { signOut } from '../../../proto/persons.ts';
import { intents } from '../../door/graft.server.ts';

export const loader = () => redirect('/');

export const action = intents({
  async signOut({ graft }) {
    await graft.call(signOut, {}).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
    });
    // Whoever is still signed in is sent on from there to the console.
    return redirect('/sign-in');
  },
});
