import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { running, withTemporal } from '../support/graft.ts';
import { median, medianMs, memoryOf, table, timed, times } from './measure.ts';
import { startConverter, startExecutor } from './peers.ts';
import { expectItem, shopOwner } from './shop.ts';

const SETTLE_MS = 300;
/** Each server goes on collecting garbage after a large spec, which must not fall in the other's time. */
const QUIET_MS = 2000;
const repo = { owner: 'acme', repo: 'web' };
const further = ['pulls', 'issues', 'branches', 'releases', 'tags', 'labels', 'forks'].map(
  (part) => `GET /repos/{owner}/{repo}/${part}`,
);

/** GitHub's spec, from connecting it to the first call answered, beside executor. Each runs on throughout. */
export async function largeSpec({ graft, vendor, modules }) {
  const connect = await shopOwner(graft, vendor);
  const runs = { graft: [], further: [], executor: [], executorLoad: [] };
  const executor = await startExecutor(modules);
  // Both servers are still loading code for a moment after they first answer.
  await pause(5000);
  let listed, memory;
  for (let run = 0; run < 7; run++) {
    const { ms, result: shop } = await timed(async () => {
      const shop = await connect(`github${run}`, '/large.json');
      expectItem(
        await shop.client.call(await shop.acquire({ operation: 'GET /repos/{owner}/{repo}', example: repo }), repo),
      );
      return shop;
    });
    runs.graft.push(ms);
    runs.further.push(await medianMs(further.length, (at) => shop.acquire({ operation: further[at], example: repo })));
    listed = await (await (await shop.person.newAgent({ scope: [shop.connectionId] })).client()).listTools();
    await shop.client.close();
    if (run === 0) memory = await pause(20_000).then(() => memoryOf(running(graft).pid));

    await pause(QUIET_MS);
    const loaded = await timed(() => executor.connect(`github${run}`, vendor, '/large.json'));
    const called = await timed(() =>
      executor.run(`return await tools.github${run}.org.main.repos.get(${JSON.stringify(repo)})`),
    );
    expectItem(called.result);
    runs.executorLoad.push(loaded.ms);
    runs.executor.push(loaded.ms + called.ms);
    await pause(QUIET_MS);
  }
  await Promise.all([executor.client.close(), executor.stop()]);
  const converter = await startConverter(modules, vendor, '/large.json');
  const converted = await converter.client.request('tools/list');
  await Promise.all([converter.client.close(), converter.stop()]);

  const row = (work, ours, theirs) => [work, ours, theirs, times(theirs / ours)];
  const kB = (list) => JSON.stringify(list).length / 1000;
  table(
    "GitHub's spec",
    ['Work', 'Graft', 'Peer', 'Ratio'],
    [
      row('Connecting it to the first call answered, ms, beside executor', median(runs.graft), median(runs.executor)),
      row('The same, the first time after a start', runs.graft[0], runs.executor[0]),
      row("A further acquire, ms, beside executor's load of the spec", median(runs.further), median(runs.executorLoad)),
      row('`tools/list` for a new agent, kB, beside the converter', kB(listed), kB(converted)),
      ['All processes 20 s after it was connected, MB', memory, '', ''],
    ],
  );
}

/** After the approval a job runs four activities: three local ones and, third, the proof. */
const kinds = {
  'four empty activities': [false, false, false, false],
  "four of the job's own kinds": [true, true, false, true],
};

/** From the person's answer to `acquire_status` returning `succeeded`, beside a bare workflow on the same Temporal. */
export async function approval({ graft, vendor }) {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect({ address: running(graft).temporalAddress });
  const workflowsPath = join(import.meta.dirname, 'bare-workflow.ts');
  const worker = await Worker.create({
    connection,
    taskQueue: 'bare',
    workflowsPath,
    activities: { nothing: async () => {} },
  });
  const connect = await shopOwner(graft, vendor);

  async function job(run) {
    const { person, client, connectionId } = await connect(`shop${run}`, '/small.json');
    const { jobId, actionId } = (
      await client.call('acquire', { connectionId, goal: 'get an item', operation: 'getItem', example: { id: 7 } })
    ).structuredContent;
    const held = client.call('acquire_status', { jobId });
    await pause(SETTLE_MS);
    const { ms, result } = await timed(() => Promise.all([held, person.answer(actionId)]));
    if (result[0].structuredContent.status !== 'succeeded') throw new Error(JSON.stringify(result[0]));
    await client.close();
    return ms;
  }

  const runs = { graft: [], bare: Object.values(kinds).map(() => []) };
  await worker.runUntil(() =>
    withTemporal(graft, async ({ workflow }) => {
      for (let run = 0; run < 21; run++) {
        runs.graft.push(await job(run));
        for (const [at, local] of Object.values(kinds).entries()) {
          const handle = await workflow.start('bare', {
            taskQueue: 'bare',
            workflowId: `bare-${run}-${at}`,
            args: [local],
          });
          const ended = handle.result();
          await pause(SETTLE_MS);
          runs.bare[at].push((await timed(() => Promise.all([ended, handle.signal('go')]))).ms);
        }
      }
    }),
  );
  await connection.close();
  const ours = median(runs.graft);
  table(
    'From the build approval to `succeeded`',
    ['Beside a signalled workflow with', 'Graft, ms', 'Bare, ms', 'Graft takes'],
    Object.keys(kinds).map((kind, at) => [kind, ours, median(runs.bare[at]), times(ours / median(runs.bare[at]))]),
  );
}
