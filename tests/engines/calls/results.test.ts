import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pager } from '../../../core/calls/results/paging.ts';
import { partOf, valueAt } from '../../../core/calls/results/parts.ts';
import { select } from '../../../core/calls/results/select.ts';
import { integer, parameter, startRig, text } from '../specs/rig.ts';

const { toolOf } = await startRig();

test('the parts of any value are small, and following every cut rebuilds it', async () => {
  const room = 1000;
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(
        fc.nat(),
        fc.nat(900).map((length) => 'a"😀'.repeat(length)),
      ),
      fc.array(tie('value'), { maxLength: 5 }),
      fc.dictionary(fc.constantFrom('a', 'b/c', '~', '', '7'), tie('value')),
    ),
  }));
  function read(whole, path, offset) {
    const { data, more } = partOf(valueAt(whole, path), { path, offset }, room);
    expect(JSON.stringify(data).length).toBeLessThan(2 * room);
    const root = { data: structuredClone(data) };
    for (const cut of more) {
      const steps = cut.path
        .slice(path.length)
        .split('/')
        .slice(1)
        .map((step) => step.replace('~1', '/').replace('~0', '~'));
      if (Array.isArray(data) && steps.length > 0) steps[0] -= offset;
      const [last, ...above] = ['data', ...steps].reverse();
      const holder = above.reduceRight((node, step) => node[step], root);
      const rest = read(whole, cut.path, cut.offset);
      holder[last] = holder[last].concat?.(rest) ?? { ...holder[last], ...rest };
    }
    return root.data;
  }
  await fc.assert(
    fc.property(value, (whole) => void expect(read(whole, '', 0)).toEqual(whole)),
    { seed: 7, numRuns: 100 },
  );
});

test('select passes through lists, however they are written, and finds a key with a dot', () => {
  const data = {
    '@odata.count': 2,
    items: [
      { id: 1, user: null, more: 1 },
      { id: 2, user: { name: 'a', bio: 'b' } },
    ],
  };
  expect(select(data, ['@odata.count', 'items[].id', 'items.*.user.name', 'nope'])).toEqual({
    data: {
      '@odata.count': 2,
      items: [
        { id: 1, user: null },
        { id: 2, user: { name: 'a' } },
      ],
    },
    unmatched: ['nope'],
  });
});

test.each([
  ['cursor', { response_metadata: { next_cursor: 'c' } }, { input: { cursor: 'c' } }],
  ['cursor', { next_cursor: '' }, undefined],
  ['pageToken', { nextPageToken: 't' }, { input: { pageToken: 't' } }],
  ['starting_after', { has_more: true, data: [{ id: 'a' }, { id: 'b' }] }, { input: { starting_after: 'b' } }],
  ['page', { next: 'https://vendor.example/rows?page=3&key=[secret]' }, { input: { page: 3 } }],
  ['page', { meta: { next_page: 2 } }, { input: { page: 2 } }],
  [
    'page',
    { _links: { next: { href: 'https://vendor.example/rows?skip=5' } } },
    { url: 'https://vendor.example/rows?skip=5' },
  ],
  ['page', { total: 100, next: 'song' }, undefined],
])('with the input %s, the reply %j has the next page %j', async (name, data, next) => {
  const tool = await toolOf('GET /rows', { parameters: [parameter('query', name, name === 'page' ? integer : text)] });
  expect(pager(tool)({ input: {}, request: tool.build({}), reply: { headers: {} }, data })).toEqual(next);
});
