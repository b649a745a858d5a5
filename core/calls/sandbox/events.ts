import { STATUS_CODES } from 'node:http';
import { limits } from '../../../proto/limits.ts';
import type { ModuleReply } from './messages.ts';

/**
 * What one run waits for: replies, which come in the order of their requests, and timers. Its clock moves only
 * with these, so that a run which is given the same replies again makes the same requests.
 */
export class Events {
  now: number;
  readonly #send: (request: unknown) => void;
  readonly #unanswered: { id: number; url: string }[] = [];
  readonly #replies = new Map<number, ModuleReply>();
  readonly #timers = new Map<number, NodeJS.Timeout>();
  readonly #due: { event: object; at: number }[] = [];
  #wake = () => {};
  #ids = 0;
  #requests = 0;
  #closed = false;

  constructor(now: number, send: (request: unknown) => void) {
    this.now = now;
    this.#send = send;
  }

  get fetching(): boolean {
    return this.#unanswered.length + this.#due.length > 0;
  }

  get idle(): boolean {
    return !this.fetching && this.#timers.size === 0;
  }

  request(request: { url: string }): number {
    // One past the limit is passed on, for the process to refuse; a loop that goes on sends it no more.
    if (this.#requests++ <= limits.sandbox.requests) this.#send(request);
    this.#unanswered.push({ id: ++this.#ids, url: request.url });
    return this.#ids;
  }

  answer(reply: ModuleReply): void {
    const request = this.#unanswered.shift();
    if (!request) return;
    this.#replies.set(request.id, reply);
    this.#push({ ...request, status: reply.status, statusText: STATUS_CODES[reply.status] ?? '' }, reply.at);
  }

  reply(id: number): ModuleReply {
    const reply = this.#replies.get(id);
    if (!reply) throw new TypeError('No such reply.');
    return reply;
  }

  setTimer(ms: number): number {
    const id = ++this.#ids;
    const wait = Math.min(Math.max(ms, 0), limits.sandbox.runMs);
    const at = this.now + wait;
    const fire = () => {
      this.#timers.delete(id);
      this.#push({ id }, at);
    };
    this.#timers.set(id, setTimeout(fire, wait));
    return id;
  }

  clearTimer(id: number): void {
    clearTimeout(this.#timers.get(id));
    this.#timers.delete(id);
  }

  /** The next event, or nothing once the run is closed. */
  async next(): Promise<object | undefined> {
    if (this.#due.length === 0 && !this.#closed) await new Promise<void>((wake) => (this.#wake = wake));
    const due = this.#closed ? undefined : this.#due.shift();
    this.now = Math.max(this.now, due?.at ?? 0);
    return due?.event;
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#wake();
  }

  #push(event: object, at: number): void {
    this.#due.push({ event, at });
    this.#wake();
  }
}
