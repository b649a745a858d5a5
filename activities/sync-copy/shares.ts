import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { Injectable } from '@nestjs/common';
import { folderOf } from '../../api/copies/caches.ts';
import { Copy, type Sync } from '../../api/copies/entities.ts';
import { Syncs } from '../../api/copies/syncs.ts';
import { cached } from '../../api/database/cached.ts';
import { Database } from '../../api/database/database.ts';
import { sizeOf } from '../../core/jail/watch.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';

export const heavySlots = Math.max(availableParallelism(), limits.worker.slots);

const QUEUED = 'Waiting for your other syncs to finish.';

/** Keeps one person from taking all of this worker's slots or disk. */
@Injectable()
export class Shares {
  private readonly holders = new Set<{ personId: string }>();
  private readonly sizes = cached<number>(1000);

  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
  ) {}

  /** Runs a step, unless the person holds their share. Waiting here would hold a slot too, so the workflow waits. */
  async inSlot<T>(sync: Sync, step: () => Promise<T>): Promise<T | 'busy'> {
    const held = [...this.holders].filter(({ personId }) => personId === sync.personId).length;
    if (held >= Math.floor(heavySlots * limits.worker.personShare)) {
      if (sync.summary !== QUEUED) await this.syncs.record(sync, {}, QUEUED);
      return 'busy';
    }
    this.holders.add(sync);
    return step().finally(() => this.holders.delete(sync));
  }

  /** Refuses further work for a person whose caches have outgrown their share. */
  async requireRoom(personId: string): Promise<void> {
    const { cacheBytesPerPerson, measuredMs } = limits.worker;
    const copies = await this.db.em.find(Copy, { personId }, { fields: ['id'] });
    const folders = copies.map(({ id }) => dirname(folderOf(id, 'git')));
    const key = [personId, copies.length, Math.floor(Date.now() / measuredMs)].join();
    if (folders.length === 0 || (await this.sizes(key, () => sizeOf(folders))) <= cacheBytesPerPerson) return;
    throw new Refusal(
      'limit_reached',
      `Your copies take over ${cacheBytesPerPerson / 2 ** 30} GB of the worker's disk. Remove one that you no longer use.`,
    );
  }
}
