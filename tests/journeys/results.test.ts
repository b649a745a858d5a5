import { randomBytes } from 'node:crypto';
import { expect, inject, test } from 'vitest';
import { withVendor } from '../support/connected.ts';
import { sql, triggerSchedule } from '../support/graft.ts';
import { openapi, replies } from '../support/vendor.ts';

const graft = inject('graft');
const page = { in: 'query', name: 'page', schema: { type: 'integer' } };
const rows = Array.from({ length: 1500 }, (_, id) => ({ id, owner: { name: `Owner ${id}`, bio: 'é'.repeat(40) } }));

/** A tool whose vendor answers with this. */
async function toolFor(handler, fields = {}) {
  const spec = openapi({ '/rows': { get: { operationId: 'rows', parameters: [page] } } });
  const setting = await withVendor(graft, { '/openapi.json': () => spec, '/rows': handler }, fields);
  await setting.acquire('rows');
  return setting;
}

test('a large reply is never passed off as whole, and its parts add up to it', async () => {
  const { agent } = await toolFor(() => ({ total: rows.length, rows }));
  const first = await agent.call('acme__rows');
  expect(first).toMatchObject({ truncated: true, preview: { total: 1500 }, more: [{ path: '/rows', total: 1500 }] });
  expect(first).not.toHaveProperty('data');
  expect(JSON.stringify(first).length).toBeLessThan(15_000);

  const read = [...first.preview.rows];
  for (let [cut] = first.more; cut; ) {
    const part = await agent.call('read_result', { resultId: first.resultId, ...cut });
    read.push(...part.data);
    [cut] = part.more;
  }
  expect(read).toEqual(rows);
  const ids = await agent.rest.call(`GET /results/${first.resultId}?select=rows.id&path=rows`);
  expect(ids).toMatchObject({ truncated: false, data: rows.map(({ id }) => ({ id })) });
});

test('select keeps the named fields, and says which there are when one is missing', async () => {
  const { agent, connectionId } = await toolFor(() => rows.slice(0, 2));
  const run = (select) => agent.call('run_tool', { vendor: 'acme', name: 'rows', select });
  expect(await run(['owner.name'])).toEqual({
    status: 'ok',
    data: [{ owner: { name: 'Owner 0' } }, { owner: { name: 'Owner 1' } }],
  });
  const { warning, resultId } = await run(['id', 'title']);
  expect(warning).toContain('no title. It has id, owner, owner.name, owner.bio');
  expect((await agent.call('read_result', { resultId })).data).toEqual(rows.slice(0, 2));

  const code = 'export default async () => "long ".repeat(20000)';
  expect(await agent.call(`execute__${connectionId}`, { code })).toMatchObject({
    truncated: true,
    more: [{ total: 100_000 }],
  });
});

test('bytes come back undamaged', async () => {
  const bytes = randomBytes(70_000);
  const { agent } = await toolFor(({ query }, response) =>
    replies(200, query.has('page') ? bytes.subarray(0, 100) : bytes, { 'content-type': 'image/png' })(null, response),
  );
  expect((await agent.call('acme__rows', { page: 1 })).data.base64).toBe(bytes.toString('base64', 0, 100));
  const { resultId, more } = await agent.call('acme__rows');
  let base64 = '';
  for (let [cut] = more; cut; ) {
    const part = await agent.rest.call(`GET /results/${resultId}?offset=${cut.offset}`);
    base64 += part.data.base64;
    [cut] = part.more;
  }
  expect(base64).toBe(bytes.toString('base64'));
});

test("a kept result is its agent's alone, masked, for a day and while its connection is in scope", async () => {
  const secret = randomBytes(12).toString('hex');
  const { agent, person, connectionId } = await toolFor(({ headers }) => ({ rows, echo: headers.authorization }), {
    scheme: 'bearer',
    secret,
  });
  const [{ resultId }, old] = [await agent.call('acme__rows'), await agent.call('acme__rows')];
  expect((await agent.call('read_result', { resultId, path: '/echo' })).data).toBe('Bearer [secret]');
  const other = await person.newAgent({ scope: [connectionId] });
  expect(await other.tool('read_result', { resultId })).toMatchObject({ error: 'not_found' });

  await sql(graft, "update kept_result set created_at = now() - interval '25 hours' where id = $1", [old.resultId]);
  expect(await agent.tool('read_result', { resultId: old.resultId })).toMatchObject({ error: 'not_found' });
  await triggerSchedule(graft, 'sweep');
  await expect
    .poll(() => sql(graft, 'select id from kept_result where agent_id = $1', [agent.id]))
    .toEqual([{ id: resultId }]);

  await person.call(`PATCH /agents/${agent.id}`, { scope: [] });
  expect(await agent.tool('read_result', { resultId })).toMatchObject({ error: 'out_of_scope' });
});

test('the next page is offered as input when the vendor names one', async () => {
  const link = '</rows?page=9>; rel="last", </rows?page=2>; rel="next"';
  const { agent } = await toolFor(({ query }, response) =>
    query.has('page') ? [2] : replies(200, [1], { link })(null, response),
  );
  const { nextPage } = await agent.call('acme__rows');
  expect(nextPage).toEqual({ input: { page: 2 } });
  expect(await agent.call('acme__rows', nextPage.input)).toEqual({ status: 'ok', data: [2] });
});

test("a new agent's whole tool list is under 6 kB", async () => {
  const { agent } = await withVendor(graft, {});
  const { tools } = await (await agent.client()).listTools();
  expect(JSON.stringify(tools).length).toBeLessThan(6000);
});

test('a reply of megabytes keeps its long numbers, its next page and its failure', async () => {
  const padding = JSON.stringify('é'.repeat(1e6));
  const json = { 'content-type': 'application/json' };
  const { agent } = await toolFor(({ query }, response) => {
    const fields = query.has('page') ? '"ok":false,"error":"No such page"' : '"id":9007199254740993,"next_page":2';
    return replies(200, Buffer.from(`{${fields},"padding":${padding}}`), json)(null, response);
  });
  const { nextPage, resultId, truncated } = await agent.call('acme__rows');
  expect({ nextPage, truncated }).toEqual({ nextPage: { input: { page: 2 } }, truncated: true });
  const headers = { authorization: `Bearer ${agent.token}`, ...json };
  const part = await fetch(`${graft.url}/api/v1/results/${resultId}?select=id`, { headers });
  expect(await part.text()).toContain('{"id":9007199254740993}');
  expect(await agent.tool('acme__rows', nextPage.input)).toMatchObject({
    error: 'vendor_error',
    status: 200,
    message: expect.stringContaining('No such page'),
  });
  expect(await agent.tool('read_result', { resultId, path: '/none' })).toMatchObject({ error: 'invalid_input' });
});
