import { expect, inject, onTestFinished, test } from 'vitest';
import { connectedTo, withVendor } from '../support/connected.ts';
import { library } from '../support/graphql-vendor.ts';
import { startMailpit } from '../support/mailpit.ts';
import { acquired } from '../support/notes-vendor.ts';
import { openapi, replies, startVendor } from '../support/vendor.ts';

const graft = inject('graft');

/** A write, which asks and is then made again. */
async function allowed({ agent, person }, tool, input) {
  const asked = await agent.call(tool, input);
  expect(asked.status).toBe('awaiting_approval');
  await person.answer(asked.actionId);
  return agent.call(tool, input);
}

const hintsOf = async (agent, name) =>
  (await (await agent.client()).listTools()).tools.find((tool) => tool.name === name).annotations;

test('a real Mailpit yields tools that send, find and delete mail, from its address alone', async () => {
  const mailpit = await startMailpit('me', 'correct-horse');
  onTestFinished(mailpit.stop);
  const setting = await connectedTo(graft, mailpit.url, { scheme: 'basic', username: 'me', secret: 'correct-horse' });
  const { agent, acquire } = setting;
  const [send, search, remove] = [
    await acquire('POST /api/v1/send'),
    await acquire('GET /api/v1/search', { query: 'a' }),
    await acquire('DELETE /api/v1/messages'),
  ];

  const mail = {
    From: { Email: 'a@example.com' },
    To: [{ Email: 'b@example.com' }],
    Subject: 'Café & co',
    Text: 'Hello',
  };
  const { data } = await allowed(setting, send, mail);
  const found = () => agent.call(search, { query: 'subject:"Café & co"' }).then((result) => result.data.messages);
  expect(await found()).toMatchObject([{ ID: data.ID, Subject: mail.Subject }]);
  expect(await hintsOf(agent, remove)).toMatchObject({ destructiveHint: true });
  await allowed(setting, remove, { IDs: [data.ID] });
  expect(await found()).toEqual([]);
});

test('a GraphQL server yields a query that pages and a mutation that asks', async () => {
  const { books, handler } = library();
  const setting = await withVendor(graft, { '/graphql': handler });
  const { agent, acquire, person, connectionId } = setting;
  const list = await acquire('query books');
  const { data, nextPage } = await agent.call(list, { first: 1 });
  expect(data.books.nodes).toMatchObject([{ title: 'Earthsea', author: { name: 'Ursula' } }]);
  expect(await agent.call(list, { ...nextPage.input, select: 'nodes { title }' })).toEqual({
    status: 'ok',
    data: { books: { nodes: [{ title: 'The Dispossessed' }] } },
  });

  await allowed(setting, await acquire('addBook'), { input: { title: 'Lavinia' } });
  expect(books.map(({ title }) => title)).toEqual(['Earthsea', 'The Dispossessed', 'Lavinia']);
  expect(await person.call(`GET /agents/${agent.id}/approvals`)).toMatchObject({
    items: [{ subject: 'mutation addBook' }, {}],
  });
  await expect(acquire('query book', { id: '99' })).rejects.toThrow(
    /proof_failed.*No book 99|No book 99.*proof_failed/,
  );
  expect((await person.call(`GET /toolbox?connectionId=${connectionId}`)).total).toBe(2);
});

test('a vendor that demands a version header, searches by POST and writes by GET', async () => {
  const text = { type: 'string' };
  const version = { in: 'header', name: 'Acme-Version', required: true, schema: text };
  const requestBody = { content: { 'application/json': { schema: { properties: { query: text } } } } };
  const spec = openapi({
    '/search': { post: { parameters: [version], requestBody } },
    '/sendMessage': { get: { parameters: [version, { in: 'query', name: 'text', schema: text }] } },
  });
  const versioned = (request, response) =>
    request.headers['acme-version'] === '2027-01' ? { ok: true } : replies(400)(request, response);
  const routes = { '/openapi.json': () => spec, '/search': versioned, '/sendMessage': versioned };
  const setting = await withVendor(graft, routes, { headers: { 'Acme-Version': '2027-01' } });
  const { agent, person, acquire, connectionId, vendor } = setting;
  const calls = () => vendor.received.filter(({ path }) => /search|send/.test(path)).map(({ url }) => url);

  const [search, send] = [
    await acquire('POST /search', { query: 'a' }),
    await acquire('GET /sendMessage', { text: 'proof' }),
  ];
  expect(await agent.call(search, { query: 'a' })).toMatchObject({ status: 'awaiting_approval' });
  expect(calls()).toEqual([]);
  await person.call(`PUT /connections/${connectionId}/effects`, { operation: 'POST /search', effect: 'read' });
  expect(await agent.call(search, { query: 'b' })).toMatchObject({ data: { ok: true } });
  expect(await hintsOf(agent, search)).toMatchObject({ readOnlyHint: true });
  expect(await hintsOf(agent, send)).toMatchObject({ readOnlyHint: false });
  await allowed(setting, send, { text: 'hi' });
  expect(calls()).toEqual(['/search', '/sendMessage?text=hi']);
});

test("a read tool's input cannot spell a write", async () => {
  const spec = openapi({ '/users/{id}': { get: {} }, '/users/logout': { get: {} } });
  const { agent, acquire, vendor } = await withVendor(graft, { '/openapi.json': () => spec, '/users/7': () => 7 });
  const tool = await acquire('GET /users/{id}', { id: 'logout' });
  expect(await agent.call(tool, { id: '7' })).toMatchObject({ data: 7 });
  expect(await agent.call(tool, { id: 'logout' })).toMatchObject({ status: 'awaiting_approval' });
  expect(vendor.received.map(({ path }) => path)).not.toContain('/users/logout');
});

test('an id past 2^53 keeps its digits through the doors', async () => {
  const spec = openapi({ '/ids': { get: { parameters: [{ in: 'query', name: 'id', schema: { type: 'integer' } }] } } });
  const { agent, acquire } = await withVendor(graft, {
    '/openapi.json': () => spec,
    '/ids': ({ query }) => `{"id":${query.get('id')}}`,
  });
  const name = await acquire('GET /ids');
  const post = async (path, body) => {
    const headers = {
      authorization: `Bearer ${agent.token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };
    return (await fetch(graft.url + path, { method: 'POST', headers, body })).text();
  };
  const input = '{"id":9007199254740993}';
  expect(await post('/api/v1/tools/acme/get_ids/run', `{"input":${input}}`)).toContain(`"data":${input}`);
  const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${input}}}`;
  expect(await post('/mcp', call)).toContain(`"data":${input}`);
});

test("an operation is found by the address in its docs, and a module's path by the one in its spec", async () => {
  const spec = openapi({ '/alerts/{alertId}': { get: {} } }, { servers: [{ url: '/api/v2' }] });
  const routes = { '/openapi.json': () => spec, '/api/v2/alerts/7': () => 7, '/health': () => 1 };
  const { agent, acquire, connectionId } = await withVendor(graft, routes);
  expect(await agent.call(await acquire('get /api/v2/alerts/:id/'), { alertId: '7' })).toMatchObject({ data: 7 });
  const code = `return Promise.all(['/alerts/7', '/api/v2/alerts/7', '/health'].map(async (path) => (await fetch(path)).json()))`;
  expect(await agent.call(`execute__${connectionId}`, { code })).toMatchObject({ data: [7, 7, 1] });
});

test('a constant header cannot turn reads into writes', async () => {
  const { person, vendor } = await withVendor(graft, {});
  const fields = { vendor: 'b', baseUrl: vendor.url, scheme: 'none', headers: { 'X-HTTP-Method-Override': 'DELETE' } };
  expect((await person.send('POST /connections', fields)).body.message).toContain('changes what every request does');
});

test('docs that show the secret reach the agent without it, however short it is', async () => {
  const docs = await startVendor({ '/docs': ({ headers }) => `Sign in with ${headers.authorization}` });
  onTestFinished(docs.stop);
  const fields = { scheme: 'bearer', secret: 'swordfish', docsUrl: `${docs.url}/docs` };
  const { person, agent, connectionId } = await connectedTo(graft, docs.url, fields);
  const job = await acquired(person, agent, { connectionId, goal: 'sign in' });
  expect(job.docs).toContain('Bearer [secret]');
});

test('a web page where the spec promises JSON fails the proof', async () => {
  const spec = openapi({ '/me': { get: { responses: { 200: { content: { 'application/json': {} } } } } } });
  const routes = { '/openapi.json': () => spec, '/me': () => '<!doctype html><title>Sign in</title>' };
  await expect((await withVendor(graft, routes)).acquire('GET /me')).rejects.toThrow('an HTML page instead of JSON');
});
