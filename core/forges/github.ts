import { Octokit } from '@octokit/core';
import { z } from 'zod';
import { isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { boundedFetch } from '../egress/bounded-fetch.ts';
import type { Forge, ForgeAccess, PullRequests } from './forge.ts';
import { type ForgeReply, pullRequestOf, pullRequestReply, readReply, repositoryReply } from './replies.ts';

/** github.com and Enterprise Cloud have a host for the API; Enterprise Server has a path. */
export function githubApiUrl(baseUrl: string): string {
  const { host } = new URL(baseUrl);
  return host === 'github.com' || host.endsWith('.ghe.com') ? `https://api.${host}` : `${baseUrl}/api/v3`;
}

/** Octokit throws both failing replies and failures to get one, the guard's refusals among them. */
function replyIn(error: unknown): ForgeReply {
  const { response, cause } = error as { response?: ForgeReply; cause?: unknown };
  if (response) return response;
  if (isRefusal(cause)) throw cause;
  throw new Refusal('unreachable', `GitHub did not answer (${messageOf(error)}). Try again later.`);
}

/** Sends a route of the REST API, such as `GET /user`, and gives the reply whatever its status. */
export function githubSender({ baseUrl, egress, signal }: Omit<ForgeAccess, 'repo'>, token?: string) {
  const octokit = new Octokit({ baseUrl: githubApiUrl(baseUrl), auth: token, userAgent: 'graft' });
  const request = { fetch: boundedFetch(egress, {}), signal };
  return (route: string, parameters: object = {}): Promise<ForgeReply> =>
    octokit.request(route, { ...parameters, request }).catch(replyIn);
}

export function githubForge(access: ForgeAccess): Forge {
  const { baseUrl, credential } = access;
  const [owner, repo] = access.repo.split('/');
  const sendRoute = githubSender(access, credential?.secret);
  const send = (method: string, path: string, parameters: object = {}) =>
    sendRoute(`${method} /repos/{owner}/{repo}${path}`, { ...parameters, owner, repo });

  const pullRequests: PullRequests = {
    async open(proposal) {
      const { branch, into, title, body } = proposal;
      const reply = await send('POST', '/pulls', { head: branch, base: into, title, body });
      const existing = reply.status === 422 ? await pullRequests.find(proposal) : undefined;
      return existing?.state === 'open' ? existing : pullRequestOf(readReply(access, reply, pullRequestReply));
    },
    async find({ branch, into }) {
      const reply = await send('GET', '/pulls', { state: 'all', head: `${owner}:${branch}`, base: into });
      const found = readReply(access, reply, z.array(pullRequestReply)).find(({ head }) => head.ref === branch);
      return found && pullRequestOf(found);
    },
    async read(number) {
      return pullRequestOf(readReply(access, await send('GET', '/pulls/{number}', { number }), pullRequestReply));
    },
    async close(number, comment) {
      readReply(access, await send('PATCH', '/pulls/{number}', { number, state: 'closed' }), z.unknown());
      await send('POST', '/issues/{number}/comments', { number, body: comment });
    },
  };

  return {
    pullRequests,
    async parent() {
      const { parent } = readReply(access, await send('GET', ''), repositoryReply);
      return parent ? `${baseUrl}/${parent.full_name}` : undefined;
    },
  };
}
