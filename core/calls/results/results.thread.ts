import { type MessagePort, parentPort } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { limits } from '../../../proto/limits.ts';
import { type Asker, answer, asBuffer, ask, movable } from '../../threads/asking.ts';
import { type JsonObject, parseJson } from '../json.ts';
import type { FittedText, ToResults } from './aside.ts';
import { fitReply, type Place, partOfBytes, partOfValue, type Whole } from './fit.ts';
import { pager } from './paging.ts';
import type { Part } from './parts.ts';

type Asked<Type> = Extract<ToResults, { type: Type }>;

/** A result never changes, and reading it through would otherwise parse all of it for each part. */
const opened = new LRUCache<string, (place: Place) => Part>({
  maxSize: 2 * limits.egress.replyBytes,
  ttl: limits.results.openMs,
  ttlAutopurge: true,
});

function fitted({ reply, operation, input, url, select, paged }: Asked<'fit'>, { transfer }: Asker): FittedText {
  const { fields, keep } = fitReply({
    reply: { ...reply, body: asBuffer(reply.body) },
    operation,
    input: parseJson(input) as JsonObject,
    request: { url: new URL(url) },
    select,
    nextPageOf: paged ? pager(operation) : undefined,
  });
  if (keep) transfer.push(...movable(keep.content));
  return { fields: JSON.stringify(fields), keep };
}

async function part({ id, place }: Asked<'part'>, { port }: Asker): Promise<string> {
  let partAt = opened.get(id);
  if (!partAt) {
    const { content, contentType } = await ask<Whole>(port, 'load');
    partAt = contentType
      ? partOfBytes.bind(null, { content: asBuffer(content), contentType })
      : partOfValue.bind(null, parseJson(asBuffer(content).toString()));
    opened.set(id, partAt, { size: content.length });
  }
  return JSON.stringify(partAt(place));
}

answer<ToResults>(parentPort as MessagePort, (asked, asker) =>
  asked.type === 'fit' ? fitted(asked, asker) : part(asked, asker),
);
