import { type ActionFunctionArgs, redirect } from 'react-router';
import { isRefusal } from '../../../proto/errors.ts';
import { signOut } from '../../../proto/persons.ts';
import { visitOf } from '../../door/graft.server.ts';

export const loader = () => redirect('/');

export async function action(args: ActionFunctionArgs) {
  try {
    await visitOf(args).graft.call(signOut, {});
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
  // Whoever is still signed in is sent on from there to the console.
  return redirect('/sign-in');
}
