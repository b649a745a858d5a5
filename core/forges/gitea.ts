import { setTimeout as pause } from 'node:timers/promises';
import { z } from 'zod';
import { tryJson } from '../calls/json.ts';
import type { Forge, ForgeAccess, Proposal, PullRequests } from './forge.ts';
import { type ForgeReply, pullRequestOf, pullRequestReply, readReply, repositoryReply } from './replies.ts';

/** Gitea learns of a pushed branch a moment after the push returns, and answers 404 until then. */
const SETTLING_MS = [100, 400, 1000, 2000, 4000, 8000];

/** Gitea and Forgejo. */
export function giteaForge(access: ForgeAccess): Forge {
  const { baseUrl, repo, credential, egress, signal } = access;
  const headers: Record<string, string> = { accept: 'application/json', 'content-type': 'application/json' };
  if (credential) {
    // With a user name, the secret may be a password as well as a token.
    const { username, secret } = credential;
    headers.authorization = username
      ? `Basic ${Buffer.from(`${username}:${secret}`).toString('base64')}`
      : `token ${secret}`;
  }

  async function send(method: string, path: string, body?: object): Promise<ForgeReply> {
    const url = new URL(`${baseUrl}/api/v1/repos/${repo}${path}`);
    const reply = await egress.send({ method, url, headers, body: body && JSON.stringify(body), signal });
    return { ...reply, data: tryJson(reply.body.toString()) };
  }

  async function create({ branch, into, title, body }: Proposal): Promise<ForgeReply> {
    const attempt = () => send('POST', '/pulls', { head: branch, base: into, title, body });
    let reply = await attempt();
    for (const ms of SETTLING_MS) {
      if (reply.status !== 404) break;
      await pause(ms, undefined, { signal });
      reply = await attempt();
    }
    return reply;
  }

  const pullRequests: PullRequests = {
    async open(proposal) {
      const reply = await create(proposal);
      const existing = reply.status === 409 && (await pullRequests.find(proposal));
      return existing || pullRequestOf(readReply(access, reply, pullRequestReply));
    },
    async find({ branch, into }) {
      // There is no filter by head, and one that Graft has lost track of is among the newest.
      const newest = readReply(access, await send('GET', '/pulls?state=all&limit=50'), z.array(pullRequestReply));
      const found = newest.find(({ head, base }) => base.ref === into && [head.ref, head.label].includes(branch));
      return found && pullRequestOf(found);
    },
    async read(number) {
      return pullRequestOf(readReply(access, await send('GET', `/pulls/${number}`), pullRequestReply));
    },
    async close(number, comment) {
      readReply(access, await send('PATCH', `/pulls/${number}`, { state: 'closed' }), z.unknown());
      // The comment is a courtesy: a token that may not write to issues has still closed the pull request.
      await send('POST', `/issues/${number}/comments`, { body: comment });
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
