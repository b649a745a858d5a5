import { countActions } from '../../proto/actions.ts';
import type { Graft } from '../door/graft.server.ts';

/** How many things wait for the person. */
export async function countWaiting(graft: Graft): Promise<number> {
  return (await graft.call(countActions, {})).open;
}
