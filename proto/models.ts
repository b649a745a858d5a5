import { z } from 'zod';
import { capability, done, id, noInput, webAddress } from './capability.ts';
import { secret } from './connections.ts';
import { modelProvider } from './environment.ts';

/** Which model answers, and where. The provider's usual address and a current model stand in for what is left out. */
export const modelChoice = z.object({
  provider: modelProvider,
  model: z.string().trim().max(200).optional(),
  baseUrl: webAddress.optional(),
});
export type ModelChoice = z.infer<typeof modelChoice>;

/** Free spends the operator's key on a person's first conflict only; Premium, up to the monthly cap. */
export const planName = z.enum(['free', 'premium']);
export type PlanName = z.infer<typeof planName>;

export const plan = z.object({
  plan: planName,
  /** Null is unlimited. */
  monthlySyncs: z.coerce.number().int().min(0).max(1e9).nullable(),
  /** The cap on the operator's key. */
  monthlySpendUsd: z.coerce.number().min(0).max(1e9),
});
export type Plan = z.infer<typeof plan>;

/** This calendar month's, in UTC. Amounts are estimates from list prices. */
export const spendView = z.object({
  /** On the operator's key. */
  usedUsd: z.number(),
  limitUsd: z.number(),
  ownKey: z.boolean(),
  ownKeyUsd: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
});
export type SpendView = z.infer<typeof spendView>;

const modelView = z.object({ provider: modelProvider, model: z.string(), baseUrl: z.string() });

export const getModel = capability({
  name: 'get_model',
  description: "Your own model, the operator's, your plan and this month's spend. A key is never shown.",
  route: 'GET /model',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: z.object({
    own: modelView.nullable(),
    operator: modelView.omit({ baseUrl: true }).nullable(),
    plan,
    spend: spendView,
  }),
});

export const setModel = capability({
  name: 'set_model',
  description: "Tries your own key with one short request and, if it works, uses it in place of the operator's.",
  route: 'PUT /model',
  access: { person: 'person' },
  effect: 'write',
  input: modelChoice.extend({ key: secret.optional() }),
  output: modelView,
});

export const removeModel = capability({
  name: 'remove_model',
  description: 'Forgets your own key.',
  route: 'DELETE /model',
  access: { person: 'person' },
  effect: 'write',
  input: noInput,
  output: done,
});

export const getPlan = capability({
  name: 'get_plan',
  description: "A person's plan and this month's spend.",
  route: 'GET /persons/:id/plan',
  access: { person: 'admin' },
  effect: 'read',
  input: z.object({ id }),
  output: plan.extend({ spend: spendView }),
});

export const setPlan = capability({
  name: 'set_plan',
  description: "Sets a person's plan, monthly syncs (null for unlimited) and monthly spend on the operator's key.",
  route: 'PATCH /persons/:id/plan',
  access: { person: 'admin' },
  effect: 'write',
  input: plan.partial().extend({ id }),
  output: plan,
});
