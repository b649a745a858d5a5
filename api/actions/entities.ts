import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type { ActionPrompt, ActionState, Choice, WebhookFormat } from '../../proto/actions.ts';
import type { WorkflowRef } from '../../proto/workflows.ts';
import { idColumn, nowColumn, sealedColumn, table } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';

export const Action = table(
  defineEntity({
    name: 'Action',
    properties: {
      id: idColumn(),
      personId: personColumn,
      agentId: p.uuid().nullable(),
      agentName: p.text().nullable(),
      kind: p.text(),
      /** A hash of who asks and for what; asking the same again finds the open action. */
      subject: p.text(),
      /** The connection or copy whose removal cancels it. */
      concerns: p.uuid().nullable(),
      data: p.json<unknown>(),
      prompt: p.json<ActionPrompt>(),
      state: p.text().$type<ActionState>().default('open'),
      choice: p.text().$type<Choice>().nullable(),
      result: p.json<Record<string, string>>(),
      /** The workflows to wake when it closes. */
      waiters: p.json<WorkflowRef[]>(),
      announced: p.boolean().default(false),
      /** It has closed, and its waiters were woken. */
      settled: p.boolean().default(false),
      createdAt: nowColumn(),
      expiresAt: p.datetime().nullable(),
    },
    indexes: [
      { properties: ['personId', 'state', 'createdAt'] },
      { properties: ['agentId', 'state'] },
      { properties: ['subject'] },
      { properties: ['settled'] },
    ],
  }),
);
export type Action = InferEntity<typeof Action>;

export const Webhook = table(
  defineEntity({
    name: 'Webhook',
    properties: {
      id: idColumn(),
      personId: () => personColumn().unique(),
      url: sealedColumn(),
      format: p.text().$type<WebhookFormat>(),
    },
  }),
);
