import { expect, test } from 'vitest';
import { parseJson } from '../../../core/calls/json.ts';
import { openapi } from '../../support/vendor.ts';
import { integer, list, object, parameter, startRig, swagger, takes, text } from './rig.ts';

const { server, elsewhere, toolOf, toolsOf } = await startRig(() => ({}));

test.each([
  [{}, 'id=a&id=b%2Cc'],
  [{ explode: false }, 'id=a,b%2Cc'],
  [{ style: 'spaceDelimited' }, 'id=a%20b%2Cc'],
  [{ style: 'pipeDelimited' }, 'id=a%7Cb%2Cc'],
  [{ style: 'pipeDelimited', explode: true }, 'id=a&id=b%2Cc'],
])('a query array declared %j is sent as %s', async (style, query) => {
  const tool = await toolOf('GET /pets', { parameters: [parameter('query', 'id', list(text), style)] });
  expect((await tool.sends({ id: ['a', 'b,c'] })).url).toBe(`/pets?${query}`);
});

test.each([
  [undefined, 'id=1,2'],
  ['ssv', 'id=1%202'],
  ['tsv', 'id=1%092'],
  ['pipes', 'id=1%7C2'],
  ['multi', 'id=1&id=2'],
])("Swagger's collectionFormat %s is sent as %s", async (collectionFormat, query) => {
  const parameters = [{ in: 'query', name: 'id', ...list(integer), collectionFormat }];
  const { tools } = await toolsOf(swagger({ '/pets': { get: { parameters } } }));
  expect((await tools[0].sends({ id: [1, 2] })).url).toBe(`/pets?${query}`);
});

test('objects in a query follow their style', async () => {
  const filter = object({ id: integer });
  const tool = await toolOf('GET /pets', {
    parameters: [
      parameter('query', 'filter', filter, { style: 'deepObject' }),
      parameter('query', 'spread', filter),
      parameter('query', 'joined', filter, { explode: false }),
      { in: 'query', name: 'json', content: { 'application/json': { schema: filter } } },
    ],
  });
  const { url } = await tool.sends({ filter: { id: 7 }, spread: { id: 8 }, joined: { id: 9 }, json: { id: 1 } });
  expect(decodeURIComponent(url)).toBe('/pets?filter[id]=7&id=8&joined=id,9&json={"id":1}');
});

test.each([
  [{}, '1,2'],
  [{ style: 'label', explode: true }, '.1.2'],
  [{ style: 'matrix' }, ';id=1,2'],
  [{ style: 'matrix', explode: true }, ';id=1;id=2'],
])('a path array declared %j is sent as %s', async (style, segment) => {
  const tool = await toolOf('GET /pets/{id}', { parameters: [parameter('path', 'id', list(integer), style)] });
  expect((await tool.sends({ id: [1, 2] })).url).toBe(`/pets/${segment}`);
});

test('a path value cannot reach another endpoint', async () => {
  const tool = await toolOf('GET /files/{name}/meta');
  expect((await tool.sends({ name: '../a?b#c%2e é' })).url).toBe('/files/..%2Fa%3Fb%23c%252e%20%C3%A9/meta');
  for (const name of ['.', '..', '']) expect(() => tool.build({ name })).toThrow(/name cannot be empty/);
  const greedy = await toolOf('GET /v1/{+name}');
  expect((await greedy.sends({ name: 'projects/7' })).url).toBe('/v1/projects/7');
  expect(() => greedy.build({ name: 'a/../../admin' })).toThrow(/another endpoint/);
});

test('false, 0 and "" are sent; what is left out is not, and gets no default', async () => {
  const tool = await toolOf('GET /pets', {
    parameters: [
      parameter('query', 'tame', { type: 'boolean' }),
      parameter('query', 'age', integer),
      parameter('query', 'name'),
      parameter('query', 'limit', { ...integer, default: 20 }),
    ],
  });
  expect((await tool.sends({ tame: false, age: 0, name: '' })).url).toBe('/pets?tame=false&age=0&name=');
  expect((await tool.sends({ limit: null })).url).toBe('/pets');
});

test('ids keep their digits in the path, the query, the body and the reply', async () => {
  server.routes['/pets/9007199254740993'] = ({ text }) => text;
  const tool = await toolOf('POST /pets/{id}', {
    parameters: [parameter('path', 'id', integer), parameter('query', 'after', integer)],
    ...takes(object({ owner: integer, friend: integer })),
  });
  const input = '{"id":9007199254740993,"after":21000000,"owner":-9007199254740995,"friend":"9007199254740997"}';
  const { data } = await tool.call(parseJson(input));
  expect(server.received.at(-1).url).toBe('/pets/9007199254740993?after=21000000');
  expect(JSON.stringify(data)).toBe('{"owner":-9007199254740995,"friend":9007199254740997}');
});

test("parameters come from the path item, references, headers and cookies, but never the credential's", async () => {
  const spec = openapi(
    {
      '/pets/{id}': {
        parameters: [{ $ref: '#/components/parameters/Id' }, parameter('query', 'view', integer)],
        get: {
          parameters: [
            parameter('query', 'view'),
            parameter('header', 'X-Trace'),
            parameter('cookie', 'region'),
            parameter('cookie', 'theme'),
            ...['Authorization', 'X-API-Key', 'X-Version'].map((name) =>
              parameter('header', name, text, { required: true }),
            ),
          ],
        },
      },
    },
    { components: { parameters: { Id: parameter('path', 'id', integer) } } },
  );
  const credential = { scheme: 'header', name: 'x-api-key', secret: 'sk-0123456789' };
  const [tool] = (await toolsOf(spec, { credential, headers: { 'X-Version': '2027-01' } })).tools;
  expect(Object.keys(tool.inputSchema.properties)).toEqual(['id', 'view', 'X-Trace', 'region', 'theme']);
  expect(await tool.sends({ id: 1, view: 'full', 'X-Trace': 't', region: 'eu; a=b', theme: 'dark' })).toMatchObject({
    url: '/pets/1?view=full',
    headers: {
      'x-trace': 't',
      cookie: 'region=eu%3B%20a%3Db; theme=dark',
      'x-api-key': 'sk-0123456789',
      'x-version': '2027-01',
    },
  });
  expect(() => tool.build({ id: 1, 'X-Trace': 'a\r\nX-Admin: 1' })).toThrow(/X-Trace goes in a header/);
});

test('a required parameter whose value the spec fixes need not be given', async () => {
  const tool = await toolOf('GET /#Action=List', {
    parameters: [
      parameter('query', 'Action', { enum: ['List'] }, { required: true }),
      parameter('header', 'Api-Version', { ...text, default: '3' }, { required: true }),
    ],
  });
  expect(await tool.sends()).toMatchObject({ url: '/?Action=List', headers: { 'api-version': '3' } });
});

test('an input whose name clients refuse gets a safe one, and answers to both', async () => {
  const tool = await toolOf('GET /pets/{id}', {
    parameters: ['page[size]', '$top', 'id', 'constructor'].map((name) => parameter('query', name)),
  });
  expect(Object.keys(tool.inputSchema.properties)).toEqual(['id', 'page_size', 'top', 'query_id', 'constructor']);
  const { url } = await tool.sends({ id: 'a', 'page[size]': '5', top: '2', query_id: 'b' });
  expect(decodeURIComponent(url)).toBe('/pets/a?page[size]=5&$top=2&id=b');
});

const versioned = { url: 'https://{region}.vendor.example/{stage}/v1', variables: { stage: { default: 'live' } } };
test.each([
  [{ url: '/api/v1' }, '', '/api/v1/pets'],
  [{ url: '/api/v1/' }, '/', '/api/v1/pets'],
  [{ url: '/api/v1' }, '/api/v1/', '/api/v1/pets'],
  [{ url: '/api/v1' }, '/api', '/api/v1/pets'],
  [{ url: 'api/v1' }, '/proxy', '/proxy/api/v1/pets'],
  [{ url: 'https://vendor.example/api/v1' }, '/proxy/api/v1', '/proxy/api/v1/pets'],
  [{ url: 'vendor.example/api/v1' }, '/api/v2', '/api/v2/pets'],
  [{ url: 'https://vendor.example' }, '/api/v3', '/api/v3/pets'],
  [{ url: '{root}/v1', variables: { root: { default: 'https://vendor.example' } } }, '', '/v1/pets'],
  [versioned, '', '/live/v1/pets'],
  [versioned, '/test/v1', '/test/v1/pets'],
])('the server %j and the base URL "%s" give %s', async (declared, typed, path) => {
  const tool = await toolOf('GET /pets', {}, { servers: [declared] }, { baseUrl: server.url + typed });
  expect((await tool.sends()).url).toBe(path);
});

test("a path appears once when it is in Swagger's basePath, or in every operation", async () => {
  for (const typed of ['', '/api/v1', '/api/v1/']) {
    const settings = { baseUrl: server.url + typed };
    const { tools } = await toolsOf(
      swagger({ '/pets': { get: {} } }, { host: 'vendor.example', basePath: '/api/v1' }),
      settings,
    );
    expect((await tools[0].sends()).url).toBe('/api/v1/pets');
    expect((await (await toolOf('GET /api/v1/pets', {}, {}, settings)).sends()).url).toBe('/api/v1/pets');
  }
});

test("an operation's own server is used only if it is one of the connection's hosts", async () => {
  const operation = { servers: [{ url: `${elsewhere.url}/up` }] };
  expect((await toolOf('GET /x', operation)).build().url.href).toBe(`${server.url}/up/x`);
  expect((await toolOf('GET /x', operation, {}, { hosts: [elsewhere.host] })).build().url.href).toBe(
    `${elsewhere.url}/up/x`,
  );
});
