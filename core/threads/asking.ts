import { MessageChannel, type MessagePort, type Transferable, type Worker } from 'node:worker_threads';
import { isRefusal, Refusal, type RefusalBody } from '../../proto/errors.ts';

/** Each question has a channel of its own, so that either side hears when the other has gone. */
interface Envelope<Question> {
  question: Question;
  port: MessagePort;
}
type Answer<T> = { value: T } | { refusal: RefusalBody } | { fault: unknown };

export interface Asking {
  /** Buffers that move to the other thread, and are empty here afterwards. */
  transfer?: Transferable[];
  signal?: AbortSignal;
  /** Called with the question's channel, on which the other side may ask in its turn. */
  meanwhile?(port: MessagePort): void;
}

/** Asks another thread, and gives its answer or throws what it threw. */
export async function ask<T>(other: MessagePort | Worker, question: unknown, asking: Asking = {}): Promise<T> {
  const { transfer = [], signal, meanwhile } = asking;
  signal?.throwIfAborted();
  const { port1: mine, port2: port } = new MessageChannel();
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const abort = () => reject(signal?.reason);
  signal?.addEventListener('abort', abort);
  mine.once('close', () => reject(new Refusal('unavailable', 'The thread that did this work ended. Try again.')));
  mine.on('message', (answer: Answer<T> | Envelope<unknown>) => {
    if ('value' in answer) resolve(answer.value);
    if ('fault' in answer) reject(answer.fault);
    if ('refusal' in answer) {
      const { error, message, ...details } = answer.refusal;
      reject(new Refusal(error, message, details));
    }
  });
  meanwhile?.(mine);
  other.postMessage({ question, port }, [port, ...transfer]);
  try {
    return await promise;
  } finally {
    signal?.removeEventListener('abort', abort);
    mine.close();
  }
}

export interface Asker {
  /** For questions back. */
  port: MessagePort;
  /** Aborts once the asker waits no longer. */
  signal: AbortSignal;
  /** Buffers added here move with the answer. */
  transfer: Transferable[];
}

/** Answers the questions that come on a port. */
export function answer<Question>(from: MessagePort, work: (question: Question, asker: Asker) => unknown): void {
  from.on('message', async (message: Envelope<Question> | Answer<unknown>) => {
    if (!('question' in message)) return;
    const { question, port } = message;
    const gone = new AbortController();
    // A port tells of its closing only once it listens.
    port.on('message', () => {}).once('close', () => gone.abort());
    const transfer: Transferable[] = [];
    try {
      port.postMessage({ value: await work(question, { port, signal: gone.signal, transfer }) }, transfer);
    } catch (error) {
      port.postMessage(isRefusal(error) ? { refusal: error.toJSON() } : { fault: error });
    }
  });
}

/** A buffer's memory, if it can move to another thread. A small buffer shares its memory with others. */
export const movable = ({ buffer, byteLength }: Uint8Array): Transferable[] =>
  buffer instanceof ArrayBuffer && buffer.byteLength === byteLength ? [buffer] : [];

/** A `Buffer` arrives from another thread as a plain `Uint8Array`. */
export const asBuffer = ({ buffer, byteOffset, byteLength }: Uint8Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);
