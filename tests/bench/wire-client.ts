import { createInterface } from 'node:readline';
import { Pool } from 'undici';

const dataOf = (text) => JSON.parse(text.startsWith('{') ? text : /^data: ?(\{.*)$/m.exec(text)[1]);

/**
 * The one MCP client that Graft and its peers are all timed with. The official client costs more for each call than
 * the servers do, and would hide their differences. It takes a reply as JSON, as an event, or down the GET stream.
 */
export async function wireClient(url, token?) {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin, { connections: 32 });
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  if (token) headers.authorization = `Bearer ${token}`;
  const awaited = new Map();
  let lastId = 0;

  async function post(message) {
    const reply = await pool.request({
      path,
      method: 'POST',
      headers,
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
    const text = await reply.body.text();
    if (reply.statusCode >= 300) throw new Error(`${message.method} answered ${reply.statusCode}: ${text}`);
    if (reply.headers['mcp-session-id']) headers['mcp-session-id'] = reply.headers['mcp-session-id'];
    return reply.statusCode === 202 ? undefined : text;
  }

  async function request(method, params = {}) {
    const id = ++lastId;
    const later = new Promise((resolve) => awaited.set(id, resolve));
    const text = await post({ id, method, params });
    const { result, error } = text ? dataOf(text) : await later;
    awaited.delete(id);
    if (error || result.isError) throw new Error(`${method} failed: ${JSON.stringify(error ?? result)}`);
    return result;
  }

  const protocolVersion = '2025-03-26';
  await request('initialize', { protocolVersion, capabilities: {}, clientInfo: { name: 'bench', version: '1' } });
  headers['mcp-protocol-version'] = protocolVersion;
  await post({ method: 'notifications/initialized' });
  const listening = pool
    .request({ path, method: 'GET', headers, headersTimeout: 0, bodyTimeout: 0 })
    .then(async ({ body }) => {
      for await (const line of createInterface({ input: body })) {
        const message = line.startsWith('data: {') && dataOf(line);
        awaited.get(message.id)?.(message);
      }
    });
  // It ends in an error when the client closes. Some servers send no header before their first event.
  listening.catch(() => {});

  return {
    request,
    call: (name, input = {}) => request('tools/call', { name, arguments: input }),
    close: () => pool.destroy(),
  };
}
