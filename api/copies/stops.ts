import { Injectable } from '@nestjs/common';
import { bareChange } from '../../core/git/changes.ts';
import type { Change, Decision } from '../../core/git/types.ts';
import { limits } from '../../proto/limits.ts';
import { Database } from '../database/database.ts';
import { type Decider, Stop, type StopDetail, type Sync } from './entities.ts';

export type Decided = Pick<Stop, 'fingerprint' | 'type' | 'kind' | 'path' | 'failure'> & {
  decision: Decision;
  by: Decider;
};

/** A stop with the change that it holds up. */
export interface Raised {
  detail: StopDetail;
  change: Change;
  held?: boolean;
  failure?: string;
}

/** The files of a change that breaks the tests are offered, and no sync waits on them. */
const required = { kind: { $ne: 'tests' } };

/** The record of a copy's conflicts and questions, and of the decisions on them. Writers hold the syncs' lock. */
@Injectable()
export class Stops {
  constructor(private readonly db: Database) {}

  /** The decisions in force, oldest first. */
  async decided(copyId: string): Promise<Decided[]> {
    const options = { exclude: ['detail'], orderBy: { decidedAt: 'asc' } } as const;
    const rows = await this.db.em.find(Stop, { copyId, state: 'decided' }, options);
    return rows.flatMap(({ fingerprint, type, kind, path, failure, decision, decidedBy: by }) =>
      decision && by ? { fingerprint, type, kind, path, failure, decision, by } : [],
    );
  }

  inState(copyId: string, state: 'open' | 'held'): Promise<Stop[]> {
    return this.db.em.find(Stop, { copyId, state }, { orderBy: { position: 'asc' } });
  }

  /** How many must be answered before the copy can move. */
  remaining(copyId: string): Promise<number> {
    return this.db.em.count(Stop, { copyId, state: 'open', ...required });
  }

  /** Makes these the stops that wait, and no others. */
  async raise(sync: Sync, stops: Raised[]): Promise<void> {
    const { copyId, personId, id: syncId } = sync;
    const waiting = await this.db.em.find(Stop, { copyId, state: 'open' }, { fields: ['fingerprint', 'syncId'] });
    const metBy = new Map(waiting.map((stop) => [stop.fingerprint, stop.syncId]));
    await this.db.update(Stop, { copyId, state: ['open', 'held'] }, { state: 'stale' });
    for (const [at, { detail, change, held, failure }] of stops.entries()) {
      const { fingerprint, type, kind, path, text } = detail;
      // A lock file that this sync could not regenerate is a conflict like any other.
      const state = held && metBy.get(fingerprint) !== syncId ? 'held' : 'open';
      // Offered files come after any conflict that is opened again beside them.
      const position = kind === 'tests' ? limits.git.changes + at : at;
      const options = detail.type === 'question' ? detail.options : [];
      const fields = { syncId, state, type, kind, path, text, options, position, detail, failure } as const;
      const row = { ...fields, metAt: new Date(), change: bareChange(change) };
      if (await this.db.update(Stop, { copyId, fingerprint }, row)) continue;
      await this.db.create(Stop, { copyId, personId, fingerprint, ...row });
    }
  }

  /** After a carry with no stop. Offered files stay open until the tests have spoken again. */
  async clearRequired(copyId: string): Promise<void> {
    await this.db.update(Stop, { copyId, state: ['open', 'held'], ...required }, { state: 'stale' });
  }

  /** Only from the state that the stop was read in, so the first answer wins. */
  decide({ id, state }: Stop, decision: Decision, decidedBy: Decider): Promise<boolean> {
    return this.db.update(Stop, { id, state }, { state: 'decided', decision, decidedBy, decidedAt: new Date() });
  }

  async noteFailure({ id }: Stop, failure: string): Promise<void> {
    await this.db.update(Stop, { id }, { failure });
  }

  /** Withdraws decisions, and says why to whoever takes them up next. */
  async reopen(sync: Pick<Sync, 'id' | 'copyId'>, fingerprints: string[], failure: string): Promise<void> {
    const where = { copyId: sync.copyId, fingerprint: fingerprints };
    await this.db.update(Stop, where, { state: 'open', syncId: sync.id, failure });
  }

  /** Withdraws decisions that nobody has to make again. */
  async forget(copyId: string, fingerprints: string[]): Promise<void> {
    await this.db.update(Stop, { copyId, fingerprint: fingerprints }, { state: 'stale' });
  }
}
