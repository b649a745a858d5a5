import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';

/**
 * Gives the one thread that runs `<name>.thread` beside the module at `base`. It starts on first use and again after
 * it dies, and does not keep the process alive.
 */
export function keptThread(name: string, base: string): () => Worker {
  let thread: Worker | undefined;
  return () => {
    if (thread) return thread;
    thread = new Worker(new URL(`./${name}.thread${extname(base)}`, base), { env: {}, execArgv: [] });
    // Those who wait for it hear of its end through their own channels, but not of the cause.
    thread
      .on('error', (error: Error) => process.emitWarning(error))
      .once('exit', () => {
        thread = undefined;
      });
    thread.unref();
    return thread;
  };
}
