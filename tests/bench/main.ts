// npm run bench -- [parts…] [--peers <folder>] [--spec <OpenAPI file>] [--corpus <file> --repositories <folder>]
// Each part gets a new Graft, started as users start it, with every check on and the rate limits set high.
import { execFileSync } from 'node:child_process';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startGraft } from '../support/graft.ts';
import { approval, largeSpec } from './acquiring.ts';
import { calls } from './calls.ts';
import { doors } from './doors/doors.ts';
import { neighbours } from './neighbours.ts';
import { installPeers, startVendor } from './peers.ts';

const text = { type: 'string' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { peers: text, spec: text, corpus: text, repositories: text },
});

const besidePeers = (part) => async () => {
  const modules = installPeers(values.peers ?? join(tmpdir(), 'graft-bench-peers'));
  const vendor = await startVendor(values.spec ?? join(modules, '@octokit/openapi/generated/api.github.com.json'));
  const graft = await startGraft();
  try {
    await part({ graft, vendor, modules });
  } finally {
    await Promise.all([graft.stop(), vendor.stop()]);
  }
};

const onForks = (script) => () => {
  const corpus = values.corpus ? [values.corpus, values.repositories] : [];
  execFileSync(process.execPath, [join(import.meta.dirname, script), ...corpus], { stdio: 'inherit' });
};

const parts = {
  calls: besidePeers(calls),
  spec: besidePeers(largeSpec),
  approval: besidePeers(approval),
  neighbours: besidePeers(neighbours),
  doors: besidePeers(doors),
  carry: onForks('carry.ts'),
  sync: onForks('sync.ts'),
};

const unknown = positionals.find((name) => !(name in parts));
if (unknown) throw new Error(`There is no part called ${unknown}. The parts are ${Object.keys(parts).join(', ')}.`);
console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name]();
process.exit(0);
