import { Injectable } from '@nestjs/common';
import { actionStatus, answerAction, countActions, getAction, listActions } from '../../proto/actions.ts';
import { holdMs, type Input, type Output } from '../../proto/capability.ts';
import { onePage } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import type { AgentActor, PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { Actions } from './actions.ts';
import { Action } from './entities.ts';
import { awaiting, stateOf, stillOpen, viewAction } from './views.ts';

/** Pending actions as the person and the asking agent see them. */
@Injectable()
export class Inbox {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly actions: Actions,
  ) {}

  @Serves(listActions)
  async list({ personId }: PersonActor, { page }: Input<typeof listActions>) {
    const options = { ...onePage(page), orderBy: { createdAt: 'desc' } } as const;
    const [rows, total] = await this.db.em.findAndCount(Action, { personId, ...stillOpen() }, options);
    return { items: rows.map(viewAction), total };
  }

  @Serves(countActions)
  async count({ personId }: PersonActor) {
    return { open: await this.db.em.count(Action, { personId, ...stillOpen() }) };
  }

  @Serves(getAction)
  async get({ personId }: PersonActor, { id }: Input<typeof getAction>) {
    return viewAction(await this.actions.find({ id, personId }));
  }

  @Serves(answerAction)
  async answer(person: PersonActor, { id, choice, ...fields }: Input<typeof answerAction>) {
    return viewAction(await this.actions.answer(person, id, choice, fields));
  }

  @Serves(actionStatus)
  async status({ agentId }: AgentActor, input: Input<typeof actionStatus>): Promise<Output<typeof actionStatus>> {
    const { actionId, waitSeconds } = input;
    const read = () => this.actions.find({ id: actionId, agentId });
    const action = await this.notices.until(
      `action:${actionId}`,
      holdMs(waitSeconds),
      read,
      (now) => stateOf(now) !== 'open',
    );
    const state = stateOf(action);
    if (state === 'open') return awaiting(action);
    if (state !== 'answered') return { status: state, actionId };
    const { continueAt: _forThePerson, ...made } = action.result;
    return {
      status: action.choice === 'deny' ? 'denied' : 'allowed',
      actionId,
      choice: action.choice ?? undefined,
      ...made,
    };
  }
}
