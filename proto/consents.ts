import { z } from 'zod';
import { capability, id } from './capability.ts';

/** The console's page that a vendor sends the person back to. It is registered with the vendor. */
export const CALLBACK_PATH = '/connections/callback';

/** The console's page that sends the person to a connection's vendor. */
export const consentPath = (connectionId: string): string => `/connections/${connectionId}/consent`;

export const startConsent = capability({
  name: 'start_consent',
  description: "For the scheme oauth_code: the vendor's page at which you give Graft access.",
  route: 'POST /connections/:id/consents',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id }),
  output: z.object({ url: z.string() }),
});

const parameter = z.string().optional();

export const finishConsent = capability({
  name: 'finish_consent',
  description: 'Takes the query that the vendor sent you back with, and stores the tokens that its code gives.',
  route: 'POST /consents',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({
    state: z.string().default(''),
    code: parameter,
    iss: parameter,
    error: parameter,
    error_description: parameter,
  }),
  output: z.object({ connectionId: z.string() }),
});
