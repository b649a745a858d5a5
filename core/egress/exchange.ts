import { promisify } from 'node:util';
import { brotliDecompress, unzip, zstdDecompress } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { targetOf } from './policy.ts';

export interface Outgoing {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
  maxBytes?: number;
}

export interface Reply {
  status: number;
  /** Names in lower case. */
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

const decoders: Record<string, (body: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>> = {
  gzip: promisify(unzip),
  deflate: promisify(unzip),
  br: promisify(brotliDecompress),
  zstd: promisify(zstdDecompress),
};

const tooLarge = (host: string, maxBytes: number) =>
  new Refusal('too_large', `The reply from ${host} is over the limit of ${maxBytes} bytes. Ask for less of it.`);

/** Sends one request and gathers its reply, within limits of time and size. */
export async function exchange(dispatcher: Dispatcher, request: Outgoing): Promise<Reply> {
  const { url, maxBytes = limits.egress.replyBytes } = request;
  const reply = await dispatch(dispatcher, request, maxBytes);
  const encoding = reply.headers['content-encoding'];
  const decode = encoding && decoders[String(encoding).toLowerCase()];
  if (!decode || reply.body.length === 0) return reply;
  const body = await decode(reply.body, { maxOutputLength: maxBytes }).catch((error: unknown) => {
    if (error instanceof RangeError) throw tooLarge(url.host, maxBytes);
    throw new Refusal('unreachable', `The reply from ${url.host} is not valid ${encoding}. Try again.`);
  });
  return { ...reply, body };
}

// A bare handler, as every tool call passes here and a stream for each reply costs more than the rest of the call.
function dispatch(dispatcher: Dispatcher, request: Outgoing, maxBytes: number): Promise<Reply> {
  const { method, url, headers, body, signal, timeoutMs = limits.egress.replyMs } = request;
  targetOf(url);
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let head: Omit<Reply, 'body'>;
    let size = 0;
    let controller: Dispatcher.DispatchController | undefined;
    let stopped: Error | undefined;

    const release = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    };
    const stop = (reason: Error) => {
      stopped = reason;
      release();
      reject(reason);
      controller?.abort(reason);
    };
    const onAbort = () => stop(signal?.reason);
    const timer = setTimeout(
      () => stop(new Refusal('timeout', `${url.host} did not answer within ${timeoutMs / 1000} s. Try again later.`)),
      timeoutMs,
    );
    signal?.addEventListener('abort', onAbort);

    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body },
      {
        onRequestStart(started) {
          controller = started;
          if (stopped) started.abort(stopped);
        },
        onResponseStart(_controller, status, replyHeaders) {
          head = { status, headers: replyHeaders };
        },
        onResponseData(_controller, chunk) {
          size += chunk.length;
          if (size > maxBytes) stop(tooLarge(url.host, maxBytes));
          else chunks.push(chunk);
        },
        onResponseEnd() {
          release();
          resolve({ status: head.status, headers: head.headers, body: Buffer.concat(chunks, size) });
        },
        onResponseError(_controller, error) {
          release();
          const broken = `The connection to ${url.host} broke (${messageOf(error)}). Try again later.`;
          reject(isRefusal(error) ? error : new Refusal('unreachable', broken));
        },
      },
    );
  });
}
