import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf, Refusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';
import { wasm } from './wasm.ts';

interface Share {
  owner: string;
  running: number;
  waiting: PromiseWithResolvers<Worker>[];
}

const THREAD = new URL(`./sandbox.thread${extname(import.meta.url)}`, import.meta.url);
const WASM = '@jitl/quickjs-wasmfile-release-sync/wasm';
/** A short run frees its thread sooner than a new one would start. */
const PATIENCE_MS = 20;

/**
 * Threads, each lent to one run at a time, so that ending one harms no other. They start on demand and end when
 * idle. A free thread goes to the owner that has the fewest, and no owner gets them all.
 */
export class Pool {
  readonly #shares = new Map<string, Share>();
  readonly #threads = new Set<Worker>();
  readonly #idle = new Map<Worker, NodeJS.Timeout>();
  #wasm: Promise<object> | undefined;
  #growing = false;

  get size(): number {
    return this.#threads.size;
  }

  take(owner: string): Promise<Worker> {
    const share = this.#shares.get(owner) ?? { owner, running: 0, waiting: [] };
    if (share.waiting.length >= limits.sandbox.waitingPerAgent) {
      const message = 'Too many of your modules are waiting to run. Let some finish, then call again.';
      throw new Refusal('rate_limited', message, { retryAfter: 1 });
    }
    const turn = Promise.withResolvers<Worker>();
    share.waiting.push(turn);
    this.#shares.set(owner, share);
    this.#lend();
    return turn.promise;
  }

  giveBack(owner: string, thread: Worker, reusable: boolean): void {
    const share = this.#shares.get(owner);
    if (share && --share.running + share.waiting.length === 0) this.#shares.delete(owner);
    if (reusable) this.#rest(thread);
    else void this.#end(thread);
    this.#lend();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#threads].map((thread) => this.#end(thread)));
  }

  #next(): Share | undefined {
    let next: Share | undefined;
    for (const share of this.#shares.values()) {
      if (share.waiting.length > 0 && share.running < (next?.running ?? limits.sandbox.threadsPerAgent)) next = share;
    }
    return next;
  }

  #lend(): void {
    for (let share = this.#next(); share; share = this.#next()) {
      // The last one used, so that the others grow idle.
      const thread = [...this.#idle.keys()].at(-1);
      if (!thread) break;
      clearTimeout(this.#idle.get(thread));
      this.#idle.delete(thread);
      thread.ref();
      share.running++;
      share.waiting.shift()?.resolve(thread);
      this.#toBackOfLine(share);
    }
    this.#grow();
  }

  #toBackOfLine(share: Share): void {
    this.#shares.delete(share.owner);
    this.#shares.set(share.owner, share);
  }

  #grow(): void {
    const first = this.#next()?.waiting[0];
    if (!first || this.#growing || this.#threads.size >= limits.sandbox.threads) return;
    this.#growing = true;
    const grow = async () => {
      const stillWaiting = [...this.#shares.values()].some(({ waiting }) => waiting[0] === first);
      if (stillWaiting) await this.#start().catch((error: unknown) => this.#fail(error));
      this.#growing = false;
      this.#lend();
    };
    setTimeout(grow, this.#threads.size > 0 ? PATIENCE_MS : 0);
  }

  async #start(): Promise<void> {
    this.#wasm ??= readFile(createRequire(import.meta.url).resolve(WASM)).then(wasm.compile);
    const thread = new Worker(THREAD, {
      workerData: await this.#wasm,
      env: {},
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 4, stackSizeMb: 16 },
    });
    // The run that holds a thread hears of its error; an idle one is only dropped.
    thread.on('error', () => {}).once('exit', () => this.#forget(thread));
    await once(thread, 'message');
    this.#threads.add(thread);
    this.#rest(thread);
  }

  #fail(error: unknown): void {
    const refusal = new Refusal('unavailable', `The sandbox did not start (${messageOf(error)}). Try again.`);
    for (const share of this.#shares.values()) {
      for (const turn of share.waiting.splice(0)) turn.reject(refusal);
      if (share.running === 0) this.#shares.delete(share.owner);
    }
  }

  #rest(thread: Worker): void {
    thread.unref();
    this.#idle.set(thread, setTimeout(() => this.#end(thread), limits.sandbox.idleMs).unref());
  }

  #end(thread: Worker): Promise<number> {
    this.#forget(thread);
    return thread.terminate();
  }

  #forget(thread: Worker): void {
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    this.#threads.delete(thread);
  }
}
