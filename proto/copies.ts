import { z } from 'zod';
import { awaitingApproval } from './actions.ts';
import { capability, done, id, listOf, moment, name, noInput, paging, waitSeconds } from './capability.ts';
import { limits } from './limits.ts';
import { syncView } from './syncs.ts';

const line = z
  .string()
  .trim()
  .max(limits.copies.settingLength)
  .refine((value) => !/\p{Cc}/u.test(value), 'Enter one line of text.');
const command = z
  .string()
  .trim()
  .max(limits.copies.commandLength)
  .refine((value) => !value.includes('\0'), 'A command holds no NUL character.')
  .transform((value) => value.replaceAll('\r\n', '\n'));

export const resolver = z.enum(['agent', 'model']);
export type Resolver = z.infer<typeof resolver>;

/** What a copy follows. An empty text counts as not given. */
const following = {
  upstream: line.optional(),
  base: line.optional().describe('The upstream tag or commit that the branch sits on'),
  tagPattern: line.optional().describe('Such as v*'),
  range: line.optional().describe('Versions to follow, such as <3'),
};

/** What only the person may set. */
export const personSettings = z.object({
  testCommand: command.optional(),
  installCommand: command.optional(),
  testEnv: z
    .record(z.string().regex(/^[A-Za-z_]\w{0,199}$/, 'Not the name of a variable.'), command)
    .refine(
      (variables) => Object.keys(variables).length <= limits.copies.testVariables,
      `Give at most ${limits.copies.testVariables} variables.`,
    )
    .optional(),
  resolver: resolver.optional(),
  acceptUntested: z.boolean().optional().describe('With no tests, deliver carries that needed no resolution'),
});

const tracking = z.object({
  repo: line.min(1, 'Name a repository.').describe('owner/name or its URL'),
  branch: line.optional(),
  ...following,
});

export const copyView = z.object({
  id: z.string(),
  /** `owner/name` */
  name: z.string(),
  repo: z.string(),
  branch: z.string(),
  /** Null until they are detected. */
  upstream: z.string().nullable(),
  /** The release that the branch sits on: its tag, else its commit. */
  release: z.string().nullable(),
  tagPattern: z.string().nullable(),
  range: z.string().nullable(),
  resolver,
  paused: z.boolean(),
  /** As the person set them; null when they are detected. */
  testCommand: z.string().nullable(),
  installCommand: z.string().nullable(),
  /** The names alone. */
  testEnv: z.array(z.string()),
  acceptUntested: z.boolean(),
  /** The last sync, in plain words. */
  summary: z.string(),
  lastSync: syncView.omit({ changes: true }).nullable(),
  waiting: z.object({ conflicts: z.number(), questions: z.number() }),
  /** When Graft last looked for a release, and what went wrong if it could not. */
  watchedAt: moment.nullable(),
  watchProblem: z.string().nullable(),
  createdAt: moment,
});
export type CopyView = z.infer<typeof copyView>;

const tracked = z.union([
  z.object({ copyId: z.string(), syncId: z.string().optional(), message: z.string() }),
  awaitingApproval.extend({
    copyId: z.string().optional(),
    syncId: z.string().optional(),
    installUrl: z.string().optional().describe("Where the person installs Graft's GitHub app"),
  }),
]);
export type Tracked = z.infer<typeof tracked>;

export const trackChange = capability({
  name: 'track_change',
  description:
    "Tracks a fork, so that its changes are carried onto upstream's releases. With only `repo`, detects the rest and starts a sync if a newer release is out.",
  route: 'POST /tracked-copies',
  access: { agent: 'sync' },
  effect: 'write',
  tool: 'listed',
  // Loose, so that a setting that is not an agent's is refused and not ignored.
  input: tracking.loose(),
  output: tracked,
});

export const createCopy = capability({
  name: 'create_copy',
  description: 'As track_change. Only a person may give the tests or the resolver, which is then `model` by default.',
  route: 'POST /copies',
  access: { agent: 'sync', person: 'person' },
  effect: 'write',
  input: tracking.extend(personSettings.shape),
  output: tracked,
});

export const listCopies = capability({
  name: 'list_copies',
  description: 'Your copies, each with its last sync in plain words and what waits.',
  route: 'GET /copies',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  tool: 'listed',
  input: z.object({ ...paging, query: name.optional() }),
  output: z.object({ copies: z.array(copyView), total: z.number() }),
});

export const copyStatus = capability({
  name: 'status',
  description: 'One copy and its latest syncs, newest first. `waitSeconds` holds while a sync runs.',
  route: 'GET /copies/:copyId',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  tool: 'listed',
  input: z.object({ copyId: id, waitSeconds }),
  output: z.object({ copy: copyView, syncs: z.array(syncView) }),
});

export const syncStatus = capability({
  ...copyStatus,
  name: 'sync_status',
  route: 'GET /copies/:copyId/status',
  tool: 'unlisted',
});

export const listChanges = capability({
  name: 'list_changes',
  description: "A copy's changes, oldest first, as its last sync found them. `reason` is empty where none is recorded.",
  route: 'GET /copies/:copyId/changes',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  input: z.object({ copyId: id }),
  output: listOf(
    z.object({
      commit: z.string(),
      subject: z.string(),
      reason: z.string(),
      trailers: z.array(z.object({ name: z.string(), value: z.string() })),
    }),
  ),
});

export const updateCopy = capability({
  name: 'update_copy',
  description: 'Changes what a copy follows, its tests or its resolver, or pauses it. An empty text clears a setting.',
  route: 'PATCH /copies/:id',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id, ...following, ...personSettings.shape, paused: z.boolean().optional() }),
  output: copyView,
});

export const removeCopy = capability({
  name: 'remove_copy',
  description: 'Stops tracking a copy and forgets its syncs. Its repository and pull requests are left as they are.',
  route: 'DELETE /copies/:id',
  access: { person: 'person' },
  effect: 'destructive',
  input: z.object({ id }),
  output: done,
});

export const createCopyWebhook = capability({
  name: 'create_copy_webhook',
  description: 'An address and a new secret, shown this once, for a webhook on the copy or its upstream.',
  route: 'POST /copies/:id/webhook-secret',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id }),
  output: z.object({ url: z.string(), secret: z.string() }),
});

export const getUsage = capability({
  name: 'usage',
  description: "Your plan, and this month's syncs and model spend.",
  route: 'GET /usage',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  tool: 'listed',
  input: noInput,
  output: z.object({
    plan: z.string(),
    /** A null limit is none. */
    syncs: z.object({ used: z.number(), limit: z.number().nullable() }),
    spend: z.object({ usedUsd: z.number(), limitUsd: z.number().nullable(), ownKey: z.boolean() }),
  }),
});
