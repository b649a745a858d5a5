import { countActions } from '../../proto/actions.ts';
import { countConflicts } from '../../proto/stops.ts';
import type { Graft } from '../door/graft.server.ts';

/** How many things wait for the person. */
export async function countWaiting(graft: Graft): Promise<number> {
  const [actions, conflicts] = await Promise.all([graft.call(countActions, {}), graft.call(countConflicts, {})]);
  return actions.open + conflicts.open;
}
