import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Card, type CardTool, cardTools } from '../../proto/cards.ts';
import { Refusal } from '../../proto/errors.ts';
import { Actions } from '../actions/actions.ts';
import type { Action } from '../actions/entities.ts';
import { actionUrl, stateOf, viewAction } from '../actions/views.ts';
import { Authority } from '../agents/authority.ts';
import type { AgentActor } from '../platform/actor.ts';
import { parseInput } from '../platform/input.ts';
import { sha256 } from '../vault/cipher.ts';
import { Vault } from '../vault/vault.ts';

/** Graft cannot tell a card's click from a model's call, so cards are for the hosts that are trusted to. */
export const hasCards = ({ grant, permissions }: AgentActor): boolean =>
  !!grant?.trusted && permissions.includes('tools');

const useTheConsole = (cause: string, actionId: string) =>
  new Refusal('forbidden', `${cause} The person can answer at ${actionUrl(actionId)}`);

/** Shows an agent's pending actions on a chat host's card, and takes the person's answer from it. */
@Injectable()
export class McpCards {
  private readonly key: Buffer;

  constructor(
    private readonly actions: Actions,
    private readonly authority: Authority,
    vault: Vault,
  ) {
    this.key = vault.keyFor('cards');
  }

  async call(actor: AgentActor, tool: CardTool, input: unknown): Promise<Card> {
    const { actionId } = parseInput(cardTools[tool], input);
    if (!hasCards(actor)) throw useTheConsole("Only a trusted chat host's card can do this.", actionId);
    const action = await this.actions.find({ id: actionId, agentId: actor.agentId });
    return this.view(actor, tool === 'open_card' ? action : await this.answer(actor, action, input));
  }

  private async answer(actor: AgentActor, action: Action, input: unknown): Promise<Action> {
    const { choice, nonce } = parseInput(cardTools.answer_card, input);
    await this.authority.admitChange(actor);
    if (!this.actions.answersOnCard(action)) throw useTheConsole('No card can answer this action.', action.id);
    // Hashed, so that the time the comparison takes tells nothing.
    if (sha256(nonce) !== sha256(this.nonce(actor, action))) {
      throw useTheConsole("This nonce is not this card's.", action.id);
    }
    return this.actions.answer({ personId: actor.personId, admin: false }, action.id, choice);
  }

  private view(actor: AgentActor, action: Action): Card {
    const { result: _forTheConsole, ...shown } = viewAction(action);
    const mayAnswer = stateOf(action) === 'open' && this.actions.answersOnCard(action);
    return { ...shown, url: actionUrl(action.id), nonce: mayAnswer ? this.nonce(actor, action) : undefined };
  }

  /** Good for one grant and one action, on any API process. An action takes one answer, which therefore spends it. */
  private nonce({ grant }: AgentActor, { id }: Action): string {
    return createHmac('sha256', this.key).update(`${id} ${grant?.id}`).digest('base64url');
  }
}
