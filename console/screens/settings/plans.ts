import type { PlanName } from '../../../proto/models.ts';

export const planNames: Record<PlanName, string> = { free: 'Free', premium: 'Premium' };

export const planTerms: Record<PlanName, string> = {
  free: "The operator's model key covers the first conflict only.",
  premium: "The operator's model key covers spend up to the monthly cap.",
};
