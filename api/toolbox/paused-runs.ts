import { defineEntity, p } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import { isObject } from '../../core/calls/json.ts';
import { Journal } from '../../core/calls/sandbox/journal.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { Action } from '../actions/entities.ts';
import { stateOf } from '../actions/views.ts';
import { agentColumn } from '../agents/entities.ts';
import { connectionColumn } from '../connections/entities.ts';
import { sealedColumn, table } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Sweeps } from '../database/sweeps.ts';
import { sha256 } from '../vault/cipher.ts';
import { Vault } from '../vault/vault.ts';

const PausedRun = table(
  defineEntity({
    name: 'PausedRun',
    properties: {
      /** A hash of the call, which is how the same call finds it. */
      id: p.text().primary(),
      agentId: () => agentColumn().index(),
      connectionId: () => connectionColumn().index(),
      input: sealedColumn(),
      journal: sealedColumn(),
      wrote: p.boolean(),
      /** What it waits for. */
      actionId: p.uuid().nullable(),
      pausedAt: p.datetime(),
      /** Set while a call carries it on. */
      resumedAt: p.datetime().nullable(),
    },
  }),
);

/** One call of a module that may write: a new run, or one that an earlier call left unfinished. */
export interface Run {
  /** JSON. */
  input: string;
  journal: Journal;
  pause(actionId?: string): Promise<void>;
  end(): Promise<void>;
}

const sorted = (_key: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
const ago = (ms: number) => new Date(Date.now() - ms);

/** The longest that a run and its last request can take. */
const RESUMED_MS = limits.sandbox.runMs + 2 * limits.egress.replyMs;

/** Runs that Graft stopped before a write. Making the same call again carries one on, on any process. */
@Injectable()
export class PausedRuns {
  constructor(
    private readonly db: Database,
    private readonly vault: Vault,
    sweeps: Sweeps,
  ) {
    const keptFor = (wrote: boolean, ms: number) => ({ wrote, pausedAt: { $lt: ago(ms) } });
    sweeps.add('paused runs', () =>
      db.em.nativeDelete(PausedRun, {
        $or: [keptFor(false, limits.actions.expiryMs), keptFor(true, limits.agents.useKeptMs)],
      }),
    );
  }

  async begin(owners: { agentId: string; connectionId: string }, source: string, given: object): Promise<Run> {
    const id = sha256(JSON.stringify([owners, source, given], sorted));
    const paused = await this.take(id);
    const input = paused ? this.vault.unseal(paused.input) : JSON.stringify(given);
    const journal = new Journal(paused && this.vault.unseal(paused.journal));
    return {
      input,
      journal,
      pause: async (actionId) => {
        const wrote = journal.writes.length > 0;
        const state = { input: this.vault.seal(input), journal: this.vault.seal(journal.save()), wrote };
        const row = { id, ...owners, ...state, actionId: actionId ?? null, pausedAt: new Date(), resumedAt: null };
        // A run that sent nothing never replaces the record of one that did.
        await this.db.em.upsert(PausedRun, row, { onConflictAction: wrote ? 'merge' : 'ignore' });
      },
      end: async () => {
        if (paused?.wrote) await this.db.em.nativeDelete(PausedRun, { id });
      },
    };
  }

  private async take(id: string) {
    const paused = await this.db.em.findOne(PausedRun, { id });
    if (!paused) return;
    const { pausedAt, resumedAt, actionId } = paused;
    if (!paused.wrote) {
      // Its clock is old, and is worth keeping only to make again the very request that the person saw.
      const taken = await this.db.em.nativeDelete(PausedRun, { id, pausedAt, wrote: false });
      const action = taken && actionId && (await this.db.em.findOne(Action, actionId));
      return action && (stateOf(action) === 'open' || action.choice === 'once') ? paused : undefined;
    }
    if (await this.db.update(PausedRun, { id, pausedAt, resumedAt: null }, { resumedAt: new Date() })) return paused;
    if (!resumedAt || resumedAt > ago(RESUMED_MS)) {
      throw new Refusal('wrong_state', 'Another call is carrying on this same run. Wait for its result.');
    }
    await this.db.em.nativeDelete(PausedRun, { id, resumedAt });
    const next = 'Check with a read what it wrote: calling again starts it from the top.';
    throw new Refusal('outcome_unknown', `Graft was interrupted while it carried on this run. ${next}`);
  }
}
