import { defineEntity, p } from '@mikro-orm/core';
import type { ModelChoice, PlanName } from '../../proto/models.ts';
import { idColumn, nowColumn, sealedColumn, table } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';

/** What the admin set for a person. Null stands for the default. */
export const PersonPlan = table(
  defineEntity({
    name: 'PersonPlan',
    properties: {
      personId: () => personColumn().primary(),
      plan: p.text().$type<PlanName>().nullable(),
      monthlySyncs: p.integer().nullable(),
      monthlySpendUsd: p.double().$type<number>().nullable(),
    },
  }),
);

export const OwnModel = table(
  defineEntity({
    name: 'OwnModel',
    properties: {
      personId: () => personColumn().primary(),
      provider: p.text().$type<ModelChoice['provider']>(),
      model: p.text(),
      baseUrl: p.text(),
      key: sealedColumn(),
    },
  }),
);

export type Purpose = 'acquire' | 'resolve';

/** One turn of a model. While it is under way, the row holds the most that it can cost. */
export const Spend = table(
  defineEntity({
    name: 'Spend',
    properties: {
      id: idColumn(),
      personId: () => personColumn(),
      purpose: p.text().$type<Purpose>(),
      /** The job's or the sync's id. */
      subject: p.text(),
      ownKey: p.boolean(),
      model: p.text(),
      inputTokens: p.integer().default(0),
      outputTokens: p.integer().default(0),
      costUsd: p.double().$type<number>(),
      at: nowColumn(),
    },
    indexes: [{ properties: ['personId', 'at'] }],
  }),
);
