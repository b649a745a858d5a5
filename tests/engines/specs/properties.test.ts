import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../../core/calls/json.ts';
import { Mask, WINDOW } from '../../../core/calls/mask.ts';
import { prepare } from '../../../core/calls/prepare.ts';
import { validate } from '../../../core/calls/validate.ts';
import { isRefusal } from '../../../proto/errors.ts';
import { readSpec } from '../../support/specs.ts';
import { openapi } from '../../support/vendor.ts';
import { takes } from './rig.ts';

const baseUrl = 'https://vendor.example';
const holds = (numRuns, ...rest) => fc.assert(fc.property(...rest), { seed: 7, numRuns });
const read = (text) => readSpec({ vendor: 'acme', baseUrl, text }, () => Promise.reject(new Error('offline')));
const some = fc.constantFrom;
const name = some('a', 'b', 'body', 'constructor', 'x[y]');
const junk = fc.jsonValue({ maxDepth: 1 });
const mostly = (usual) => fc.oneof({ weight: 9, arbitrary: usual }, { weight: 1, arbitrary: junk });

const { schema } = fc.letrec((tie) => {
  const inner = fc.oneof({ maxDepth: 2 }, fc.record({ type: some('string', 'integer', 'boolean') }), tie('schema'));
  const keywords = {
    type: some('string', 'integer', 'number', 'array', 'object', 'file', ['string', 'null']),
    $ref: some('#/components/schemas/A', '#/nowhere', '#'),
    enum: fc.array(some('a', 1, null, true), { maxLength: 3 }),
    nullable: fc.boolean(),
    minimum: fc.nat(3),
    exclusiveMinimum: fc.boolean(),
    maxLength: fc.nat(3),
    pattern: some('^a', '(', '\\p{L}'),
    required: fc.array(name, { maxLength: 2 }),
    properties: fc.dictionary(name, inner, { maxKeys: 3 }),
    additionalProperties: fc.oneof(fc.boolean(), inner),
    items: inner,
    allOf: fc.array(inner, { maxLength: 2 }),
    oneOf: fc.array(inner, { maxLength: 2 }),
  };
  const entry = fc.oneof(...Object.entries(keywords).map(([key, value]) => fc.tuple(fc.constant(key), mostly(value))));
  return { schema: fc.array(entry, { maxLength: 4 }).map(Object.fromEntries) };
});
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    some('a', 'bbbb', '', '..', '\ud800', '1', 0, 2, 1.5, true, null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(name, tie('value'), { maxKeys: 2 }),
  ),
}));
const ajv = new Ajv2020({ strict: false, ownProperties: true });

test('any operation compiles to a valid schema or gets a reason, and any input to a request on its path or a refusal', async () => {
  const parameter = fc.record({
    name,
    in: some('path', 'query', 'header', 'cookie'),
    schema,
    style: some('deepObject', 'label', 'form'),
  });
  const mediaType = some('application/json', 'multipart/form-data', 'application/x-www-form-urlencoded', 'image/*');
  const inputs = fc.array(fc.dictionary(name, value, { maxKeys: 2 }), { minLength: 8, maxLength: 8 });
  await holds(
    300,
    mostly(fc.array(mostly(parameter), { maxLength: 3 })),
    schema,
    mediaType,
    inputs,
    async (parameters, A, type, tries) => {
      const paths = { '/ok': { get: {} }, '/x/{a}/y': { post: { parameters, ...takes(A, type) } } };
      const { operations, skipped } = await read(JSON.stringify(openapi(paths, { components: { schemas: { A } } })));
      expect(operations.length + skipped.length).toBe(2);
      for (const { reason } of skipped) expect(reason).not.toContain('malformed');
      for (const operation of operations.slice(1)) {
        expect(ajv.validateSchema(operation.inputSchema)).toBe(true);
        for (const input of tries) {
          try {
            expect(prepare(operation)({ a: 'a', ...input }, baseUrl).url.pathname).toMatch(/^\/x\/[^/]+\/y$/);
          } catch (error) {
            if (!isRefusal(error, 'invalid_input')) throw error;
          }
        }
      }
    },
  );
});

test('validation agrees with Ajv: what Ajv accepts passes unchanged, and what passes Ajv accepts', async () => {
  await holds(150, schema, fc.array(value, { minLength: 20, maxLength: 20 }), async (A, values) => {
    const paths = { '/x': { post: takes({ properties: { field: A } }) } };
    const [{ inputSchema }] = (await read(JSON.stringify(openapi(paths, { components: { schemas: { A } } }))))
      .operations;
    const accepts = ajv.compile(inputSchema);
    for (const field of values) {
      if (JSON.stringify(field).includes('\\ud800')) continue;
      const passed = await Promise.try(() => validate(inputSchema, { field })).catch(() => undefined);
      if (accepts({ field })) expect(passed).toEqual({ field });
      else if (passed) expect(accepts(passed)).toBe(true);
    }
  });
});

test('any text is a spec or a refusal', async () => {
  const piece = some(
    'openapi: 3.0.0\n',
    'paths:',
    '\n',
    '  ',
    '/a:',
    'get:',
    '&a ',
    '*a',
    '{',
    '}',
    '[',
    '"',
    '<<: ',
    '$ref: x',
    'type Query {',
    'a: B',
  );
  await holds(300, fc.string({ unit: piece, maxLength: 20 }), (text) => read(text).then(() => true, isRefusal));
});

test('JSON keeps every integer', async () => {
  await holds(300, fc.bigInt(), junk, (big, other) => {
    const text = `{"a":[${big}, ${big}],"b":${JSON.stringify(other)},"c":"${big}"}`;
    expect(JSON.stringify(parseJson(text))).toBe(text.replace(', ', ','));
  });
});

test('a secret is masked in every encoding and at every offset of base64', async () => {
  const unit = some(...'abcXYZ019-_+/=&"\\ %é<');
  const secret = fc.oneof(
    fc.string({ unit, minLength: 12, maxLength: 40 }),
    fc.string({ unit, minLength: 300, maxLength: 600 }),
  );
  await holds(20, secret, fc.string({ maxLength: 5 }), (text, before) => {
    const mask = new Mask([text]);
    const json = JSON.stringify(text).slice(1, -1);
    const forms = [
      text,
      encodeURIComponent(text),
      encodeURIComponent(encodeURIComponent(text)),
      new URLSearchParams({ text }).toString().slice(5),
      json,
      JSON.stringify(json).slice(1, -1),
      json.replaceAll('/', '\\/').replace(/[&<é]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`),
    ];
    for (const form of forms)
      expect(mask.bytes(Buffer.from(`#${form}#`)).toString()).toMatch(/^#(\[secret\])+.{0,3}#$/);
    for (const encoding of ['base64', 'base64url']) {
      const masked = mask.text(Buffer.from(`${before}${text}!`).toString(encoding));
      expect(masked.replaceAll('[secret]', '').length).toBeLessThan(20);
    }
  });
});

test('bytes are masked as their text is, wherever a window ends', async () => {
  const secret = some('k3y', 'sk-live/0123456789+abc', `é😀"${'long-'.repeat(60)}`);
  const form = some(String, encodeURIComponent, JSON.stringify, (text) => Buffer.from(text).toString('base64'));
  const piece = fc.tuple(form, some('', ' ', 'a', '%20'));
  await holds(300, secret, fc.integer({ min: -700, max: 9 }), fc.array(piece, { maxLength: 9 }), (text, at, pieces) => {
    const mask = new Mask([text]);
    const held = pieces.map(([spell, gap]) => gap + spell(text)).join('');
    const bytes = Buffer.from(
      'x'.repeat(WINDOW + (text.length > 99 ? at : at % 40)) + held + '.'.repeat(WINDOW) + held,
    );
    expect(mask.bytes(bytes).toString('latin1') === mask.text(bytes.toString('latin1'))).toBe(true);
  });
});
