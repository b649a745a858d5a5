import { z } from 'zod';
import { capability, done, id, listOf, moment, noInput, webAddress } from './capability.ts';
import { secret } from './connections.ts';

export const forgeKind = z.enum(['github', 'gitea', 'plain']);
export type ForgeKind = z.infer<typeof forgeKind>;

/** Forgejo answers Gitea's API. */
const typedForge = z
  .string()
  .trim()
  .toLowerCase()
  .transform((typed) => (typed === 'forgejo' ? 'gitea' : typed))
  .pipe(forgeKind);

export const gitHostFields = z.object({
  forge: typedForge.describe('github, gitea (Forgejo too), or plain: a branch and no pull request'),
  baseUrl: webAddress.describe('Where its repositories are, such as https://github.com'),
  username: z.string().trim().max(200).optional(),
  secret: secret.optional().describe('A token that reads and pushes the copies'),
  allowHost: z.boolean().optional().describe("An admin's yes to a private address"),
});
export type GitHostFields = z.infer<typeof gitHostFields>;

export const gitHostView = z.object({
  id: z.string(),
  forge: forgeKind,
  baseUrl: z.string(),
  username: z.string().nullable(),
  hasSecret: z.boolean(),
  createdAt: moment,
});
export type GitHostView = z.infer<typeof gitHostView>;

export const createGitHost = capability({
  name: 'create_git_host',
  description: 'Adds a git host, or replaces the credential of the one at that address.',
  route: 'POST /git-hosts',
  access: { person: 'person' },
  effect: 'write',
  input: gitHostFields,
  output: gitHostView,
});

export const listGitHosts = capability({
  name: 'list_git_hosts',
  description: 'Your git hosts, without their secrets.',
  route: 'GET /git-hosts',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: listOf(gitHostView),
});

export const removeGitHost = capability({
  name: 'remove_git_host',
  description: 'Removes a git host with its secret. Its copies stay where they are until it is added again.',
  route: 'DELETE /git-hosts/:id',
  access: { person: 'person' },
  effect: 'destructive',
  input: z.object({ id }),
  output: done,
});
