import { redirectDocument } from 'react-router';
import { getSession } from '../../../proto/persons.ts';
import { load } from '../../door/graft.server.ts';

const here = 'http://graft.invalid';

/** Where to go after signing in: a path on this Graft, however `next` tries to spell another site. */
function returnPath(next: string | undefined): string {
  const url = next?.startsWith('/') ? URL.parse(next, here) : null;
  return url?.origin === here && !url.pathname.startsWith('//') ? url.pathname + url.search : '/agents';
}

/** As a whole page, since what waits there may not be one of the console's. */
export const goOn = (next: string | undefined) => redirectDocument(returnPath(next));

export const visitorsOnly = load(async ({ graft, query }) => {
  const { person, signUpOpen } = await graft.call(getSession, {});
  if (person) throw goOn(query.next);
  return { signUpOpen };
});
