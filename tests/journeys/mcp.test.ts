import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, inject, test } from 'vitest';
import { newPerson } from '../support/callers.ts';
import { withNotes } from '../support/notes-vendor.ts';

const graft = inject('graft');

const headersOf = (token) => ({ authorization: `Bearer ${token}`, accept: 'application/json, text/event-stream' });

async function post(token, body, headers = {}) {
  const reply = await fetch(`${graft.url}/mcp`, {
    method: 'POST',
    headers: { ...headersOf(token), 'content-type': 'application/json', ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  return { status: reply.status, headers: reply.headers, body: await reply.json() };
}

async function currentClient(token, options = {}) {
  const client = new Client(
    { name: 'tests', version: '1' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } }, ...options },
  );
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', graft.url), { requestInit: { headers: headersOf(token) } }),
  );
  return client;
}

test.each(['2025-03-26', '2025-06-18', '2025-11-25'])('a client can initialize in %s', async (protocolVersion) => {
  const { token } = await (await newPerson(graft)).newAgent();
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: 'tests', version: '1' } };
  const { body, headers } = await post(token, { jsonrpc: '2.0', id: 1, method: 'initialize', params });
  expect(body.result).toMatchObject({ protocolVersion, capabilities: { tools: { listChanged: true } } });
  expect(headers.has('mcp-session-id')).toBe(false);
});

test('a 2026-07-28 client lists, calls and is refused, with no handshake', async () => {
  const { agent, acquire } = await withNotes(graft);
  await acquire({ operation: 'listLabels' });
  const client = await currentClient(agent.token);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(await agent.toolNames());
  const { content, structuredContent } = await client.callTool({ name: 'notes__list_labels' });
  expect([JSON.parse(content[0].text), structuredContent]).toEqual([
    structuredContent,
    { status: 'ok', data: ['red'] },
  ]);
  expect(await client.callTool({ name: 'nothing' })).toMatchObject({
    isError: true,
    structuredContent: { error: 'not_found' },
  });
});

test("both eras hear that their own agent's tools changed, and no other agent does", async () => {
  const { person, agent, acquire, connectionId } = await withNotes(graft);
  const heard = { earlier: 0, current: 0, other: 0 };
  (await agent.client()).setNotificationHandler(ToolListChangedNotificationSchema, () => void heard.earlier++);
  const listening = (token, who) =>
    currentClient(token, {
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => heard[who]++ } },
    });
  const clients = [
    await listening(agent.token, 'current'),
    await listening((await person.newAgent({ scope: [connectionId] })).token, 'other'),
  ];
  await acquire({ operation: 'listLabels' });
  await expect.poll(() => Math.min(heard.earlier, heard.current)).toBeGreaterThan(0);
  expect(heard.other).toBe(0);
  await Promise.all([agent, ...clients].map((client) => client.close()));
});

test('revoking closes an open stream, and the next call is told why', async () => {
  const person = await newPerson(graft);
  const { id, token } = await person.newAgent();
  const stream = await fetch(`${graft.url}/mcp`, { headers: headersOf(token) });
  expect(stream.headers.get('content-type')).toBe('text/event-stream');
  await person.call(`DELETE /agents/${id}`);
  await stream.text();
  const { status, body, headers } = await post(token, { jsonrpc: '2.0', id: 1, method: 'ping' });
  expect([status, body.error, headers.get('www-authenticate')]).toEqual([
    401,
    'revoked',
    expect.stringContaining('Bearer'),
  ]);
});

test('a call gives the same result alone and in a batch, with a large integer exact', async () => {
  const { agent, acquire } = await withNotes(graft);
  await acquire({ operation: 'getNote' });
  const input = '{"vendor":"notes","name":"get_note","dryRun":true,"input":{"id":9007199254740993}}';
  const call = (id) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"run_tool","arguments":${input}}}`;
  const alone = await post(agent.token, call(1));
  expect(alone.body.result.structuredContent.request.url).toMatch(/\/notes\/9007199254740993$/);
  expect((await post(agent.token, `[${call(1)},${call(2)}]`)).body).toEqual([alone.body, { ...alone.body, id: 2 }]);
});

test("broken JSON is a parse error, and another site's page is refused", async () => {
  const { token } = await (await newPerson(graft)).newAgent();
  expect(await post(token, '{')).toMatchObject({ status: 400, body: { error: { code: -32700 } } });
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  expect((await post(token, ping, { origin: 'https://example.com' })).status).toBe(403);
});

test('every listed tool has a safe name, a plain object schema and both hints, and the list is small', async () => {
  const { agent } = await withNotes(graft);
  const { tools } = await (await agent.client()).listTools();
  for (const { name, inputSchema, annotations } of tools) {
    expect(name).toMatch(/^[\w-]{1,64}$/);
    expect([inputSchema.oneOf, inputSchema.allOf, inputSchema.anyOf]).toEqual([undefined, undefined, undefined]);
    expect(annotations).toMatchObject({ readOnlyHint: expect.any(Boolean), destructiveHint: expect.any(Boolean) });
  }
  expect(JSON.stringify(tools).length).toBeLessThan(10_000);
});

test('Connect Claude Code keeps one agent, and ends its last token', async () => {
  const person = await newPerson(graft);
  const [first, second] = [await person.call('POST /claude-code'), await person.call('POST /claude-code')];
  expect(second).toMatchObject({ id: first.id, permissions: ['tools', 'read', 'sync', 'resolve'] });
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  expect([(await post(first.token, ping)).status, (await post(second.token, ping)).status]).toEqual([401, 200]);
});
