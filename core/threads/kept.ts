import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type Asking, ask } from './asking.ts';

/** One thread for a kind of work. It starts on first use and again after it ends, and keeps no process alive. */
export class KeptThread {
  readonly #entry: URL;
  readonly #idleMs?: number;
  #thread?: Worker;
  #busy = 0;
  #idle?: NodeJS.Timeout;

  /** Runs `<name>.thread` beside the module at `base`. With `idleMs`, it ends after that long without work. */
  constructor(name: string, base: string, idleMs?: number) {
    this.#entry = new URL(`./${name}.thread${extname(base)}`, base);
    this.#idleMs = idleMs;
  }

  started(): Worker {
    if (this.#thread) return this.#thread;
    const thread = new Worker(this.#entry, { env: {}, execArgv: [] });
    // Those who wait for it hear of its end through their own channels, but not of the cause.
    thread.on('error', (error: Error) => process.emitWarning(error));
    thread.once('exit', () => {
      if (this.#thread === thread) this.#thread = undefined;
    });
    thread.unref();
    this.#thread = thread;
    return thread;
  }

  async ask<T>(question: unknown, asking?: Asking): Promise<T> {
    clearTimeout(this.#idle);
    this.#busy++;
    try {
      return await ask<T>(this.started(), question, asking);
    } finally {
      if (--this.#busy === 0 && this.#idleMs) this.#idle = setTimeout(() => this.end(), this.#idleMs).unref();
    }
  }

  async end(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    await thread?.terminate();
  }
}
