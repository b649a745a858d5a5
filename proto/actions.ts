import { z } from 'zod';
import { capability, done, id, moment, noInput, pageOf, paging, waitSeconds, webAddress } from './capability.ts';
import { limits } from './limits.ts';

export const choice = z.enum(['allow', 'once', 'deny']);
export type Choice = z.infer<typeof choice>;

/** A request exactly as it would leave, without the credential. */
export const shownRequest = z.object({
  method: z.string(),
  url: z.string(),
  headers: z.record(z.string(), z.string()),
  body: z.string().optional(),
  /** Set when the body is not text. */
  bodyEncoding: z.literal('base64').optional(),
});
export type ShownRequest = z.infer<typeof shownRequest>;

/** All that a screen or a card needs to draw an action of any kind. */
export const actionPrompt = z.object({
  title: z.string(),
  /** What a yes allows, in a sentence or two. */
  allows: z.string(),
  facts: z.array(z.object({ label: z.string(), value: z.string() })),
  request: shownRequest.optional(),
  /** Code, a diff or a log, to be read before answering. */
  listing: z.object({ label: z.string(), text: z.string() }).optional(),
  /** What the person enters. Each goes into the answer under its `name`; a checkbox as a boolean. */
  fields: z.array(
    z.object({
      name: z.string(),
      label: z.string(),
      type: z.enum(['text', 'secret', 'checkbox']),
      hint: z.string().optional(),
      value: z.string().optional(),
      adminOnly: z.boolean().optional(),
    }),
  ),
  choices: z.array(z.object({ choice, label: z.string() })),
  /** A page that settles the action another way, such as a vendor's consent. */
  link: z.object({ label: z.string(), url: z.string() }).optional(),
});
export type ActionPrompt = z.infer<typeof actionPrompt>;

export const actionState = z.enum(['open', 'answered', 'expired', 'cancelled']);
export type ActionState = z.infer<typeof actionState>;

export const actionView = actionPrompt.extend({
  id: z.string(),
  kind: z.string(),
  state: actionState,
  choice: choice.nullable(),
  /** Who asks; null when Graft itself does. */
  agent: z.object({ id: z.string(), name: z.string() }).nullable(),
  /** What the answer made, such as a `connectionId`; `continueAt` is a page to go to next. */
  result: z.record(z.string(), z.string()),
  createdAt: moment,
  expiresAt: moment.nullable(),
});
export type ActionView = z.infer<typeof actionView>;

/** What an agent is told in place of a result while a person has to answer. */
export const awaitingApproval = z.object({
  status: z.literal('awaiting_approval'),
  actionId: z.string(),
  url: z.string(),
  message: z.string(),
  /** The writes that a module had made before it had to wait. */
  sent: z.array(z.string()).optional(),
});
export type AwaitingApproval = z.infer<typeof awaitingApproval>;

export const listActions = capability({
  name: 'list_actions',
  description: 'Your open pending actions, newest first.',
  route: 'GET /actions',
  access: { person: 'person' },
  effect: 'read',
  input: z.object(paging),
  output: pageOf(actionView),
});

export const countActions = capability({
  name: 'count_actions',
  description: 'How many pending actions wait for you.',
  route: 'GET /action-count',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: z.object({ open: z.number() }),
});

export const getAction = capability({
  name: 'get_action',
  description: 'One pending action, open or not.',
  route: 'GET /actions/:id',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: actionView,
});

export const answerAction = capability({
  name: 'answer_action',
  description: "Answers a pending action, with a value for each of the action's `fields`. The first answer wins.",
  route: 'POST /actions/:id/answer',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id, choice }).catchall(z.union([z.string().max(limits.request.textLength), z.boolean()])),
  output: actionView,
});

export const actionStatus = capability({
  name: 'action_status',
  description: "Waits for the person's answer to a pending action.",
  route: 'GET /actions/:actionId/status',
  access: { agent: ['tools', 'sync', 'resolve'] },
  effect: 'read',
  tool: 'listed',
  input: z.object({ actionId: id, waitSeconds }),
  output: z.union([
    awaitingApproval,
    z.looseObject({
      status: z.enum(['allowed', 'denied', 'expired', 'cancelled']),
      actionId: z.string(),
      choice: choice.optional(),
      connectionId: z.string().optional(),
    }),
  ]),
});

export const webhookFormat = z.enum(['slack', 'ntfy', 'json']);
export type WebhookFormat = z.infer<typeof webhookFormat>;

export const getWebhook = capability({
  name: 'get_webhook',
  description: 'The host that is told when something waits for you. The full address is a secret.',
  route: 'GET /webhook',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: z.object({ webhook: z.object({ host: z.string(), format: webhookFormat }).nullable() }),
});

export const setWebhook = capability({
  name: 'set_webhook',
  description: 'Sends a test message to an address and, if it is taken, tells that address whenever something waits.',
  route: 'PUT /webhook',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ url: webAddress, format: webhookFormat }),
  output: done,
});

export const removeWebhook = capability({
  name: 'remove_webhook',
  description: 'Stops the messages.',
  route: 'DELETE /webhook',
  access: { person: 'person' },
  effect: 'write',
  input: noInput,
  output: done,
});
