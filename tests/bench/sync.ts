// Times a warm sync, from `sync_now` to the pushed branch with `true` as its test, beside a CI job that does the same:
// shallow fetch, rebase, test, push. Both reach one git host on loopback.
//   node tests/bench/sync.ts [<corpus.json> <folder of repositories> [case id]]
// With no corpus, the fork is generated. Each run has a new release: the real one, with a version file on top.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { allow, newPerson } from '../support/callers.ts';
import { gitEnvironment, serveGit } from '../support/git-server.ts';
import { startGraft } from '../support/graft.ts';
import { objectsOf, readCorpus } from './corpus-cases.ts';
import { generateFork } from './generated-fork.ts';
import { median, timed } from './measure.ts';

const RUNS = 5;
const [file, folder, id = 'gfw-to-2.53.0'] = process.argv.slice(2);
const root = mkdtempSync(join(tmpdir(), 'graft-bench-'));

/** Not blocking, since this process is the git host too. */
const gitIn =
  (cwd) =>
  async (args, input = '') => {
    const running = promisify(execFile)('git', ['-c', 'maintenance.auto=false', ...args.split(' ')], {
      cwd,
      env: gitEnvironment,
    });
    running.child.stdin.on('error', () => {}).end(input);
    return (await running).stdout.trim();
  };

async function host(name, ...objects) {
  await gitIn(root)(`init --bare -b main team/${name}.git`);
  writeFileSync(join(root, `team/${name}.git/objects/info/alternates`), objects.join('\n'));
  const git = gitIn(join(root, `team/${name}.git`));
  await git('config receive.autogc false');
  return git;
}

const real = file && folder && readCorpus(file).find((each) => each.id === id);
const fork = real || generateFork(join(root, 'generated'), { changes: 200 });
const objects = real ? objectsOf(folder, real.repo) : join(root, 'generated/objects');
const upstream = await host('upstream', objects);
// As on a forge, a fork can read its upstream's objects.
const origin = await host('fork', objects, join(root, 'team/upstream.git/objects'));
await upstream(`tag v1.0.0 ${fork.base}`);
await origin(`branch main ${fork.fork}`);
const server = await serveGit(root);
const [forkUrl, upstreamUrl] = ['fork', 'upstream'].map((name) => `${server.url}/team/${name}.git`);

async function publish(tag) {
  const blob = await upstream('hash-object -w --stdin', `${tag}\n`);
  const tree = await upstream(
    'mktree',
    `${await upstream(`ls-tree ${fork.release}`)}\n100644 blob ${blob}\t.release\n`,
  );
  const commit = await upstream(`commit-tree -p ${fork.release} -m ${tag} ${tree}`);
  await upstream(`tag ${tag} ${commit}`);
  // A host takes a push from a shallow clone only if it has the rest of the history.
  await origin(`tag ${tag} ${commit}`);
}

async function ciJob(tag) {
  const dir = mkdtempSync(join(root, 'job-'));
  const git = gitIn(dir);
  await git('init');
  await git(`fetch --no-tags --depth=1 ${upstreamUrl} tag v1.0.0 tag ${tag}`);
  await git(`fetch --no-tags ${forkUrl} main:carried`);
  await git('checkout carried');
  await git(`rebase --onto ${tag} v1.0.0`);
  await promisify(execFile)('true', { cwd: dir });
  await git(`push ${forkUrl} carried:refs/heads/ci/${tag}`);
  return dir;
}

const graft = await startGraft();
try {
  await allow(graft, server.url);
  const person = await newPerson(graft);
  await person.call('POST /git-hosts', { forge: 'plain', baseUrl: server.url });
  const agent = await person.newAgent({ permissions: ['read', 'sync'] });
  const tracked = { repo: forkUrl, upstream: upstreamUrl, base: 'v1.0.0', testCommand: 'true' };
  const { copyId } = await person.call('POST /copies', tracked);
  const ended = async (expected) => {
    for (;;) {
      const [sync] = (await agent.call('status', { copyId, waitSeconds: 20 })).syncs;
      if (sync.state === expected) return sync;
      if (sync.state !== 'running') throw new Error(`The sync is ${sync.state}: ${sync.summary}`);
    }
  };
  const cold = await timed(() => ended('current'));

  const times = { graft: [], ci: [] };
  let last = null;
  for (let run = 1; run <= RUNS; run++) {
    const tag = `v1.${run}.0`;
    await publish(tag);
    const job = await timed(() => ciJob(tag));
    rmSync(job.result, { recursive: true });
    const [tree, commit] = (await origin(`rev-parse ci/${tag}^{tree} ci/${tag}`)).split('\n');
    // Otherwise the sync would have less to push.
    await origin(`update-ref -d refs/heads/ci/${tag} ${commit}`);
    const sync = await timed(() => agent.call('sync_now', { copyId }).then(() => ended('moved')));
    if (tree !== (await origin(`rev-parse ${sync.result.branch}^{tree}`)))
      throw new Error('The sync and the job differ.');
    await origin(`update-ref -d refs/heads/${sync.result.branch}`);
    times.ci.push(job.ms);
    times.graft.push(sync.ms);
    last = sync.result;
  }

  const [ours, theirs] = [median(times.graft), median(times.ci)];
  console.log('| Fork | Graft, ms | CI job, ms | Faster by | First fetch, ms |\n| --- | --- | --- | --- | --- |');
  const figures = [Math.round(ours), Math.round(theirs), `${(theirs / ours).toFixed(1)}×`, Math.round(cold.ms)];
  console.log(`| ${real ? id : 'Generated'}, ${last.changes.length} changes | ${figures.join(' | ')} |\n`);
  const { steps } = await person.call(`GET /syncs/${last.id}`);
  for (const { at, text } of steps)
    console.log(`${String(Date.parse(at) - Date.parse(steps[0].at)).padStart(6)} ms  ${text}`);
  await agent.close();
} finally {
  await graft.stop();
  server.close();
  rmSync(root, { recursive: true, force: true });
}
