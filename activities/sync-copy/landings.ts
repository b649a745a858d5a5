import { Injectable } from '@nestjs/common';
import { type Copy, Sync } from '../../api/copies/entities.ts';
import { Database } from '../../api/database/database.ts';
import type { PullRequest } from '../../core/forges/forge.ts';
import { findLanding } from '../../core/git/landing.ts';
import { isRefusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { DeliveryState } from '../../proto/syncs.ts';
import { type Carried, isCarried, type Workspace, Workspaces } from './workspace.ts';

/** Follows what became of the pull requests and branches that a copy was delivered. */
@Injectable()
export class Landings {
  constructor(
    private readonly db: Database,
    private readonly workspaces: Workspaces,
  ) {}

  /** The carry that has reached the branch since the copy's last landing, if one has. */
  async follow(work: Workspace, tip: string): Promise<Pick<Copy, 'base' | 'landing'> | undefined> {
    for (const sync of await this.unlanded(work.copy)) {
      const moved = tip !== sync.tip;
      const pullRequest = moved || sync.delivery === 'open' ? await this.read(work, sync) : undefined;
      if (pullRequest?.state === 'closed' && sync.delivery === 'open') {
        await this.note(sync, 'closed', 'Its pull request was closed without a merge.');
      }
      if (!moved || !(await this.workspaces.restore(work, sync))) continue;
      // A merge that came after the branch was fetched is found at the next look.
      const merged = pullRequest?.mergeCommit;
      const mergeCommit = merged && (await work.cache.has(merged)) ? merged : undefined;
      const landing = await findLanding(work.cache, { tip, delivered: sync, mergeCommit });
      if (!landing) continue;
      const differs = landing.sameTree
        ? ''
        : ' The files that landed differ from those that were tested: check the branch.';
      await this.note(sync, 'merged', `Merged: the copy sits on ${sync.release.name}.${differs}`);
      const { name: tag, commit } = sync.release;
      return { base: { tag, commit }, landing: { ...landing, syncId: sync.id, release: commit } };
    }
  }

  /** Newest first. One that was closed or replaced can still be merged by hand. */
  private async unlanded({ id: copyId, landing }: Copy): Promise<Carried[]> {
    const options = { orderBy: { createdAt: 'desc' }, limit: limits.copies.deliveriesFollowed } as const;
    const pushed = await this.db.em.find(Sync, { copyId, branch: { $ne: null }, endedAt: { $ne: null } }, options);
    const landed = pushed.findIndex(({ id }) => id === landing?.syncId);
    return pushed.slice(0, landed < 0 ? undefined : landed).filter(isCarried);
  }

  private async read(
    { forge }: Workspace,
    { pullRequest }: Sync,
  ): Promise<Pick<PullRequest, 'state' | 'mergeCommit'> | undefined> {
    if (!pullRequest) return;
    return forge.pullRequests?.read(pullRequest.number).catch((error: unknown) => {
      // The repository has just been fetched, so the pull request itself was deleted.
      if (isRefusal(error, 'not_found')) return { state: 'closed' as const };
      throw error;
    });
  }

  async note(sync: Sync, delivery: DeliveryState, summary: string): Promise<void> {
    if (sync.delivery === delivery) return;
    const steps = [...sync.steps, { at: new Date().toISOString(), text: summary }];
    // A newer sync may have closed it since it was read, and noted it as replaced.
    const stillOpen = delivery === 'closed' ? { delivery: 'open' as const } : {};
    await this.db.update(Sync, { id: sync.id, ...stillOpen }, { delivery, summary, steps });
  }
}
