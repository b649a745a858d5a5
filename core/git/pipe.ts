import { limits } from '../../proto/limits.ts';
import { gitFailed, type Place, type Running, startGit, tooMuchOutput } from './process.ts';

/** The length of the reply that starts `bytes`, once it is all there. `seen` bytes were offered before. */
export type Framing = (bytes: Buffer, seen: number) => number | undefined;

export const endingIn =
  (ending: string): Framing =>
  (bytes, seen) => {
    const at = bytes.indexOf(ending, Math.max(0, seen - ending.length));
    return at < 0 ? undefined : at + ending.length;
  };

/** A long-lived git process that answers requests in order. It starts with the first. */
export class Pipe {
  readonly #start: () => Running;
  readonly #command: string | undefined;
  readonly #framing: Framing;
  readonly #waiting = new Set<PromiseWithResolvers<Buffer>>();
  #running: Running | undefined;
  #ended: Promise<void> | undefined;
  #failure: unknown;
  #buffer = Buffer.alloc(0);
  #from = 0;
  #to = 0;

  constructor(place: Place, args: readonly string[], framing: Framing) {
    this.#start = () => startGit(place, args);
    this.#command = args[0];
    this.#framing = framing;
  }

  /** The request is bytes, one to a character. */
  async ask(request: string): Promise<Buffer> {
    if (this.#failure) throw this.#failure;
    this.#running ??= this.#open();
    const { stdin } = this.#running.child;
    const reply = Promise.withResolvers<Buffer>();
    this.#waiting.add(reply);
    // Requests made together leave in one write.
    if (!stdin.writableCorked) {
      stdin.cork();
      process.nextTick(() => stdin.uncork());
    }
    stdin.write(request, 'latin1');
    return reply.promise;
  }

  async close(): Promise<void> {
    this.#failure ??= gitFailed(this.#command, 'it was closed');
    if (this.#waiting.size > 0) this.#running?.stop(this.#failure);
    this.#running?.child.stdin.end();
    await this.#ended;
  }

  #open(): Running {
    const running = this.#start();
    running.child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk));
    this.#ended = running.exited
      .then(({ stderr }) => Promise.reject(gitFailed(this.#command, stderr)))
      .catch((error: unknown) => {
        this.#failure = error;
        for (const reply of this.#waiting) reply.reject(error);
        this.#waiting.clear();
      });
    return running;
  }

  #receive(chunk: Buffer): void {
    let seen = this.#to - this.#from;
    if (seen > limits.git.outputBytes) return void this.#running?.stop(tooMuchOutput());
    if (this.#to + chunk.length > this.#buffer.length) {
      // Replies are views of the old buffer, so it is left as it is.
      const larger = Buffer.allocUnsafe(Math.max(2 * (seen + chunk.length), 1 << 16));
      this.#buffer.copy(larger, 0, this.#from, this.#to);
      [this.#buffer, this.#from, this.#to] = [larger, 0, seen];
    }
    this.#to += chunk.copy(this.#buffer, this.#to);
    for (const reply of this.#waiting) {
      const bytes = this.#buffer.subarray(this.#from, this.#to);
      const length = this.#framing(bytes, seen);
      if (length === undefined) return;
      this.#waiting.delete(reply);
      reply.resolve(bytes.subarray(0, length));
      this.#from += length;
      seen = 0;
    }
  }
}
