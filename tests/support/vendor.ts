import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onLoopback } from './loopback.ts';

export interface Received {
  method: string;
  /** Path and query, as they came. */
  url: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
  text: string;
}

/** Returns the reply's body (JSON unless it is text or bytes), or ends the response itself. */
export type Handler = (request: Received, response: ServerResponse) => unknown;

/** A vendor on loopback that keeps what it receives. `routes` go by path and can change; `otherwise` takes the rest. */
export async function startVendor(routes: Record<string, Handler> = {}, otherwise: Handler = notFound) {
  const received: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await buffer(incoming);
    const { method = '', url = '', headers } = incoming;
    const [path = '', search] = url.split('?');
    const request = { method, url, path, query: new URLSearchParams(search), headers, body, text: body.toString() };
    received.push(request);
    const result = await (routes[path] ?? otherwise)(request, response);
    if (response.writableEnded || response.destroyed) return;
    if (result === undefined || typeof result === 'string' || Buffer.isBuffer(result)) return void response.end(result);
    response.setHeader('content-type', 'application/json').end(JSON.stringify(result));
  });
  const { host, close } = await onLoopback(server);
  return { host, url: `http://${host}`, routes, received, stop: close };
}

/** A handler that gives this reply. */
export const replies =
  (status: number, body?: unknown, headers: Record<string, string> = {}): Handler =>
  (_request, response) => {
    response.statusCode = status;
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    return body;
  };

const notFound = replies(404, { message: 'Not found' });

/** An OpenAPI 3 document around these paths. */
export const openapi = (paths: object, rest: object = {}) => ({
  openapi: '3.0.3',
  info: { title: 'Vendor', version: '1' },
  paths,
  ...rest,
});
