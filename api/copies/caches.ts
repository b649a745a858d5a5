import { readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { type Cache, openCache } from '../../core/git/cache.ts';
import { removeJailed } from '../../core/jail/cell.ts';
import { id } from '../../proto/capability.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import { Settings } from '../persons/settings.ts';
import { environment } from '../platform/environment.ts';
import { Copy } from './entities.ts';

export const dataDir = environment.GRAFT_DATA_DIR ?? join(tmpdir(), `graft-${process.getuid?.()}`);
const root = join(dataDir, 'copies');

/** A copy's folder on this machine. All of it can be rebuilt from the remotes and the database. */
export const folderOf = (copyId: string, part: 'git' | 'packages' | 'checkouts'): string => join(root, copyId, part);

@Injectable()
export class Caches {
  constructor(
    private readonly settings: Settings,
    db: Database,
    sweeps: Sweeps,
  ) {
    sweeps.add('caches', async () => {
      const names = await readdir(root).catch(() => []);
      for (const name of names.filter((folder) => id.safeParse(folder).success)) {
        if (!(await db.em.count(Copy, { id: name }))) await removeJailed(join(root, name));
      }
    });
  }

  async open(copyId: string, signal?: AbortSignal): Promise<Cache> {
    return openCache(folderOf(copyId, 'git'), { egress: await this.settings.egress(), signal });
  }

  /** An empty one, for asking a remote what it has. */
  forListing(): Promise<Cache> {
    return this.open('listing');
  }
}
