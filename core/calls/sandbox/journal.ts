import { randomUUID } from 'node:crypto';
import { Refusal } from '../../../proto/errors.ts';
import type { Reply } from '../../egress/exchange.ts';
import { type Classified, hashRequest, type VendorRequest } from '../request.ts';
import type { ModuleReply } from './messages.ts';
import type { HostFetch } from './supervise.ts';

/** A module's line to its vendor. Whatever `send` throws stops the module. */
export interface Line {
  classify(request: VendorRequest): Classified;
  send(request: VendorRequest, classified: Classified): Promise<Reply>;
}

interface Entry {
  hash: string;
  at: number;
  /** What was written, if it was a write. */
  wrote?: string;
  reply?: Omit<ModuleReply, 'at'>;
}

type SavedEntry = Omit<Entry, 'reply'> & {
  reply?: { status: number; headers: Record<string, string>; base64: string };
};

/**
 * What a run has sent and received. A run that waits for a person is not kept alive: it starts again from the top,
 * and its journal answers the requests that it has already made, so that no write leaves twice.
 */
export class Journal {
  readonly seed: string;
  readonly now: number;
  readonly #earlier: Entry[];
  readonly #entries: Entry[] = [];

  constructor(saved?: string) {
    const start = { seed: randomUUID(), now: Date.now(), entries: [] };
    const { seed, now, entries }: { seed: string; now: number; entries: SavedEntry[] } = saved
      ? JSON.parse(saved)
      : start;
    this.seed = seed;
    this.now = now;
    this.#earlier = entries.map(({ reply, ...entry }) => ({
      ...entry,
      reply: reply && { status: reply.status, headers: reply.headers, body: Buffer.from(reply.base64, 'base64') },
    }));
  }

  /** The writes that have left, in this run or the ones that it continues. */
  get writes(): string[] {
    return [...this.#entries, ...this.#earlier].flatMap(({ wrote }) => wrote ?? []);
  }

  /** Reads go side by side. A write waits for all before it, and all after it wait for the write. */
  fetchThrough(line: Line): HostFetch {
    const asked: Promise<unknown>[] = [];
    let lastWrite: Promise<unknown> | undefined;
    return (request) => {
      const classified = line.classify(request);
      const writes = classified.effect !== 'read';
      const reply = Promise.all(writes ? asked : [lastWrite]).then(() => this.#answer(request, classified, line));
      asked.push(reply);
      if (writes) lastWrite = reply;
      return reply;
    };
  }

  /**
   * Reads since the last write keep only their moment. They are made afresh, so that a write is built from what
   * is true when it leaves, and is the same request as before if nothing has changed.
   */
  save(): string {
    const all = [...this.#entries, ...this.#earlier];
    const lastWrite = all.findLastIndex(({ wrote }) => wrote);
    const entries = all.map(({ reply, ...entry }, at): SavedEntry => {
      if (!reply || at > lastWrite) return entry;
      const base64 = Buffer.from(reply.body).toString('base64');
      return { ...entry, reply: { status: reply.status, headers: reply.headers, base64 } };
    });
    return JSON.stringify({ seed: this.seed, now: this.now, entries });
  }

  async #answer(request: VendorRequest, classified: Classified, line: Line): Promise<ModuleReply> {
    const hash = hashRequest(request);
    const place = this.#earlier.findIndex((entry) => entry.hash === hash);
    const [earlier] = place < 0 ? [] : this.#earlier.splice(place, 1);
    if (earlier?.reply) {
      this.#entries.push(earlier);
      return { ...earlier.reply, at: earlier.at };
    }
    const writes = classified.effect !== 'read';
    const missed = writes && this.#earlier.find(({ wrote }) => wrote);
    if (missed) {
      const message = `The module did not repeat its earlier ${missed.wrote} when it was resumed, so it was stopped.`;
      throw new Refusal('module_failed', `${message} Make its requests depend on its input and the replies alone.`);
    }
    const { status, headers, body } = await line.send(request, classified);
    const flat = Object.entries(headers).map(([name, value = []]) => [name, [value].flat().join(', ')]);
    const reply = { status, headers: Object.fromEntries(flat), body };
    const at = earlier?.at ?? Date.now();
    this.#entries.push({
      hash,
      at,
      reply,
      wrote: writes ? `${request.method} ${request.url.pathname} (${status})` : undefined,
    });
    return { ...reply, at };
  }
}
