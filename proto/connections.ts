import { z } from 'zod';
import { awaitingApproval } from './actions.ts';
import { capability, done, effect, id, listOf, moment, noInput, webAddress } from './capability.ts';
import { allowedHost } from './environment.ts';
import { limits } from './limits.ts';

export const scheme = z.enum(['none', 'bearer', 'header', 'query', 'basic', 'oauth_client', 'oauth_code']);
export type Scheme = z.infer<typeof scheme>;

/** "Acme CRM" becomes `acme-crm`. It has no underscore, so `<vendor>__<name>` splits one way only. */
export const vendorSlug = z
  .string()
  .max(200)
  .transform((typed) =>
    typed
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-'),
  )
  .pipe(
    z
      .string('Name the vendor in letters and digits, such as "slack".')
      .max(limits.connections.vendorLength)
      .refine((slug) => slug !== 'execute', '"execute" is reserved. Choose another name.'),
  );

const headerName = z
  .string()
  .trim()
  .refine((value) => /^[\w!#$%&'*+.^`|~-]{1,100}$/.test(value), 'Not a header name.')
  .refine(
    (value) => !/^(host|content-length|transfer-encoding|connection|upgrade|keep-alive|expect)$/i.test(value),
    'Graft sets this header itself.',
  );
const headerValue = z
  .string()
  .trim()
  .refine((value) => /^[\x20-\x7e]{0,4096}$/.test(value), 'A header holds one line of ASCII text.');
const setting = z
  .string()
  .trim()
  .refine((value) => /^\P{Cc}{1,1000}$/u.test(value), 'Enter one line of text.');

export const secret = z
  .string()
  .trim()
  .max(limits.connections.secretLength)
  .refine((value) => !/\p{Cc}/u.test(value), 'A secret is one line. Paste it again without line breaks.');

/** Everything about a connection but its secret. */
export const connectionFields = z.object({
  vendor: vendorSlug,
  baseUrl: webAddress,
  scheme,
  username: setting.optional(),
  specUrl: webAddress.optional(),
  docsUrl: webAddress.optional(),
  hosts: z
    .array(allowedHost)
    .refine((hosts) => hosts.length <= limits.connections.hosts, `Name at most ${limits.connections.hosts} hosts.`)
    .optional()
    .describe('More hosts that may get the secret'),
  headers: z
    .record(headerName, headerValue)
    .refine(
      (all) => Object.keys(all).length <= limits.connections.headers,
      `Give at most ${limits.connections.headers} headers.`,
    )
    .optional()
    .describe('Constants, never secrets'),
  headerName: headerName.optional().describe('For scheme header'),
  prefix: headerValue.optional().describe('Word before the secret in that header'),
  queryName: setting.optional().describe('For scheme query'),
  clientId: setting.optional(),
  tokenUrl: webAddress.optional().describe('For OAuth'),
  authorizeUrl: webAddress.optional().describe('For oauth_code'),
  scopes: z
    .preprocess(
      (given) => (Array.isArray(given) ? given.join(' ') : given),
      z.string().trim().max(limits.connections.secretLength),
    )
    .optional(),
});
export type ConnectionFields = z.infer<typeof connectionFields>;

/** An admin's yes to the private addresses that the connection names. */
const allowHost = z.boolean().optional();

export const specView = z.object({
  state: z.enum(['reading', 'ready', 'failed']),
  /** Where it was found; null for one that was pasted or uploaded. */
  url: z.string().nullable(),
  title: z.string().nullable(),
  operations: z.number(),
  /** Why it could not be read. */
  problem: z.string().nullable(),
});

export const connectionView = connectionFields.extend({
  id: z.string(),
  /** Every host that receives the secret, the base URL's first. */
  hosts: z.array(z.string()),
  hasSecret: z.boolean(),
  /** For oauth_code: the person has to sign in to the vendor. */
  needsConsent: z.boolean(),
  spec: specView,
  createdAt: moment,
});
export type ConnectionView = z.infer<typeof connectionView>;

export const createConnection = capability({
  name: 'create_connection',
  description: "Connects a vendor's API. A vendor name that is taken gets a number.",
  route: 'POST /connections',
  access: { person: 'person' },
  effect: 'write',
  input: connectionFields.extend({ secret: secret.optional(), allowHost }),
  output: connectionView,
});

export const listConnections = capability({
  name: 'list_connections',
  description: 'Your connections, by vendor.',
  route: 'GET /connections',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: listOf(connectionView),
});

export const getConnection = capability({
  name: 'get_connection',
  description: 'One connection, without its secret.',
  route: 'GET /connections/:id',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: connectionView,
});

export const updateConnection = capability({
  name: 'update_connection',
  description: 'Replaces the secret or changes settings. Other hosts or another scheme need the secret entered again.',
  route: 'PATCH /connections/:id',
  access: { person: 'person' },
  effect: 'write',
  input: connectionFields.omit({ vendor: true }).partial().extend({
    id,
    secret: secret.optional(),
    specUrl: webAddress.nullish(),
    docsUrl: webAddress.nullish(),
    allowHost,
  }),
  output: connectionView,
});

export const removeConnection = capability({
  name: 'remove_connection',
  description: 'Removes a connection with its secret, tools and approvals.',
  route: 'DELETE /connections/:id',
  access: { person: 'person' },
  effect: 'destructive',
  input: z.object({ id }),
  output: done,
});

export const testConnection = capability({
  name: 'test_connection',
  description: 'Sends one read with the credential and says how the vendor answered.',
  route: 'POST /connections/:id/test',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: z.object({ ok: z.boolean(), message: z.string() }),
});

export const readSpec = capability({
  name: 'read_spec',
  description: "Reads the connection's spec again, or takes `text` (OpenAPI, as JSON or YAML) as its spec.",
  route: 'PUT /connections/:id/spec',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id, text: z.string().min(1).optional() }),
  output: specView,
});

export const candidate = z.object({ operation: z.string(), summary: z.string() });
export type Candidate = z.infer<typeof candidate>;

export const searchOperations = capability({
  name: 'search_operations',
  description: "The operations of a connection's spec that best match a query, or its first ones.",
  route: 'GET /connections/:id/operations',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id, query: z.string().trim().max(limits.jobs.goalLength).default('') }),
  output: listOf(candidate.extend({ effect, reclassified: z.boolean() })).extend({
    /** The first of those that no tool can be made of. */
    skipped: z.array(z.object({ operation: z.string(), reason: z.string() })),
  }),
});

export const reclassifyOperation = capability({
  name: 'reclassify_operation',
  description: 'Says what an operation (`METHOD /path`) really does, such as a search by POST. Null undoes it.',
  route: 'PUT /connections/:id/effects',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id, operation: setting, effect: effect.nullable() }),
  output: done,
});

export const requestConnection = capability({
  name: 'request_connection',
  description: 'Proposes an API to connect. Give the person the url: they enter any secret there, never in the chat.',
  route: 'POST /connection-requests',
  access: { agent: 'tools' },
  effect: 'write',
  tool: 'listed',
  input: connectionFields.strict(),
  output: z.union([awaitingApproval, z.object({ status: z.literal('connected'), connectionId: z.string() })]),
});

export const requestCredential = capability({
  name: 'request_credential',
  description: "Asks the person to enter a connection's secret again.",
  route: 'POST /connections/:connectionId/credential-requests',
  access: { agent: 'tools' },
  effect: 'write',
  tool: 'listed',
  input: z.object({ connectionId: id }),
  output: awaitingApproval,
});
