import { type MessagePort, parentPort } from 'node:worker_threads';
import type { Reply } from '../egress/exchange.ts';
import { answer, asBuffer, ask, movable } from '../threads/asking.ts';
import type { Send } from './document.ts';
import type { Compiled } from './drafts.ts';
import type { Skipped } from './operation.ts';
import { openSpec } from './read.ts';
import type { FromReader, Reading, ToReader } from './reader.ts';

/** Requests leave from the asker's thread, which alone has the guard and the secret. */
const sendThrough =
  (port: MessagePort): Send =>
  async ({ url, signal, ...request }) => {
    const question: FromReader = { type: 'send', url: url.href, request };
    const reply = await ask<Reply & { url?: string }>(port, question, { signal });
    return { ...reply, body: asBuffer(reply.body), url: reply.url ? new URL(reply.url) : undefined };
  };

function handOver(port: MessagePort, { operations, entries }: Compiled): Promise<void> {
  const heads = operations.map(({ key, operationId, summary, effect, plan: { base } }) => ({
    key,
    operationId,
    summary,
    effect,
    base,
  }));
  const lines = Buffer.from(operations.map((operation) => JSON.stringify(operation)).join('\n'));
  const question: FromReader = { type: 'part', rows: { heads, lines }, entries };
  return ask(port, question, { transfer: movable(lines) });
}

answer<ToReader>(parentPort as MessagePort, async ({ request, knownHash }, { port }): Promise<Reading> => {
  const { url, hash, title, keys, parts } = await openSpec(request, sendThrough(port));
  if (hash === knownHash) return { url, hash };
  const facts = { title, operations: 0, skipped: [] as Skipped[] };
  // Settled, since one may fail while the next part is made.
  const handed = [Promise.allSettled([ask(port, { type: 'keys', keys } satisfies FromReader)])];
  for await (const part of parts) {
    facts.operations += part.operations.length;
    facts.skipped.push(...part.skipped);
    handed.push(Promise.allSettled([handOver(port, part)]));
  }
  for (const [result] of await Promise.all(handed)) if (result.status === 'rejected') throw result.reason;
  return { url, hash, facts };
});
