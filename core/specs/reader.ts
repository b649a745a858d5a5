import { setImmediate } from 'node:timers/promises';
import type { Outgoing } from '../egress/exchange.ts';
import { type Asker, answer, asBuffer, movable } from '../threads/asking.ts';
import { KeptThread } from '../threads/kept.ts';
import type { Send } from './document.ts';
import type { Operation, Skipped } from './operation.ts';
import type { SpecRequest } from './read.ts';
import { IndexBuilder, type SearchIndex } from './search/build.ts';
import type { SearchEntry } from './search/entry.ts';

/** Some of a spec's operations, ready to store. */
export interface Rows {
  heads: (Pick<Operation, 'key' | 'operationId' | 'summary' | 'effect'> & { base: string })[];
  /** The same operations whole, as a line of JSON each. */
  lines: Buffer;
}

export interface ToReader {
  request: SpecRequest;
  knownHash?: string;
}

export type FromReader =
  | { type: 'send'; url: string; request: Omit<Outgoing, 'url' | 'signal'> }
  | { type: 'keys'; keys: string[] }
  | { type: 'part'; rows: Rows; entries: SearchEntry[] };

export interface Reading {
  url?: string;
  hash: string;
  /** Absent when the hash was the known one. */
  facts?: { title: string; operations: number; skipped: Skipped[] };
}

/** Parsing a large spec would hold up every job of the process, and its garbage would slow them afterwards. */
export const readerThread = new KeptThread('reader', import.meta.url);

/** Has a spec read and compiled in the reader's thread. This one stores and indexes each part while the next is made. */
export async function readAside(
  question: ToReader,
  send: Send,
  store: (rows: Rows) => Promise<unknown>,
): Promise<Reading & { index: SearchIndex }> {
  let index = new IndexBuilder([]);
  let stored: Promise<unknown> = Promise.resolve();

  async function serve(asked: FromReader, { signal, transfer }: Asker) {
    if (asked.type === 'send') {
      const reply = await send({ ...asked.request, url: new URL(asked.url), signal });
      transfer.push(...movable(reply.body));
      return { ...reply, url: reply.url?.href };
    }
    if (asked.type === 'keys') index = new IndexBuilder(asked.keys);
    else {
      stored = stored.then(() => store({ ...asked.rows, lines: asBuffer(asked.rows.lines) }));
      // The rows leave for the database first.
      await Promise.all([stored, setImmediate().then(() => index.add(asked.entries))]);
    }
  }

  // A fault of the store's is thrown as it was, since a copy from the other thread has lost its code.
  const reading = await readerThread
    .ask<Reading>(question, { meanwhile: (port) => answer(port, serve) })
    .finally(() => stored);
  return { ...reading, index: index.built() };
}
