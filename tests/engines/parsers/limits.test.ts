// Limits on what a vendor or a module sends, at their real values. Those that a caller meets are in the journeys.
import { afterAll, expect, test } from 'vitest';
import { graphqlBody } from '../../../core/calls/graphql.ts';
import { readReply } from '../../../core/calls/reply.ts';
import { Sandbox } from '../../../core/calls/sandbox/sandbox.ts';
import { Vendor } from '../../../core/calls/vendor.ts';
import { Egress } from '../../../core/egress/egress.ts';
import { checkBranch } from '../../../core/git/address.ts';
import { readDocs } from '../../../core/specs/docs/docs.ts';
import { fromHtml } from '../../../core/specs/docs/page.ts';
import { isRefusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';
import { readSpec } from '../../support/specs.ts';
import { openapi, replies, startVendor } from '../../support/vendor.ts';

const server = await startVendor({
  '/bytes': ({ query }, response) =>
    response.setHeader('content-type', 'text/plain') && Buffer.alloc(+query.get('n'), 'a'),
  '/hops': ({ query }, response) => {
    const left = Number(query.get('n'));
    return left ? replies(302, '', { location: `/hops?n=${left - 1}` })(null, response) : 'here';
  },
  '/part': () => ({ get: {} }),
});
const baseUrl = server.url;
const vendor = new Vendor(new Egress({ allowedHosts: [server.host], ownPorts: [] }), {
  baseUrl,
  credential: { scheme: 'none' },
});
const sandbox = new Sandbox();
afterAll(() => Promise.all([server.stop(), sandbox.close()]));

const get = (path) => (n) =>
  vendor.send({ method: 'GET', url: new URL(`${path}?n=${n}`, baseUrl), headers: {} }, 'read');
const fetch = async () => ({ status: 200, headers: {}, body: Buffer.from('1'), at: 0 });
const run = (source) => sandbox.run({ owner: 'ann', source, baseUrl, fetch });
const specInFiles = (files) => {
  const paths = Array.from({ length: files }, (_, at) => [`/p${at}`, { $ref: `${baseUrl}/part?n=${at}` }]);
  return readSpec({ vendor: 'parts', baseUrl, text: JSON.stringify(openapi(Object.fromEntries(paths))) }, vendor.read);
};
const plan = { type: 'query', field: 'a', variables: {}, selection: { input: 'fields' } };

test.for([
  ['egress.replyBytes', get('/bytes'), 4],
  ['egress.redirects', get('/hops')],
  ['specs.files', specInFiles, 20],
  ['docs.pageBytes', (n) => readDocs(`${baseUrl}/bytes?n=${n}`, 'a goal', vendor.read, () => false), 4],
  ['docs.depth', (n) => fromHtml('<div>'.repeat(n))],
  [
    'calls.replyValues',
    async (n) => readReply({ status: 200, headers: {}, body: Buffer.from(`[${'0,'.repeat(n - 2)}0]`) }),
    4,
  ],
  ['calls.graphqlTokens', async (n) => graphqlBody(plan, { fields: 'a '.repeat(n - 2) })],
  ['git.nameLength', async (n) => checkBranch('a'.repeat(n))],
  ['request.textLength', (n) => run('return 1 //'.padEnd(n, 'a')), 20],
  ['sandbox.requests', (n) => run(`for (let at = 0; at < ${n}; at++) await fetch("/a"); return 1`)],
  ['sandbox.outputBytes', (n) => run(`return "a".repeat(${n - 2})`)],
])('%s is taken, and more is refused', async ([name, attempt, far = 100]) => {
  const [part, key] = name.split('.');
  const limit = limits[part][key];
  await attempt(limit);
  for (const size of [limit + 1, limit * far]) await expect(attempt(size)).rejects.toSatisfy(isRefusal);
});
