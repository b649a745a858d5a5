import type { IncomingMessage, ServerResponse } from 'node:http';
import { extentOf, parseJson } from '../../core/calls/json.ts';
import { errorStatus, messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';

const utf8 = new TextDecoder();

const tooLarge = () =>
  new Refusal('too_large', `The request is over the limit of ${limits.request.bytes} bytes. Send less at a time.`);

export function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > limits.request.bytes) return reject(tooLarge());
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limits.request.bytes) reject(tooLarge());
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new Refusal('invalid_input', 'The request broke off. Send it again.')));
  });
}

/** A request's JSON, with large integers exact; undefined when it has no body. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  const body = await readBody(request);
  if (body.length === 0) return undefined;
  const { depth, values } = extentOf(body);
  if (depth > limits.request.depth) {
    throw new Refusal('too_large', `The JSON nests deeper than ${limits.request.depth} levels. Flatten it.`);
  }
  if (values > limits.request.values) {
    throw new Refusal('too_large', `The JSON has over ${limits.request.values} values. Send less at a time.`);
  }
  try {
    return parseJson(utf8.decode(body));
  } catch (error) {
    const where = /position \d+/.exec(messageOf(error))?.[0];
    throw new Refusal('invalid_input', `The body is not valid JSON${where ? ` at ${where}` : ''}. Correct it.`);
  }
}

export function sendJson(response: ServerResponse, status: number, json: string): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(json),
    'cache-control': 'no-store',
  });
  response.end(json);
}

export function sendRefusal(response: ServerResponse, refusal: Refusal): void {
  if (response.headersSent) return void response.destroy();
  const { retryAfter } = refusal.details;
  if (typeof retryAfter === 'number') response.setHeader('retry-after', retryAfter);
  sendJson(response, errorStatus[refusal.code], JSON.stringify(refusal));
}
