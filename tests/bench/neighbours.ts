import { allow } from '../support/callers.ts';
import { forkOwner, plainFork } from '../support/forks.ts';
import { serveGit } from '../support/git-server.ts';
import { scratchFolder } from '../support/scratch.ts';
import { load, medianMs, table } from './measure.ts';
import { shopOwner } from './shop.ts';

const BUSY_TEST = `node -e 'for (const end = Date.now() + 4000; Date.now() < end; );'`;

/** One agent's tool calls, one at a time, while Graft does something heavy for someone else. */
export async function neighbours({ graft, vendor }) {
  const { client, acquire } = await (await shopOwner(graft, vendor))('shop', '/small.json');
  const tool = await acquire({ operation: 'getItem' });
  const call = () => client.call(tool, { id: 7 });
  await load(call);

  const connect = await shopOwner(graft, vendor);
  const other = await connect('shop', '/small.json');
  const exportItems = await other.acquire({ operation: 'exportItems' });
  const root = scratchFolder();
  const { url } = await serveGit(root);
  await allow(graft, url);
  const { person, settled } = await forkOwner(graft, { forge: 'plain', baseUrl: url });
  const fork = plainFork({ url, root });
  fork.change('Add a note', { 'NOTE.md': 'Ours.\n' });
  fork.push();
  fork.release('v2.0.0', { 'README.md': 'Retries more.\n' });

  const heavy = {
    Nothing: () => new Promise((resolve) => setTimeout(resolve, 2000)),
    "Compiling GitHub's spec": async () => (await connect('github', '/large.json')).acquire({ operation: 'GET /zen' }),
    'Testing a fork, with a test that keeps one core busy': async () => {
      const { state } = await settled(
        (await person.call('POST /copies', { repo: fork.repo, testCommand: BUSY_TEST })).copyId,
      );
      if (state !== 'moved') throw new Error(`The sync is ${state}.`);
    },
    'Ten replies of 10 MB, in turn': () => medianMs(10, () => other.client.call(exportItems)),
  };
  const rows = [];
  for (const [name, work] of Object.entries(heavy)) {
    const { p50, p99, worst, ms } = await load(call, { width: 1, until: work() });
    rows.push([name, ms, p50, p99, worst]);
  }
  table(
    'Tool calls beside heavy work',
    ['Meanwhile', 'It takes, ms', 'Median, ms', '99th percentile, ms', 'Worst, ms'],
    rows,
  );
  await Promise.all([client.close(), other.client.close()]);
}
