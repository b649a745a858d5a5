import { Pool } from 'undici';
import { running } from '../support/graft.ts';
import { load, median, memoryOf, table, times } from './measure.ts';
import { startConverter, startExecutor } from './peers.ts';
import { expectItem, shopOwner } from './shop.ts';

const ROUNDS = 3;

const module = `export const name = 'item_by_module';
export const inputSchema = { type: 'object', properties: { id: { type: 'integer' } } };
export default async ({ id }) => (await fetch('/items/' + id)).json();`;

/** One tool call to one loopback vendor. The contenders take turns, so that they share whatever else the machine does. */
export async function calls({ graft, vendor, modules }) {
  const { agent, client, acquire } = await (await shopOwner(graft, vendor))('shop', '/small.json');
  const compiled = await acquire({ operation: 'getItem' });
  const authored = await acquire({ goal: 'an item, by a module', module, example: { id: 7 } });
  const [converter, executor] = [await startConverter(modules, vendor, '/small.json'), await startExecutor(modules)];
  const converted = (await converter.client.request('tools/list')).tools.find(
    ({ inputSchema }) => inputSchema.properties?.id,
  ).name;
  await executor.connect('shop', vendor, '/small.json');
  const path = await executor.run(
    `return (await tools.search({ namespace: 'shop', query: 'get an item' })).items[0].path`,
  );
  const pool = new Pool(graft.url);
  const byRest = {
    method: 'POST',
    path: '/api/v1/tools/shop/get_item/run',
    headers: { authorization: `Bearer ${agent.token}` },
    body: '{"input":{"id":7}}',
  };

  const contenders = {
    '@ivotoby/openapi-mcp-server': () => converter.client.call(converted, { id: 7 }),
    executor: () => executor.run(`return (await tools['${path}']({ id: 7 })).data`),
    'Graft, compiled, by MCP': () => client.call(compiled, { id: 7 }),
    'Graft, compiled, by REST': async () => (await pool.request(byRest)).body.json(),
    'Graft, module, by MCP': () => client.call(authored, { id: 7 }),
  };
  const results = Object.entries(contenders).map(([name, call]) => ({
    name,
    call: () => call().then(expectItem),
    wide: [],
    single: [],
  }));
  let apiMemory = 0;
  for (const { call } of results) await load(call);
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (const { call, wide, single } of results) {
      wide.push((await load(call)).perSecond);
      apiMemory = Math.max(apiMemory, memoryOf(running(graft).pids.api));
      single.push((await load(call, { width: 1, ms: 700 })).p50);
    }
  }
  const rates = results.map(({ wide }) => median(wide));
  table(
    'Tool calls',
    ['Server', 'Calls/s, 16 at a time', '× the converter', '× executor', 'Median ms, one at a time'],
    results.map(({ name, single }, at) => [
      name,
      rates[at],
      times(rates[at] / rates[0]),
      times(rates[at] / rates[1]),
      median(single),
    ]),
  );
  table(
    'Memory under that load',
    ['Process', 'MB'],
    [
      ["Graft's API, at its highest", apiMemory],
      ['The converter', memoryOf(converter.pid)],
      ['executor', memoryOf(executor.pid)],
    ],
  );
  await Promise.all([
    client.close(),
    pool.close(),
    converter.client.close(),
    executor.client.close(),
    converter.stop(),
    executor.stop(),
  ]);
}
