import { z } from 'zod';
import { type CopyView, listCopies } from '../../proto/copies.ts';
import { readEnvironment } from '../../proto/environment.ts';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { counted } from '../../proto/words.ts';
import { print } from './print.ts';

const refusalReply = z.object({ error: z.string(), message: z.string() });

async function pageOfCopies(url: string, token: string, page: number) {
  const request = { headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(limits.egress.replyMs) };
  const reply = await fetch(`${url}/api/v1/copies?page=${page}`, request).catch((error: Error) => {
    const cause = error.cause instanceof AggregateError ? error.cause.errors[0] : (error.cause ?? error);
    throw new Refusal('unreachable', `Nothing answers at ${url} (${messageOf(cause)}). Start Graft, or set GRAFT_URL.`);
  });
  const body: unknown = await reply.json().catch(() => undefined);
  const listed = listCopies.output.safeParse(body).data;
  if (listed) return listed;
  const message = refusalReply.safeParse(body).data?.message;
  throw new Refusal(
    'unavailable',
    message ?? `${url} answered ${reply.status}, and not as Graft does. Check GRAFT_URL.`,
  );
}

function describe(url: string, { id, name, branch, release, paused, summary, lastSync, ...copy }: CopyView): string {
  const { conflicts, questions } = copy.waiting;
  const waiting = [conflicts && counted(conflicts, 'conflict'), questions && counted(questions, 'question')];
  const details = [
    summary,
    waiting.some(Boolean) && `Waiting: ${waiting.filter(Boolean).join(' and ')}, at ${url}/copies/${id}`,
    lastSync?.url && `Waiting for you: ${lastSync.url}`,
    lastSync?.delivery === 'open' && `To review: ${lastSync.pullRequestUrl ?? `the branch ${lastSync.branch}`}`,
    copy.watchProblem && `Cannot watch upstream: ${copy.watchProblem}`,
  ];
  const heading = `${name} (${branch})${release ? ` on ${release}` : ''}${paused ? ', paused' : ''}`;
  return [heading, ...details.filter(Boolean)].join('\n    ');
}

/** Shows the copies of the person whose token is in GRAFT_TOKEN, and what waits. */
export async function status(options: { json?: boolean }): Promise<void> {
  const { GRAFT_URL, GRAFT_PORT, GRAFT_TOKEN = '' } = process.env;
  const url = readEnvironment({ GRAFT_URL, GRAFT_PORT }).GRAFT_URL;
  const token = GRAFT_TOKEN.trim();
  if (!/^[\w.-]+$/.test(token)) {
    throw new Refusal('unauthenticated', `Set GRAFT_TOKEN to a token that may read. Make one at ${url}/settings.`);
  }
  const copies: CopyView[] = [];
  for (let page = 1, more = true; more; page++) {
    const listed = await pageOfCopies(url, token, page);
    copies.push(...listed.copies);
    more = listed.copies.length > 0 && copies.length < listed.total;
  }
  if (options.json) console.log(JSON.stringify({ copies }, null, 2));
  else print(copies.map((copy) => describe(url, copy)).join('\n\n') || `No copies yet. Add one at ${url}/copies.`);
}
