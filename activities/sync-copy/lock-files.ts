import { Injectable } from '@nestjs/common';
import type { StopDetail } from '../../api/copies/entities.ts';
import { Stops } from '../../api/copies/stops.ts';
import { Syncs } from '../../api/copies/syncs.ts';
import { isManifest } from '../../core/git/conflicts.ts';
import { resolveConflict } from '../../core/git/decisions.ts';
import type { Repository } from '../../core/git/repository.ts';
import type { Change } from '../../core/git/types.ts';
import { isLockFile } from '../../core/jail/locks.ts';
import { Jailer } from './jailer.ts';
import type { Aimed, Workspace } from './workspace.ts';

/**
 * Whether a lock file's edit follows from a manifest's, made by the same change or left unlocked by the one before.
 * Any other, such as a pinned indirect dependency, would be lost by regenerating, so it is a conflict like the rest.
 */
export async function canRegenerate(repo: Repository, stop: StopDetail, previous?: Change): Promise<boolean> {
  if (stop.type !== 'conflict' || !stop.lockFile || !isLockFile(stop.path)) return false;
  if ((await repo.filesOf(stop.change)).some(isManifest)) return true;
  const before = previous ? await repo.filesOf(previous.commit) : [];
  return before.some(isManifest) && !before.includes(stop.path);
}

/** Resolves conflicts in lock files by regenerating them in the jail. */
@Injectable()
export class LockFiles {
  constructor(
    private readonly syncs: Syncs,
    private readonly stops: Stops,
    private readonly jailer: Jailer,
  ) {}

  async regenerate(sync: Aimed, work: Workspace): Promise<'again'> {
    for (const stop of await this.stops.inState(sync.copyId, 'held')) {
      const { detail } = stop;
      const commit = detail.type === 'conflict' && detail.lockFile?.commit;
      // A worker that lacks the commit makes it again with the next carry.
      if (!commit || !(await work.cache.has(commit))) continue;
      await this.syncs.record(sync, {}, `Regenerating ${detail.path}.`);
      const result = await this.jailer.regenerate(work, { commit, release: sync.release }, detail.path);
      await this.syncs.ifCurrent(sync, async () => {
        if (result.verdict !== 'regenerated') {
          const output = 'failing' in result ? result.failing : '';
          return this.stops.reopen(
            sync,
            [stop.fingerprint],
            `Graft could not regenerate it. ${result.message}\n${output}`,
          );
        }
        const decision = resolveConflict(detail, { content: result.content.toString('base64'), encoding: 'base64' });
        await this.stops.decide(stop, decision, { kind: 'graft', name: 'Graft' });
      });
    }
    return 'again';
  }
}
