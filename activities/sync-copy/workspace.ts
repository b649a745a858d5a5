import { Injectable } from '@nestjs/common';
import { Context } from '@temporalio/activity';
import { Caches } from '../../api/copies/caches.ts';
import { type Base, Copy, Sync } from '../../api/copies/entities.ts';
import { Remotes } from '../../api/copies/remotes.ts';
import { Database } from '../../api/database/database.ts';
import type { Forge } from '../../core/forges/forge.ts';
import type { Cache } from '../../core/git/cache.ts';
import type { Remote, Tag } from '../../core/git/types.ts';
import { Refusal } from '../../proto/errors.ts';
import { Shares } from './shares.ts';

/** A copy as one activity works on it. */
export interface Workspace {
  copy: Copy;
  cache: Cache;
  origin: Remote;
  forge: Forge;
  signal: AbortSignal;
}

/** A sync that has picked its release. */
export type Aimed = Sync & { base: Base; tip: string; release: Tag };
/** A sync whose every change has landed. */
export type Carried = Aimed & { commit: string; tree: string; start: string };

export const isCarried = (sync: Sync): sync is Carried => Boolean(sync.commit);

@Injectable()
export class Workspaces {
  constructor(
    private readonly db: Database,
    private readonly caches: Caches,
    private readonly remotes: Remotes,
    private readonly shares: Shares,
  ) {}

  async open(copyId: string): Promise<Workspace> {
    const signal = Context.current().cancellationSignal;
    const copy = await this.db.em.findOne(Copy, copyId);
    if (!copy) throw new Refusal('not_found', 'The copy was removed.');
    const [cache, { remote, forge }] = await Promise.all([
      this.caches.open(copyId, signal),
      this.remotes.origin(copy.personId, copy.repo, signal),
      this.shares.requireRoom(copy.personId),
    ]);
    return { copy, cache, origin: remote, forge, signal };
  }

  /**
   * Brings a sync's commits into this worker's cache, which may never have seen them.
   * False when the branch was rewritten and no longer has what they stand on.
   */
  async restore({ copy, cache, origin }: Workspace, sync: Carried): Promise<boolean> {
    if (await cache.has(sync.commit)) return true;
    if (!(await cache.has(sync.tip))) await cache.fetchBranch(origin, copy.branch);
    if (!(await cache.has(sync.tip))) return false;
    if (copy.upstream)
      await cache.fetchCommit(await this.remotes.upstream(copy.personId, copy.upstream), sync.release.commit);
    const { bundle } = await this.db.em.findOneOrFail(Sync, sync.id, { fields: ['bundle'] });
    if (bundle) await cache.unbundle(bundle, sync.commit);
    return Boolean(bundle);
  }
}
