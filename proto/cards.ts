// What the card in a chat and Graft say to each other. These two tools are no capabilities and have no REST route:
// only over MCP does a chat host keep a card's calls apart from its model's.
import { z } from 'zod';
import { type ActionView, choice } from './actions.ts';
import { id } from './capability.ts';

export const cardTools = {
  open_card: z.object({ actionId: id }),
  answer_card: z.object({ actionId: id, choice, nonce: z.string() }),
};
export type CardTool = keyof typeof cardTools;
export type CardInput<Name extends CardTool> = z.output<(typeof cardTools)[Name]>;

/** What both tools give. */
export interface Card extends Omit<ActionView, 'result'> {
  /** The action in the console. */
  url: string;
  /** Present while the card may answer. */
  nonce?: string;
}
