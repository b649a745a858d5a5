import { expect, test } from 'vitest';
import { hashRequest } from '../../../core/calls/request.ts';
import { integer, list, object, parameter, ref, schemas, startRig, swagger, takes, text } from './rig.ts';

const { toolOf, toolsOf } = await startRig(() => ({}));
const jsonSent = async (tool, input) => JSON.parse((await tool.sends(input)).text);
const formOf = ({ body, headers }) =>
  new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();

test('a schema that refers to itself is finite, and nested input is sent whole', async () => {
  const Node = object({ name: text, children: list(ref('Node')), parent: { allOf: [ref('Node')] } }, ['name']);
  const tool = await toolOf('POST /trees', takes(ref('Node')), schemas({ Node }));
  expect(JSON.stringify(tool.inputSchema).length).toBeLessThan(1000);
  let tree = { name: 'leaf' };
  for (let depth = 0; depth < 20; depth++) tree = { name: `${depth}`, children: [tree] };
  expect(await jsonSent(tool, tree)).toEqual(tree);
});

test('a schema that doubles at every level stays within its budget', async () => {
  const level = (next) => object(Object.fromEntries([...'abcdefgh'].map((name) => [name, ref(next)])));
  const levels = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`L${at}`, level(`L${at + 1}`)]));
  const tool = await toolOf('POST /wide', takes(ref('L0')), schemas(levels));
  expect(JSON.stringify(tool.inputSchema).length).toBeLessThan(12_000);
});

test('a path parameter and a body field of one name are both sent', async () => {
  const tool = await toolOf('PUT /pets/{id}', {
    parameters: [parameter('path', 'id')],
    ...takes(object({ id: text })),
  });
  expect(await tool.sends({ id: 'old', body: { id: 'new' } })).toMatchObject({
    url: '/pets/old',
    text: '{"id":"new"}',
  });
});

test('null is accepted and sent where any dialect allows it, and refused elsewhere', async () => {
  const fields = {
    a: { ...text, enum: ['x'], nullable: true },
    b: { type: ['integer', 'null'] },
    c: { anyOf: [text, { type: 'null' }] },
    d: { allOf: [ref('Pet')], nullable: true },
    e: { ...text, 'x-nullable': true },
  };
  const tool = await toolOf('PATCH /x', takes(object({ ...fields, f: text })), schemas({ Pet: object({ id: text }) }));
  const nulls = { a: null, b: null, c: null, d: null, e: null };
  expect(await jsonSent(tool, nulls)).toEqual(nulls);
  expect(() => tool.build({ f: null })).toThrow('f must be a string, not null');
});

test('read-only fields are not inputs, even when required', async () => {
  const Id = { ...integer, readOnly: true };
  const pet = object({ id: ref('Id'), name: text, owner: object({ id: Id, name: text }, ['id']) }, ['id', 'name']);
  const { inputSchema } = await toolOf('POST /pets', takes(pet), schemas({ Id }));
  expect(inputSchema).toEqual({
    type: 'object',
    properties: { name: text, owner: { type: 'object', properties: { name: text } } },
    required: ['name'],
  });
});

test('allOf is one merged object, and oneOf a choice under body', async () => {
  const defined = schemas({ Cat: object({ lives: integer }, ['lives']), Dog: object({ breed: text }, ['breed']) });
  const merged = await toolOf('POST /x', takes({ allOf: [ref('Cat'), ref('Dog')] }), defined);
  expect(merged.inputSchema).toEqual(object({ lives: integer, breed: text }, ['lives', 'breed']));
  const choice = await toolOf('POST /x', takes({ oneOf: [ref('Cat'), ref('Dog')] }), defined);
  expect(Object.keys(choice.inputSchema.properties)).toEqual(['body']);
  expect(await jsonSent(choice, { body: { breed: 'pug' } })).toEqual({ breed: 'pug' });
  expect(() => choice.build({ body: { lives: 'nine' } })).toThrow(
    /body fits none of its 2 forms.*body.lives must be an integer/,
  );
});

test('a list of unique items is refused with one twice', async () => {
  const tool = await toolOf('POST /x', takes(object({ ids: { ...list(integer), uniqueItems: true } })));
  expect(await jsonSent(tool, { ids: [1, 2] })).toEqual({ ids: [1, 2] });
  expect(() => tool.build({ ids: [1, '1'] })).toThrow(/ids must not hold the same item twice/);
});

test('a schema past its budget gives up optional fields before required ones', async () => {
  const optional = Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`option${at}`, text]));
  const rule = object({ limit: object({ count: integer, ...optional }, ['count']), ...optional }, ['limit']);
  const tool = await toolOf('POST /x', takes(object({ rules: list(rule) })));
  const rules = [{ limit: { count: 1, option7: 'a' }, option8: 'b' }];
  expect(await jsonSent(tool, { rules })).toEqual({ rules });
  expect(() => tool.build({ rules: [{ limit: {} }] })).toThrow(/rules\[0\].limit.count is required/);
});

test('a oneOf that only says which fields go together leaves the input flat, and is put in words', async () => {
  const oneOf = [{ required: ['id'] }, { required: ['owner', 'repo'] }];
  const tool = await toolOf('POST /x', takes({ ...object({ id: text, owner: text, repo: text }), oneOf }));
  expect(Object.keys(tool.inputSchema.properties)).toEqual(['id', 'owner', 'repo']);
  expect(tool.description).toBe('Give id, or owner and repo.');
});

test.each([
  ['POST', 'application/merge-patch+json', object({ a: text }), { a: 'é' }, '{"a":"é"}'],
  ['POST', 'application/json', list(integer), { body: [1, 2] }, '[1,2]'],
  ['POST', 'application/json', { type: 'object' }, { any: 1 }, '{"any":1}'],
  ['POST', 'application/json', object({ a: text }), {}, '{}'],
  ['DELETE', 'application/json', object({ ids: list(integer) }), { ids: [1] }, '{"ids":[1]}'],
  ['POST', 'text/plain', text, { body: '"a"\nb' }, '"a"\nb'],
  ['PUT', 'application/xml', object({ a: text }), { body: '<a/>' }, '<a/>'],
  ['PUT', 'application/octet-stream', {}, { body: { base64: btoa('bytes') } }, 'bytes'],
  [
    'POST',
    'application/x-www-form-urlencoded',
    object({ a: text, b: list(integer) }),
    { a: 'x&y', b: [1, 2] },
    'a=x%26y&b=1&b=2',
  ],
])('%s of %s is sent in that type', async (method, type, schema, input, sent) => {
  const tool = await toolOf(`${method} /x`, takes(schema, type));
  expect(await tool.sends(input)).toMatchObject({ method, headers: { 'content-type': type }, text: sent });
});

test('a nested form is sent in brackets', async () => {
  const deep = { style: 'deepObject', explode: true };
  const fields = object({ metadata: { type: 'object' }, items: list(object({ price: text })), expand: list(text) });
  const tool = await toolOf(
    'POST /x',
    takes(fields, 'application/x-www-form-urlencoded', { encoding: { expand: deep } }),
  );
  const sent = await tool.sends({ metadata: { order: 7 }, items: [{ price: 'p' }], expand: ['a'] });
  expect(decodeURIComponent(sent.text)).toBe('metadata[order]=7&items[0][price]=p&expand[]=a');
});

test('multipart carries fields and undamaged files, the same way each time', async () => {
  const fields = object({
    title: text,
    tags: list(text),
    meta: { type: 'object' },
    file: { ...text, format: 'binary' },
  });
  const tool = await toolOf('POST /x', takes(fields, 'multipart/form-data'));
  const bytes = Buffer.from([0, 255, 13, 10, 45, 45]);
  const file = { filename: 'a"\r\n.png', contentType: 'image/png', base64: bytes.toString('base64') };
  const input = { title: 'é', tags: ['a', 'b'], meta: { n: 1 }, file };
  const form = await formOf(await tool.sends(input));
  expect([form.get('title'), form.getAll('tags'), form.get('meta')]).toEqual(['é', ['a', 'b'], '{"n":1}']);
  expect(form.get('file')).toMatchObject({ name: file.filename, type: 'image/png' });
  expect(Buffer.from(await form.get('file').arrayBuffer())).toEqual(bytes);
  expect(hashRequest(tool.build(input))).toBe(hashRequest(tool.build(input)));
  expect(hashRequest(tool.build(input))).not.toBe(hashRequest(tool.build({ ...input, title: 'e' })));
  expect(() => tool.build({ file: { base64: 'not base64!' } })).toThrow('file.base64 is not base64');
});

test("Swagger's body and formData parameters are bodies", async () => {
  const field = (name, rest) => ({ in: 'formData', name, ...rest });
  const { tool } = await toolsOf(
    swagger({
      '/json': { post: { parameters: [{ in: 'body', name: 'pet', schema: object({ name: text }, ['name']) }] } },
      '/form': { post: { parameters: [field('ids', { ...list(integer), required: true })] } },
      '/file': { post: { parameters: [field('upload', { type: 'file' })] } },
    }),
  );
  expect(await jsonSent(tool('POST /json'), { name: 'Rex' })).toEqual({ name: 'Rex' });
  expect(() => tool('POST /json').build({})).toThrow('name is required');
  expect((await tool('POST /form').sends({ ids: [1, 2] })).text).toBe('ids=1,2');
  expect(() => tool('POST /form').build({})).toThrow('ids is required');
  expect(await (await formOf(await tool('POST /file').sends({ upload: 'hello' }))).get('upload').text()).toBe('hello');
});

test('a refusal names every field at fault, and a misspelt field is never dropped', async () => {
  const pet = object(
    { name: text, state: { enum: ['open', 'closed'] }, toys: list(object({ size: { ...integer, maximum: 9 } })) },
    ['name'],
  );
  const tool = await toolOf('POST /x', takes(pet));
  expect(() => tool.build({ nmae: 'x', state: 'shut', toys: [{ size: 1 }, { size: 10 }] })).toThrow(
    'name is required; nmae is not a field of this tool (use name, state, toys); ' +
      'state must be one of "open", "closed", not "shut"; toys[1].size must be at most 9.',
  );
});

test('a field that the spec leaves out can be sent on purpose, under body', async () => {
  const tool = await toolOf('POST /search', takes(object({ q: text }, ['q'])));
  expect(() => tool.build({ q: 'a', limit: 1 })).toThrow('can go under "body"');
  expect(await jsonSent(tool, { q: 'a', body: { limit: 1 } })).toEqual({ q: 'a', limit: 1 });
  expect(await jsonSent(tool, { body: { q: 'a' } })).toEqual({ q: 'a' });
  expect(() => tool.build({ q: 'a', body: { q: 'b' } })).toThrow('q is given twice');
});

test('a pattern is enforced, one that backtracks ends, and one that JavaScript cannot compile is dropped', async () => {
  const matching = (pattern) => ({ ...text, pattern });
  const tool = await toolOf(
    'POST /x',
    takes(object({ a: matching('^(a+)+$'), b: matching('(?i)\\A[[:x'), c: matching('^(?=(a+)+$)') })),
  );
  const almost = `${'a'.repeat(200)}!`;
  expect(() => tool.build({ a: almost })).toThrow('a must match ^(a+)+$');
  expect(await jsonSent(tool, { a: 'aa', b: 'x', c: almost })).toEqual({ a: 'aa', b: 'x', c: almost });
});
