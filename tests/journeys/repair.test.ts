import { expect, inject, test } from 'vitest';
import { withVendor } from '../support/connected.ts';
import { sql } from '../support/graft.ts';
import { openapi } from '../support/vendor.ts';

const graft = inject('graft');
const query = (name, required = false) => ({ in: 'query', name, required, schema: { type: 'string' } });
const listing = (rest = {}) => ({
  operationId: 'listPets',
  summary: 'List pets',
  parameters: [query('kind')],
  ...rest,
});

/** A working `acme__list_pets`. `becomes` changes the vendor: its spec, and the one path that it serves. */
async function working() {
  const routes = {};
  function becomes(paths, served = Object.keys(paths)[0]) {
    for (const path in routes) delete routes[path];
    Object.assign(routes, { '/openapi.json': () => openapi(paths), [served]: ({ url }) => ({ url }) });
  }
  becomes({ '/pets': { get: listing() } });
  const setting = await withVendor(graft, routes);
  const { agent, person, connectionId } = setting;
  await setting.acquire('listPets');
  const [{ id }] = (await person.call(`GET /toolbox?connectionId=${connectionId}`)).items;
  const call = (input = {}) => agent.tool('acme__list_pets', input);

  /** One failing call, and the check that it starts. */
  async function fails(input = {}) {
    expect(await call(input)).toMatchObject({ error: 'vendor_error', status: 404 });
    await expect
      .poll(() => sql(graft, 'select open, input from repair where tool_id = $1', [id]))
      .toEqual([{ open: false, input: null }]);
    return person.call(`GET /toolbox/${id}`);
  }
  return { ...setting, id, becomes, call, fails };
}

test('a read that moved is repaired with no person involved, and the person can roll it back', async () => {
  const { becomes, call, fails, person, id, vendor } = await working();
  becomes({ '/v2/animals': { get: listing() } });
  const tool = await fails({ kind: 'cat' });
  expect(tool).toMatchObject({ version: 2, operation: 'GET /v2/animals', proof: 'called' });
  expect(tool.versions[0].reason).toBe('Repaired. It moved from GET /pets to GET /v2/animals.');
  expect(vendor.received.at(-1).url).toBe('/v2/animals?kind=cat');
  expect(await call()).toMatchObject({
    data: { url: '/v2/animals' },
    repaired: { version: 2, changes: [expect.stringContaining('moved')] },
  });
  expect(await call()).toEqual({ status: 'ok', data: { url: '/v2/animals' } });
  expect((await person.call('GET /actions')).items).toEqual([]);

  await person.call(`PATCH /toolbox/${id}`, { version: 1 });
  expect(await fails()).toMatchObject({ version: 1, problem: expect.stringContaining('rolled it back') });
});

test('an agent is told when the repaired tool needs other input', async () => {
  const { becomes, call, fails } = await working();
  becomes({ '/animals': { get: listing({ parameters: [query('species', true)] }) } });
  expect(await fails({ kind: 'cat' })).toMatchObject({ version: 2, proof: 'none' });
  const refusal = await call({ kind: 'cat' });
  expect(refusal.message).toContain('The input kind is gone. The input species is new, and required.');
  expect(refusal.repaired.inputSchema.required).toEqual(['species']);
});

test('a failure under the same spec changes nothing', async () => {
  const { becomes, fails } = await working();
  becomes({ '/pets': { get: listing({ summary: 'Reworded' }) } }, '/elsewhere');
  expect(await fails()).toMatchObject({ version: 1, problem: null });
});

test.each([
  [
    'is gone, with a look-alike in its place',
    { '/animals': { get: listing({ operationId: 'listAnimals' }) } },
    '/animals',
    /no longer has GET \/pets/,
  ],
  ['now writes', { '/animals': { post: listing() } }, '/animals', /was a read, and POST \/animals would be a write/],
  ['fails in its new place too', { '/animals': { get: listing() } }, '/elsewhere', /fails too/],
])('it does not guess when the operation %s, and the agent is told why', async (_name, paths, served, why) => {
  const { becomes, call, fails } = await working();
  becomes(paths, served);
  expect(await fails()).toMatchObject({ version: 1, problem: expect.stringMatching(why) });
  expect((await call()).message).toMatch(why);
});

test('a GET that the person marked as a write is not sent as a proof when it moves', async () => {
  const { becomes, call, fails, person, connectionId, vendor } = await working();
  await person.call(`PUT /connections/${connectionId}/effects`, { operation: 'GET /pets', effect: 'write' });
  await person.answer((await call()).actionId);
  becomes({ '/animals': { get: listing() } });
  expect(await fails()).toMatchObject({ version: 1, problem: expect.stringContaining('was a write') });
  expect(vendor.received.map(({ path }) => path)).not.toContain('/animals');
});
