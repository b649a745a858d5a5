import type { Egress } from './egress.ts';
import type { Outgoing } from './exchange.ts';

/** A `fetch` for libraries that send a credential: it follows no redirect, and its reply is bounded in time and size. */
export function boundedFetch(egress: Egress, bounds: Pick<Outgoing, 'timeoutMs' | 'maxBytes'>): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const reply = await egress.send({
      ...bounds,
      method: request.method,
      url: new URL(request.url),
      headers: Object.fromEntries(request.headers),
      body: request.body ? await request.bytes() : undefined,
      signal: init?.signal ?? undefined,
    });
    const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return new Response(reply.body.length > 0 ? reply.body : null, { status: reply.status, headers });
  };
}
