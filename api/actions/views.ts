import type { ActionState, ActionView, AwaitingApproval } from '../../proto/actions.ts';
import { environment } from '../platform/environment.ts';
import type { Action } from './entities.ts';

export const actionUrl = (id: string): string => `${environment.GRAFT_URL}/actions/${id}`;

/** An action is expired from its time on, whether or not its workflow has said so yet. */
export const stateOf = ({ state, expiresAt }: Action): ActionState =>
  state === 'open' && expiresAt && expiresAt <= new Date() ? 'expired' : state;

export const stillOpen = () => ({
  state: 'open' as const,
  $or: [{ expiresAt: null }, { expiresAt: { $gt: new Date() } }],
});

export const viewAction = (action: Action): ActionView => ({
  id: action.id,
  kind: action.kind,
  ...action.prompt,
  state: stateOf(action),
  choice: action.choice ?? null,
  agent: action.agentId ? { id: action.agentId, name: action.agentName ?? '' } : null,
  result: action.result,
  createdAt: action.createdAt.toISOString(),
  expiresAt: action.expiresAt?.toISOString() ?? null,
});

/** What the agent is told. `then` is its step after the answer. */
export const awaiting = ({ id }: Pick<Action, 'id'>, then = 'call action_status'): AwaitingApproval => ({
  status: 'awaiting_approval',
  actionId: id,
  url: actionUrl(id),
  message: `This waits for the person. Give them the url, then ${then}.`,
});
