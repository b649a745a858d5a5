import { Injectable } from '@nestjs/common';
import { Allowance } from '../api/copies/allowance.ts';
import { Copy, Sync } from '../api/copies/entities.ts';
import { Syncs } from '../api/copies/syncs.ts';
import { Watching } from '../api/copies/watching.ts';
import { Database } from '../api/database/database.ts';
import { isRefusal } from '../proto/errors.ts';
import { type Location, Locator, type Position } from './sync-copy/locator.ts';
import { Workspaces } from './sync-copy/workspace.ts';

const aimsAt = (sync: Sync, { tip, base, release }: Position) =>
  sync.tip === tip && sync.base?.commit === base.commit && sync.release?.commit === release?.commit;

@Injectable()
export class WatchActivities {
  /** Whether a sync could do more than the last one did. A pull request that was closed is not opened again unasked. */
  readonly #isDue = async (copy: Copy, last: Sync | null, location: Location): Promise<boolean> => {
    if (location.found !== 'position') return location.found === 'obstacle' && last?.reason !== location.reason;
    if (!location.release) return false;
    const delivered = await this.db.em.findOne(
      Sync,
      { copyId: copy.id, state: 'moved' },
      { orderBy: { createdAt: 'desc' } },
    );
    if (delivered?.delivery === 'closed' && delivered.release?.commit === location.release.commit) return false;
    if (last?.reason === 'plan_spent' && !last.counted && last.release?.commit === location.release.commit) {
      return !(await this.allowance.refusalFor(copy.personId));
    }
    return !last || !aimsAt(last, location) || last.reason === 'unreachable' || last.reason === 'paused';
  };

  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
    private readonly watching: Watching,
    private readonly allowance: Allowance,
    private readonly workspaces: Workspaces,
    private readonly locator: Locator,
  ) {}

  listWatchedCopies(after?: string): Promise<string[]> {
    return this.watching.watched(after);
  }

  /** Notes merged and closed pull requests, and starts a sync, or turns a waiting one, if there is news. */
  async lookAtCopy(id: string): Promise<void> {
    if (!(await this.db.em.count(Copy, { id, paused: false, base: { $ne: null } }))) return;
    let watchProblem = null;
    try {
      const work = await this.workspaces.open(id);
      const location = await this.locator.locate(work);
      await this.syncs.locked(work.copy, async () => {
        const [copy, last] = [await this.db.em.findOne(Copy, { id, paused: false }), await this.syncs.latest(id)];
        if (!copy) return;
        if (!last || last.endedAt) return (await this.#isDue(copy, last, location)) && this.syncs.start(copy, 'watch');
        const outdated = last.tip && !last.branch && (location.found !== 'position' || !aimsAt(last, location));
        if (outdated) await this.syncs.revise(copy, 'The branch or the newest release has changed.');
      });
      await work.cache.tidy();
    } catch (error) {
      // The next look is the retry.
      if (!isRefusal(error)) throw error;
      watchProblem = error.message;
    }
    await this.db.update(Copy, { id }, { watchedAt: new Date(), watchProblem });
  }
}
