import type { FilterQuery } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import type { ActionState, Choice } from '../../proto/actions.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Sweeps } from '../database/sweeps.ts';
import { invalidField, notFound } from '../platform/input.ts';
import { inBackground } from '../platform/log.ts';
import { Outbox } from '../temporal/outbox.ts';
import { type DrivenRow, Workflows } from '../temporal/workflows.ts';
import { sha256 } from '../vault/cipher.ts';
import { Action } from './entities.ts';
import type { ActionKind, Answer, Ask, Question } from './kind.ts';
import { stateOf, stillOpen } from './views.ts';

const driven = ({ id, kind, personId, agentId }: Pick<Action, 'id' | 'kind' | 'personId' | 'agentId'>): DrivenRow => ({
  type: 'pendingAction',
  id,
  personId,
  agentId,
  summary: `Waiting for a person: ${kind}`,
});

/** The life of a pending action: asked, then answered, expired or cancelled. It knows no kind of action itself. */
@Injectable()
export class Actions {
  private readonly kinds = new Map<string, ActionKind<unknown>>();

  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly workflows: Workflows,
    outbox: Outbox,
    sweeps: Sweeps,
  ) {
    outbox.add({
      list: async () => {
        const rows = await db.em.find(Action, { settled: false }, { fields: ['kind', 'personId', 'agentId', 'state'] });
        return rows.map((row) => ({ ...driven(row), due: row.state !== 'open' }));
      },
      fail: async (id) => {
        await this.cancel({ id });
        await this.settle(id);
      },
    });
    sweeps.add('actions', () =>
      db.em.nativeDelete(Action, { settled: true, createdAt: { $lt: new Date(Date.now() - limits.agents.useKeptMs) } }),
    );
  }

  /** Registers a kind, and gives the function that asks it. */
  define<Data>(kind: ActionKind<Data>): Ask<Data> {
    this.kinds.set(kind.name, kind);
    return (question) => this.oneAtATime(question.personId, () => this.ask(kind.name, question));
  }

  /** A transaction in which none of the person's actions is asked or answered by anyone else. */
  oneAtATime<T>(personId: string, work: () => Promise<T>): Promise<T> {
    return this.db.exclusively(`person:${personId}`, work);
  }

  async find(where: { id: string; personId?: string; agentId?: string }): Promise<Action> {
    return (await this.db.em.findOne(Action, where)) ?? notFound('pending action');
  }

  answersOnCard(action: Action): boolean {
    const kind = this.kindOf(action);
    return kind.onCard?.(kind.data.parse(action.data)) ?? false;
  }

  /** The first answer wins. */
  answer(
    by: { personId: string; admin: boolean },
    id: string,
    choice: Choice,
    fields: Answer<unknown>['fields'] = {},
  ): Promise<Action> {
    return this.oneAtATime(by.personId, async () => {
      const action = await this.find({ id, personId: by.personId });
      const state = stateOf(action);
      if (state !== 'open') {
        const what = state === 'answered' ? `was already answered (${action.choice})` : `is ${state}`;
        throw new Refusal('wrong_state', `This action ${what}. The agent can ask again.`, { state });
      }
      const offered = action.prompt.choices.map((offer) => offer.choice);
      if (!offered.includes(choice)) throw invalidField('choice', `This action takes ${offered.join(' or ')}.`);
      const kind = this.kindOf(action);
      // Closed first, so that what the answer does may cancel others without meeting this one.
      if (!(await this.close(action, { state: 'answered', choice }))) notFound('open action');
      const result = await kind.apply({ action, data: kind.data.parse(action.data), choice, fields, admin: by.admin });
      if (result) await this.db.update(Action, { id }, { result });
      return { ...action, state: 'answered', choice, result: result ?? {} };
    });
  }

  async cancel(where: { id: string } | { agentId: string } | { concerns: string }): Promise<void> {
    await this.closeAll(where, 'cancelled');
  }

  /** Expires an action whose time has come. Gives how long it stays open: 0 once closed, null with no end. */
  async timeLeft(id: string): Promise<number | null> {
    const action = await this.db.em.findOne(Action, { id, state: 'open' }, { fields: ['expiresAt'] });
    if (!action) return 0;
    const left = action.expiresAt ? Math.max(action.expiresAt.getTime() - Date.now(), 0) : null;
    if (left === 0) await this.closeAll({ id }, 'expired');
    return left;
  }

  /** Wakes whatever waits on a closed action. */
  async settle(id: string): Promise<void> {
    const action = await this.db.em.findOne(Action, { id, settled: false }, { fields: ['waiters'] });
    if (!action) return;
    await Promise.all(action.waiters.map((waiter) => this.workflows.wake(waiter)));
    await this.db.update(Action, { id }, { settled: true });
  }

  private async ask(kind: string, question: Question<unknown>): Promise<Action> {
    const { personId, agent, data, prompt, concerns, waiter, neverExpires } = question;
    const subject = sha256(JSON.stringify([personId, agent?.id, kind, question.subject]));
    const open = await this.db.em.findOne(Action, { subject, ...stillOpen() });
    if (open) {
      if (waiter && !open.waiters.some(({ id }) => id === waiter.id)) {
        await this.db.update(Action, { id: open.id }, { waiters: [...open.waiters, waiter] });
      }
      return open;
    }
    const { openPerAgent, expiryMs } = limits.actions;
    if (agent && (await this.db.em.count(Action, { agentId: agent.id, ...stillOpen() })) >= openPerAgent) {
      throw new Refusal(
        'limit_reached',
        `${openPerAgent} of this agent's actions wait. Have the person answer those first.`,
      );
    }
    const action = await this.db.create(Action, {
      personId,
      agentId: agent?.id,
      agentName: agent?.name,
      kind,
      subject,
      concerns,
      data,
      prompt,
      result: {},
      waiters: waiter ? [waiter] : [],
      expiresAt: neverExpires ? null : new Date(Date.now() + expiryMs),
    });
    this.workflows.drive(driven(action));
    return action;
  }

  private async closeAll(where: FilterQuery<Action> & object, state: 'cancelled' | 'expired'): Promise<void> {
    for (const action of await this.db.em.find(Action, { ...where, state: 'open' }))
      await this.close(action, { state });
  }

  private async close({ id }: Action, outcome: { state: ActionState; choice?: Choice }): Promise<boolean> {
    if (!(await this.db.update(Action, { id, state: 'open' }, outcome))) return false;
    await this.notices.send(`action:${id}`);
    // The waiters first, as a person is watching those. The action's own workflow does it if this process cannot.
    const wakeAll = () => this.settle(id).then(() => this.workflows.wake({ type: 'pendingAction', id }));
    this.db.afterCommit(() => inBackground(`settle action ${id}`, wakeAll()));
    return true;
  }

  private kindOf({ kind }: Action): ActionKind<unknown> {
    return this.kinds.get(kind) ?? notFound('kind of action', 'Upgrade Graft.');
  }
}
