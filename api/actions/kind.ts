import type { z } from 'zod';
import type { ActionPrompt, Choice } from '../../proto/actions.ts';
import type { WorkflowRef } from '../../proto/workflows.ts';
import type { AgentActor } from '../platform/actor.ts';
import type { Action } from './entities.ts';

export interface Answer<Data> {
  action: Action;
  data: Data;
  choice: Choice;
  /** What the person entered, by field name. */
  fields: Record<string, string | boolean | undefined>;
  admin: boolean;
}

/** A kind of pending action, which the module that asks it defines. */
export interface ActionKind<Data> {
  name: string;
  data: z.ZodType<Data>;
  /** Whether a trusted chat host's card may answer it. It never may where a secret is entered. */
  onCard?(data: Data): boolean;
  /** What an answer does, a denial too, inside the answer's transaction. A refusal leaves the action open. */
  apply(answer: Answer<Data>): Promise<Record<string, string> | undefined>;
}

export interface Question<Data> {
  personId: string;
  agent?: { id: string; name: string };
  /** What is asked for. While one is open, asking for the same gives that one. */
  subject: string;
  data: Data;
  prompt: ActionPrompt;
  concerns?: string;
  waiter?: WorkflowRef;
  /** For one that a sync waits on. */
  neverExpires?: true;
}

export type Ask<Data> = (question: Question<Data>) => Promise<Action>;

export const allowOrDeny = (allow: string): ActionPrompt['choices'] => [
  { choice: 'allow', label: allow },
  { choice: 'deny', label: 'Deny' },
];

export type Asker = Pick<AgentActor, 'personId' | 'agentId' | 'name'>;

export const askedBy = ({ personId, agentId, name }: Asker) => ({
  personId,
  agent: { id: agentId, name },
});
