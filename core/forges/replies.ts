import { z } from 'zod';
import { Refusal } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import type { ForgeAccess, PullRequest } from './forge.ts';

// Gitea's API follows GitHub's, so both adapters read their replies here.

export const repositoryReply = z.object({ parent: z.object({ full_name: z.string() }).nullish() });

export const pullRequestReply = z.object({
  number: z.number(),
  html_url: z.url({ protocol: /^https?$/ }),
  state: z.enum(['open', 'closed']),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  head: z.object({ ref: z.string(), label: z.string().nullish() }),
  base: z.object({ ref: z.string() }),
});

export function pullRequestOf(reply: z.infer<typeof pullRequestReply>): PullRequest {
  const { number, html_url: url, state, merged_at, merge_commit_sha } = reply;
  // Before the merge, GitHub's merge commit is a trial that is on no branch.
  if (!merged_at) return { number, url, state };
  return { number, url, state: 'merged', mergeCommit: merge_commit_sha ?? undefined };
}

export interface ForgeReply {
  status: number;
  headers: Record<string, unknown>;
  data: unknown;
}

const complaint = z.object({
  message: z.string(),
  errors: z.array(z.object({ message: z.string().optional() })).catch([]),
});

function saidIn(data: unknown, secret?: string): string {
  const said = complaint.safeParse(data).data;
  const text = [said?.message, ...(said?.errors ?? []).map(({ message }) => message)].filter(Boolean).join(': ');
  return text && ` (${(secret ? text.replaceAll(secret, '***') : text).slice(0, 300)})`;
}

/** The seconds to wait, if the reply is a rate limit. GitHub sends those as 403 too, and asks for a minute by default. */
function retryAfter({ status, headers, data }: ForgeReply): number | undefined {
  if (status !== 429 && status !== 403) return;
  if (Number(headers['retry-after']) > 0) return Number(headers['retry-after']);
  if (headers['x-ratelimit-remaining'] === '0') {
    return Math.max(1, Math.ceil(Number(headers['x-ratelimit-reset']) - Date.now() / second)) || 60;
  }
  return status === 429 || /rate limit/i.test(saidIn(data)) ? 60 : undefined;
}

function refusalOf({ baseUrl, repo, credential }: ForgeAccess, reply: ForgeReply): Refusal {
  const { status } = reply;
  const said = saidIn(reply.data, credential?.secret);
  const refuse = (code: Refusal['code'], text: string, more = {}) =>
    new Refusal(code, `${new URL(baseUrl).host} ${text}`, { forgeStatus: status, ...more });
  const wait = retryAfter(reply);
  if (wait)
    return refuse('rate_limited', `is limiting requests. Try again in ${wait} s.`, {
      retryable: true,
      retryAfter: wait,
    });
  if (status === 401) return refuse('unauthenticated', `refused the credential${said}. Give the git host a new token.`);
  if (status === 403) {
    return refuse('forbidden', `denied access to ${repo}${said}. Give the git host a token that can write to it.`);
  }
  if (status === 404) {
    return refuse('not_found', `does not show ${repo}${said}. Check its name, and that the token can see it.`);
  }
  if (status >= 500) return refuse('unavailable', `answered ${status}${said}. Try again later.`);
  if (status < 400) return refuse('not_found', `says that ${repo} has moved. Track it at its new address.`);
  return refuse('forge_error', `refused a request about ${repo} with ${status}${said}.`);
}

/** The reply's body in the shape expected, or the refusal that it amounts to. */
export function readReply<T>(access: ForgeAccess, reply: ForgeReply, schema: z.ZodType<T>): T {
  if (reply.status >= 300) throw refusalOf(access, reply);
  const parsed = schema.safeParse(reply.data);
  if (parsed.success) return parsed.data;
  const message = `${access.baseUrl} did not answer as that kind of forge does. Check the git host's address and kind.`;
  throw new Refusal('forge_error', message);
}
