import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, inject, test } from 'vitest';
import { allow, newPerson } from '../support/callers.ts';
import { withVendor } from '../support/connected.ts';
import { acquired, startNotes, withNotes } from '../support/notes-vendor.ts';
import { openapi, replies } from '../support/vendor.ts';

const graft = inject('graft');

const headersOf = (token) => ({ authorization: `Bearer ${token}`, accept: 'application/json, text/event-stream' });

async function post(token, body, headers = {}) {
  const reply = await fetch(`${graft.url}/mcp`, {
    method: 'POST',
    headers: { ...headersOf(token), 'content-type': 'application/json', ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  const text = await reply.text();
  return { status: reply.status, headers: reply.headers, text, body: JSON.parse(text) };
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

function expectAcceptable({ name, inputSchema, annotations }) {
  expect(name).toMatch(/^[\w-]{1,64}$/);
  expect([inputSchema.oneOf, inputSchema.allOf, inputSchema.anyOf]).toEqual([undefined, undefined, undefined]);
  expect(annotations).toMatchObject({ readOnlyHint: expect.any(Boolean), destructiveHint: expect.any(Boolean) });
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
  await agent.onToolsChanged(() => void heard.earlier++);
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
    expect.stringMatching(/^Bearer .*error="invalid_token"/),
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

test('a batch is answered as an array, even when it cancels its own request, and its ids must differ', async () => {
  const { token } = await (await newPerson(graft)).newAgent();
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'find_tool' } };
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
  expect((await post(token, [call, cancel])).body).toEqual([(await post(token, call)).body]);
  expect(await post(token, [call, call])).toMatchObject({ status: 400, body: { error: { code: -32600 } } });
});

test("a vendor's large integer is exact in a result, alone and in a batch", async () => {
  const { agent, acquire } = await withVendor(graft, {
    '/openapi.json': () => openapi({ '/big': { get: { operationId: 'big' } } }),
    '/big': replies(200, '9007199254740993', { 'content-type': 'application/json' }),
  });
  const name = await acquire('GET /big');
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name } };
  for (const body of [call, [call]]) expect((await post(agent.token, body)).text).toContain('"data":9007199254740993');
});

test('an unknown protocol version, content type or cursor is refused', async () => {
  const { token } = await (await newPerson(graft)).newAgent();
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'find_tool' } };
  const unknown = { 'mcp-protocol-version': '1999-01-01' };
  expect((await post(token, call, unknown)).status).toBe(400);
  expect((await fetch(`${graft.url}/mcp`, { headers: { ...headersOf(token), ...unknown } })).status).toBe(400);
  expect((await post(token, call, { 'content-type': 'application/json-seq' })).status).toBe(415);
  expect((await post(token, { ...call, method: 'tools/list', params: { cursor: 'x' } })).body.error.code).toBe(-32602);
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
  tools.forEach(expectAcceptable);
  expect(JSON.stringify(tools).length).toBeLessThan(10_000);
});

test('Connect Claude Code keeps one agent, and ends its last token', async () => {
  const person = await newPerson(graft);
  const [first, second] = [await person.call('POST /claude-code'), await person.call('POST /claude-code')];
  expect(second).toMatchObject({ id: first.id, permissions: ['tools', 'read', 'sync', 'resolve'] });
  const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
  expect([(await post(first.token, ping)).status, (await post(second.token, ping)).status]).toEqual([401, 200]);
});

test('a client that never lists again reaches a new connection and a new tool, and its list grants it nothing', async () => {
  const [vendor, person] = await Promise.all([startNotes(), newPerson(graft)]);
  await allow(graft, vendor.url);
  const agent = await person.newAgent();
  expect((await agent.toolNames()).join()).not.toContain('__');

  const { actionId } = await agent.call('request_connection', { vendor: 'notes', baseUrl: vendor.url, scheme: 'none' });
  await person.answer(actionId);
  const { connectionId } = await agent.call('action_status', { actionId });
  const { result } = await acquired(person, agent, { connectionId, goal: 'Labels', operation: 'listLabels' });
  expect(result.next).toContain('run_tool');
  const input = { code: "return (await fetch('/labels')).json()" };
  const calls = [
    { vendor: result.vendor, name: result.name },
    { vendor: 'execute', name: connectionId, input },
    { vendor: 'notes', name: 'execute', input },
  ];
  for (const call of calls) expect(await agent.call('run_tool', call)).toMatchObject({ status: 'ok', data: ['red'] });

  await person.call(`PATCH /agents/${agent.id}`, { scope: [] });
  const reached = vendor.received.length;
  for (const call of calls) expect(await agent.tool('run_tool', call)).toHaveProperty('error');
  expect([(await agent.tool(result.tool)).error, vendor.received.length]).toEqual(['out_of_scope', reached]);
});

test('the hints say what each tool does', async () => {
  const permissions = ['tools', 'read', 'sync', 'resolve'];
  const { agent, acquire, connectionId } = await withNotes(graft, { agent: { permissions } });
  for (const operation of ['listNotes', 'createNote', 'deleteNote']) await acquire({ operation });
  const { tools } = await (await agent.client()).listTools();
  const hinted = (hint) => tools.flatMap(({ name, annotations }) => (annotations[hint] ? name : [])).sort();
  expect(hinted('destructiveHint')).toEqual([`execute__${connectionId}`, 'notes__delete_note', 'run_tool']);
  expect(hinted('readOnlyHint')).toEqual([
    ...['acquire_status', 'action_status', 'explain_stop', 'find_tool', 'get_conflict', 'list_copies'],
    ...['list_pending_conflicts', 'notes__list_notes', 'read_result', 'status', 'usage'],
  ]);
});

test("a vendor's odd names and composed bodies leave a list that strict clients take", async () => {
  const choices = ['cat', 'dog'].map((kind) => ({ type: 'object', properties: { [kind]: { type: 'string' } } }));
  const posting = (operationId, schema) => ({
    post: { operationId, requestBody: { content: { 'application/json': { schema } } } },
  });
  const paths = {
    '/one': posting('pets/créer: v2.1', { oneOf: choices }),
    '/all': posting('very long name '.repeat(9), { allOf: choices }),
    '/any': posting('列表', { properties: { any: true, region: { type: 'string', 'x-mcp-header': 'Not valid' } } }),
  };
  const routes = { '/openapi.json': () => openapi(paths) };
  const { agent, acquire } = await withVendor(graft, routes, { vendor: 'Twenty-four letters long' });
  const names = [];
  for (const path of Object.keys(paths)) names.push(await acquire(`POST ${path}`));
  expect(await agent.toolNames()).toEqual(expect.arrayContaining(names));
  const { tools } = await (await currentClient(agent.token)).listTools();
  expect(tools.map(({ name }) => name)).toEqual(await agent.toolNames());
  tools.forEach(expectAcceptable);
});
