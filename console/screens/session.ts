import { useRouteLoaderData } from 'react-router';
import type { PersonView } from '../../proto/persons.ts';

export interface Session {
  person: PersonView;
  /** The address of this Graft. */
  url: string;
  waiting: number;
  /** Where this person can read workflows, if anywhere. */
  temporal: string | null;
}

/** For any screen inside the frame. */
export const useSession = () => useRouteLoaderData('screens/frame') as Session;
