import { countActions } from '../../proto/actions.ts';
import { listPendingConflicts } from '../../proto/stops.ts';
import type { Graft } from '../door/graft.server.ts';

/** How many things wait for the person. */
export async function countWaiting(graft: Graft): Promise<number> {
  const [{ open }, { conflicts, questions }] = await Promise.all([
    graft.call(countActions, {}),
    graft.call(listPendingConflicts, {}),
  ]);
  return open + conflicts.length + questions.length;
}
