import type { EntityData } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { limits } from '../../proto/limits.ts';
import type { StayReason, SyncTrigger } from '../../proto/syncs.ts';
import { Actions } from '../actions/actions.ts';
import { Action } from '../actions/entities.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Outbox } from '../temporal/outbox.ts';
import { type DrivenRow, Workflows } from '../temporal/workflows.ts';
import { Copy, Stop, Sync } from './entities.ts';

type Fields = EntityData<Sync>;
type SyncKey = Pick<Sync, 'id' | 'copyId' | 'personId'>;

/** How a step leaves a sync: over, waiting for someone, or to be carried again because something changed. */
export type Turn = 'ended' | 'waiting' | 'again';

export const syncWorkflow = ({ id }: Pick<Sync, 'id'>) => ({ type: 'syncCopy', id }) as const;

const driven = (sync: SyncKey & Pick<Sync, 'agent'>): DrivenRow => ({
  ...syncWorkflow(sync),
  personId: sync.personId,
  agentId: sync.agent?.id,
  copyId: sync.copyId,
  summary: "Carrying a copy onto upstream's release",
});

const stepNow = (text: string) => ({ at: new Date().toISOString(), text });

/** The life of a sync: started, running, waiting, ended. Its row says what to do next, and its workflow follows. */
@Injectable()
export class Syncs {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly workflows: Workflows,
    private readonly actions: Actions,
    outbox: Outbox,
  ) {
    outbox.add({
      list: async () => {
        const fields = ['copyId', 'personId', 'agent', 'state'] as const;
        const open = await db.em.find(Sync, { endedAt: null }, { fields });
        return open.map((sync) => ({ ...driven(sync), due: sync.state === 'running' }));
      },
      fail: async (id, why) => {
        const sync = await db.em.findOne(Sync, id);
        if (sync) await this.stay(sync, 'failed', why);
      },
    });
  }

  /** The same lock as the person's pending actions take, since an answer to one resumes a sync. */
  locked<T>({ personId }: { personId: string }, work: () => Promise<T>): Promise<T> {
    return this.actions.oneAtATime(personId, work);
  }

  open(copyId: string): Promise<Sync | null> {
    return this.db.em.findOne(Sync, { copyId, endedAt: null });
  }

  latest(copyId: string): Promise<Sync | null> {
    return this.db.em.findOne(Sync, { copyId }, { orderBy: { createdAt: 'desc' } });
  }

  /** Starts a sync, or gives the one that is open. */
  start(copy: Copy, trigger: SyncTrigger, agent?: Sync['agent']): Promise<Sync> {
    return this.locked(copy, async () => {
      const open = await this.open(copy.id);
      if (open) return open;
      const summary = 'Looking for a new release.';
      const fresh = { copyId: copy.id, personId: copy.personId, trigger, agent, summary };
      const sync = await this.db.create(Sync, { ...fresh, steps: [stepNow(summary)], changes: [], approvals: [] });
      this.workflows.drive(driven(sync));
      return sync;
    });
  }

  /** Marks what was carried so far as out of date, and sets a waiting sync running. */
  revise(copy: Pick<Copy, 'id' | 'personId'>, why: string): Promise<void> {
    return this.locked(copy, async () => {
      await this.db.em.execute('update copy set revision = revision + 1 where id = ?', [copy.id]);
      const sync = await this.open(copy.id);
      if (sync?.state !== 'waiting') return;
      await this.record(sync, { state: 'running' }, why);
      this.workflows.drive(driven(sync));
    });
  }

  /** Writes to a sync that has not ended. `step` joins its story and becomes its summary. */
  record(sync: SyncKey, fields: Fields, step?: string): Promise<boolean> {
    return this.locked(sync, async () => {
      const open = await this.db.em.findOne(Sync, { id: sync.id, endedAt: null }, { fields: ['steps'] });
      if (!open) return false;
      const isNew = step && step !== open.steps.at(-1)?.text;
      const steps = isNew ? [...open.steps, stepNow(step)].slice(-limits.copies.steps) : undefined;
      await this.db.update(Sync, { id: sync.id }, { ...fields, summary: step, steps });
      await this.notices.send(`copy:${sync.copyId}`);
      return true;
    });
  }

  /** Acts on a carry only while it is up to date, so that no answer or push that came meanwhile is missed. */
  ifCurrent<T>(sync: Sync, act: () => Promise<T>): Promise<T | Turn> {
    return this.locked(sync, async () => {
      if (!(await this.db.em.count(Sync, { id: sync.id, endedAt: null }))) return 'ended';
      return (await this.db.em.count(Copy, { id: sync.copyId, revision: sync.revision })) ? act() : 'again';
    });
  }

  async wait(sync: Sync, why: string, action?: Action): Promise<'waiting'> {
    if (sync.actionId !== action?.id) await this.withdrawAction(sync);
    await this.record(sync, { state: 'waiting', actionId: action?.id ?? null }, why);
    return 'waiting';
  }

  /** Cancels what a sync asked of the person, once it has gone on without the answer. */
  async withdrawAction(sync: Sync): Promise<void> {
    if (!sync.actionId) return;
    await this.record(sync, { actionId: null });
    await this.actions.cancel({ id: sync.actionId });
  }

  /** Whether it waits still. An action that was cancelled, as when its agent is revoked, will never be answered. */
  async isWaiting(id: string): Promise<boolean> {
    const sync = await this.db.em.findOne(Sync, { id, state: 'waiting' });
    if (!sync?.actionId || !(await this.db.em.count(Action, { id: sync.actionId, state: 'cancelled' }))) return !!sync;
    await this.cancel(sync, 'cancelled', 'The pending action that it waited on was cancelled.');
    return false;
  }

  end(sync: SyncKey, fields: Fields & { state: 'moved' | 'stayed' | 'current' }, why: string): Promise<'ended'> {
    return this.locked(sync, async () => {
      await this.record(sync, { ...fields, actionId: null, endedAt: new Date() }, why);
      await this.actions.cancel({ concerns: sync.id });
      return 'ended' as const;
    });
  }

  stay(sync: SyncKey, reason: StayReason, why: string, fields: Fields = {}): Promise<'ended'> {
    return this.end(sync, { ...fields, state: 'stayed', reason }, why);
  }

  /** Stops a sync and whatever it is running. Its decisions are kept for the next one. */
  cancel(sync: SyncKey, reason: 'cancelled' | 'paused', why: string): Promise<void> {
    return this.locked(sync, async () => {
      await this.stay(sync, reason, why);
      await this.db.update(Stop, { copyId: sync.copyId, state: ['open', 'held'] }, { state: 'stale' });
      this.workflows.cancel(syncWorkflow(sync));
    });
  }
}
