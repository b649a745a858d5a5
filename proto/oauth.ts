import { z } from 'zod';
import { agentSettings } from './agents.ts';
import { capability, id, permission } from './capability.ts';

/** The console's consent page. */
export const authorizationPath = (authorizationId: string): string => `/connect/${authorizationId}`;

/** A client as the person is shown it. Its name is its own word; its redirect addresses are what Graft can vouch for. */
export const clientView = z.object({
  name: z.string(),
  /** Where this consent's code goes: a host, or an app's own scheme. */
  returnsTo: z.string(),
  /** A trusted chat host, a program on the person's computer, or any other site. */
  place: z.enum(['chat', 'computer', 'site']),
  /** The chat product whose name it uses, though it returns elsewhere. */
  posesAs: z.object({ product: z.string(), host: z.string() }).nullable(),
});
export type ClientView = z.infer<typeof clientView>;

export const getAuthorization = capability({
  name: 'get_authorization',
  description: 'What an OAuth client that your browser brought here asks for, and the agents that it could connect as.',
  route: 'GET /authorizations/:id',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: z.object({
    client: clientView,
    /** The most that it can be given: those that it asked for, or all if it named none. */
    permissions: z.array(permission),
    agents: z.array(z.object({ id: z.string(), name: z.string(), permissions: z.array(permission) })),
  }),
});

/** Where the browser goes next, on its way back to the client. */
const onward = z.object({ url: z.string() });

export const allowAuthorization = capability({
  name: 'allow_authorization',
  description: 'Connects the client as the agent `agentId`, or else as a new one, named for the client by default.',
  route: 'POST /authorizations/:id/allow',
  access: { person: 'person' },
  effect: 'write',
  input: agentSettings.partial().extend({ id, agentId: id.optional() }),
  output: onward,
});

export const denyAuthorization = capability({
  name: 'deny_authorization',
  description: 'Turns the client away.',
  route: 'POST /authorizations/:id/deny',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id }),
  output: onward,
});
