import { dump } from 'js-yaml';
import { beforeEach, expect, test } from 'vitest';
import { readAside, readerThread } from '../../../core/specs/reader.ts';
import { readSpec } from '../../support/specs.ts';
import { openapi, replies } from '../../support/vendor.ts';
import { integer, object, parameter, startRig, takes, text } from './rig.ts';

/** The status of a path that has no route. */
let absent;
const { server, elsewhere, line, connect, toolsOf } = await startRig((request, response) =>
  replies(absent)(request, response),
);
const pets = openapi({ '/pets': { get: { operationId: 'listPets' } } });
const credential = { scheme: 'bearer', secret: 'sk-0123456789abcdef' };

beforeEach(() => {
  absent = 404;
  for (const { routes, received } of [server, elsewhere]) {
    for (const path in routes) delete routes[path];
    received.length = 0;
  }
});

test.each([
  ['', '/openapi.json'],
  ['/api/v1/', '/swagger.v1.json'],
  ['', '/api/v1/swagger.json'],
  ['/shop/api/v2', '/shop/openapi.yaml'],
  ['/service', '/service/v3/api-docs'],
])('from the base URL "%s" the spec at %s is found, with the credential', async (base, path) => {
  server.routes[path] = ({ headers }, response) => (headers.authorization ? pets : replies(401)(null, response));
  const spec = await connect({}, { baseUrl: server.url + base, credential });
  expect(spec).toMatchObject({ url: server.url + path, operations: [{ name: 'list_pets' }] });
  expect(server.received.every(({ method }) => method === 'GET')).toBe(true);
});

test('a docs page leads to the spec that it shows', async () => {
  server.routes['/docs'] = () => '<!doctype html><redoc spec-url="/static/pets-openapi.yml"></redoc>';
  server.routes['/static/pets-openapi.yml'] = () => dump(pets);
  expect((await connect({})).operations).toHaveLength(1);
});

test('finding nothing, and reaching nothing, are told apart', async () => {
  await expect(connect({})).rejects.toMatchObject({ code: 'spec_unreadable', details: { missing: true } });
  await expect(connect({}, { baseUrl: 'http://127.0.0.1:1' })).rejects.toMatchObject({ code: 'address_refused' });
});

test.each([429, 503])(
  'a server that answers %i is not taken to have no spec, another spec or a smaller one',
  async (status) => {
    const busy = { code: 'unavailable', message: expect.stringContaining(`answered ${status}`) };
    absent = status;
    await expect(connect({})).rejects.toMatchObject(busy);
    await expect(connect({ specUrl: '/graphql' })).rejects.toMatchObject(busy);
    server.routes['/'] = () => 'Welcome';
    await expect(connect({})).rejects.toThrow(`Some addresses answered ${status}`);

    server.routes['/swagger.json'] = () => pets;
    await expect(connect({ foundAt: '/openapi.json' })).rejects.toMatchObject(busy);

    const referring = ($ref) => () => openapi({ ...pets.paths, '/owners': { $ref } });
    server.routes['/spec'] = referring('/openapi.yaml');
    await expect(connect({ specUrl: '/spec' })).rejects.toMatchObject(busy);
    const inPart = { operations: [{ name: 'list_pets' }], skipped: [{ reason: busy.message }] };
    expect(await connect({ specUrl: '/spec', evenInPart: true })).toMatchObject(inPart);
    server.routes['/spec'] = referring(`${elsewhere.url}/owners.json`);
    expect(await connect({ specUrl: '/spec' })).toMatchObject(inPart);
  },
);

test('a spec is found behind a gateway that answers 503 for every other path', async () => {
  absent = 503;
  server.routes['/v3/api-docs'] = () => pets;
  expect((await connect({})).operations).toHaveLength(1);
});

test('a spec on another host is read without the credential', async () => {
  elsewhere.routes['/spec'] = () => pets;
  await connect({ specUrl: `${elsewhere.url}/spec` }, { credential, headers: { 'x-tenant': 'a' } });
  expect(Object.keys(elsewhere.received[0].headers).join()).not.toMatch(/authorization|tenant/);
});

test('YAML with anchors, a date, a BOM, CRLF and the wrong type gives the tool that JSON gives', async () => {
  const yaml = `\uFEFFopenapi: 3.0.3
info: {title: Vendor, version: 2024-01-01}
x-since: &since
  in: query
  schema: {type: string, enum: [2024-01-01, no]}
paths:
  /pets:
    get:
      description: |
        Lists pets.
        All of them.
      parameters:
        - <<: *since
          name: since
`.replaceAll('\n', '\r\n');
  server.routes['/spec'] = replies(200, yaml, { 'content-type': 'text/html' });
  const parameters = [parameter('query', 'since', { ...text, enum: ['2024-01-01', 'no'] })];
  const clean = await toolsOf(openapi({ '/pets': { get: { description: 'Lists pets. All of them.', parameters } } }));
  expect((await connect({ specUrl: '/spec' })).operations).toEqual(clean.operations);
});

test('a spec pasted in a code fence, with a location in capitals, is read as meant', async () => {
  const spec = (where) => JSON.stringify(openapi({ '/pets': { get: { parameters: [parameter(where, 'kind')] } } }));
  const pasted = await connect({ text: `\`\`\`json\n${spec('Query ')}\n\`\`\`\n` });
  expect(pasted.operations).toEqual((await connect({ text: spec('query') })).operations);
});

test('YAML copied from a web page, with no-break spaces, is read as meant', async () => {
  const text = 'openapi: 3.0.0\npaths:\n  /a:\n    get:\n      operationId: listAll'.replaceAll(' ', '\xa0');
  expect((await connect({ text })).operations).toMatchObject([{ key: 'GET /a', name: 'list_all' }]);
});

test('references lead across files, through the guard and never to a local file', async () => {
  const body = ($ref) => ({ post: takes({ $ref }) });
  server.routes['/v/spec.json'] = () =>
    openapi(
      {
        '/pets': { $ref: 'paths/pets.yaml' },
        '/local': body(`file://${import.meta.dirname}/../../../package.json`),
        '/private': body('http://127.0.0.1:1/schema.json'),
      },
      { components: { schemas: { Age: integer } } },
    );
  server.routes['/v/paths/pets.yaml'] = () => dump(body('../models.json#/Pet'));
  server.routes['/v/models.json'] = () => ({
    Pet: object({ name: { $ref: '#/Name' }, age: { $ref: 'spec.json#/components/schemas/Age' } }),
    Name: text,
  });
  const { operations, skipped } = await connect({ specUrl: '/v/spec.json' });
  expect(operations).toMatchObject([{ key: 'POST /pets', inputSchema: { properties: { name: text, age: integer } } }]);
  expect(skipped).toMatchObject([
    { key: 'POST /local', reason: expect.stringContaining('only http and https') },
    { key: 'POST /private', reason: expect.stringContaining('private address') },
  ]);
});

test('a broken operation costs only itself', async () => {
  const { operations, skipped } = await toolsOf(
    openapi({
      '/a': {
        get: 'nonsense',
        put: { parameters: [{ $ref: '#/nowhere' }] },
        post: { responses: { 200: { $ref: '#/gone' } } },
      },
      '/b/{id': { get: {} },
      '/c': { get: { parameters: [{ $ref: '#/nowhere' }] } },
    }),
  );
  expect(operations.map(({ key }) => key)).toEqual(['POST /a', 'GET /c']);
  expect(skipped.map(({ reason }) => reason).join('\n')).toMatch(/not an operation.*\n.*#\/nowhere.*\n.*brace/);
});

test.each([
  ['<!DOCTYPE html><html><body>Sign in</body></html>', /is an HTML page/],
  ['{"openapi": "3.0.0", "paths": {', /not valid JSON/],
  ['{"info": {}, "item": []}', /Postman collection/],
  ['Welcome to our API', /no "openapi" or "swagger" version/],
  ['', /is empty/],
])('%j where the spec should be gets a message that says so', async (page, message) => {
  server.routes['/spec'] = () => page;
  await expect(connect({ specUrl: '/spec' })).rejects.toThrow(message);
});

test('YAML whose anchors stand for billions of nodes is refused', async () => {
  const levels = Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`);
  await expect(connect({ text: ['a0: &a0 [3]', ...levels, 'openapi: *a40'].join('\n') })).rejects.toThrow(
    'through its anchors',
  );
});

test('names are readable, unique, short enough, and hold when the spec is reordered', async () => {
  const long = 'listEveryRepositoryThatTheSignedInUserHasStarredOrWatchedInTheLastNinetyDaysSortedByTheirName';
  const paths = Object.entries({
    '/api/v1/pets/{petId}': { get: {} },
    '/a': { get: { operationId: 'repos/get-HTTPStatus.v2' } },
    '/cats': { get: { operationId: 'list' } },
    '/dogs': { get: { operationId: 'list' } },
    '/dogs/': { get: { operationId: 'list' } },
    '/long1': { get: { operationId: `${long}A` } },
    '/long2': { get: { operationId: `${long}B` } },
    '/items/{id}': { get: { operationId: 'read_item_items__id__get' } },
  });
  const namesOf = async (entries) =>
    (await toolsOf(openapi(Object.fromEntries(entries)))).operations.map(({ name }) => name);
  const names = await namesOf(paths);
  expect(names).toEqual(
    expect.arrayContaining(['get_pets_by_pet_id', 'repos_get_http_status_v2', 'get_cats', 'read_item']),
  );
  expect(new Set(names).size).toBe(paths.length);
  for (const name of names) expect(`acme__${name}`).toMatch(/^[a-z\d_]{1,64}$/);
  expect((await namesOf(paths.toReversed())).toReversed()).toEqual(names);
});

test('search is given what the spec says of an operation', async () => {
  const state = { ...text, enum: ['open', 'closed'] };
  const responses = {
    200: { content: { 'application/json': { schema: { type: 'array', items: object({ title: text }) } } } },
  };
  const spec = openapi({
    '/issues': { patch: { tags: ['issue'], responses, ...takes(object({ data: object({ state }) })) } },
  });
  const { entries } = await readSpec({ vendor: 'acme', baseUrl: server.url, text: JSON.stringify(spec) }, line().read);
  expect(entries).toMatchObject([
    {
      tags: ['issue'],
      body: [{ name: 'data' }, { name: 'data.state', values: state.enum }],
      reply: ['title'],
      returnsList: true,
    },
  ]);
});

test('a reading whose thread dies can be tried again', async () => {
  server.routes['/spec'] = () => readerThread.end().then(() => pets);
  await expect(connect({ specUrl: '/spec' })).rejects.toMatchObject({ code: 'unavailable' });
  server.routes['/spec'] = () => pets;
  expect((await connect({ specUrl: '/spec' })).operations).toHaveLength(1);
});

test('a spec is compiled again only when one of its files changed', async () => {
  server.routes['/spec'] = () => openapi({ '/pets': { $ref: 'pets.json' } });
  server.routes['/pets.json'] = () => ({ get: {} });
  const request = { vendor: 'acme', baseUrl: server.url, specUrl: '/spec' };
  const read = (knownHash?) => readAside({ request, knownHash }, line().read, async () => {});
  const { hash } = await read();
  expect((await read(hash)).facts).toBeUndefined();
  server.routes['/pets.json'] = () => ({ get: {}, post: {} });
  expect((await read(hash)).facts).toMatchObject({ operations: 2 });
});

test('a part that cannot be stored fails the reading, with its cause', async () => {
  const request = { vendor: 'acme', baseUrl: server.url, text: JSON.stringify(pets) };
  const full = Object.assign(new Error('No space left'), { code: '53100' });
  await expect(readAside({ request }, line().read, () => Promise.reject(full))).rejects.toBe(full);
});
