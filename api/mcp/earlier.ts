// The protocol versions that start with `initialize`.
import {
  INVALID_REQUEST,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type Server,
  SUPPORTED_PROTOCOL_VERSIONS,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';

export const CURRENT = '2026-07-28';

/** What the MCP-Protocol-Version header of such a client holds. Those before 2025-06-18 send none. */
export const earlier = new Set<unknown>([undefined, ...SUPPORTED_PROTOCOL_VERSIONS.filter((each) => each < CURRENT)]);

export const protocolError = (code: number, message: string): string =>
  JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } });

const json = (status: number, text: string) =>
  new Response(text, { status, headers: { 'content-type': 'application/json' } });

async function exchange(server: Server, request: Request, parsedBody: unknown): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  // These clients may set a log level unasked. 2026-07-28 has no such request.
  server.registerCapabilities({ logging: {} });
  await server.connect(transport);
  return transport.handleRequest(request, { parsedBody }).finally(() => server.close());
}

const cancels = (message: unknown) => isJSONRPCNotification(message) && message.method === 'notifications/cancelled';

/**
 * Left to itself, the SDK never answers a batch that cancels one of its own requests, runs two requests with one id
 * but answers one, and answers a batch of one without its array.
 */
export async function answerEarlier(server: Server, request: Request, body: unknown): Promise<Response> {
  const ids = Array.isArray(body) ? body.filter(isJSONRPCRequest).map(({ id }) => id) : [];
  if (!Array.isArray(body) || ids.length === 0) return exchange(server, request, body);
  if (new Set(ids).size < ids.length) {
    return json(400, protocolError(INVALID_REQUEST, 'Two requests of this batch have one id. Give each its own.'));
  }
  const messages = body.filter((message) => !cancels(message));
  const reply = await exchange(server, request, messages);
  return reply.ok && ids.length === 1 ? json(200, `[${await reply.text()}]`) : reply;
}
