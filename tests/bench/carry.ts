// Times a whole carry, proofs and delivery commits included, beside `git rebase --onto` in a warm checkout.
//   node tests/bench/carry.ts [<corpus.json> <folder of repositories> [case id]]
// Generated forks of 200 and 2,000 changes are always timed. Each run starts with nothing that an earlier one wrote.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { carry } from '../../core/git/carry.ts';
import { gitEnvironment } from '../support/git-server.ts';
import { cacheOver, inputOf, objectsOf, readCorpus } from './corpus-cases.ts';
import { generateFork } from './generated-fork.ts';
import { median, timed } from './measure.ts';

const [file, folder, id = 'gfw-to-2.53.0'] = process.argv.slice(2);
const root = mkdtempSync(join(tmpdir(), 'graft-bench-'));

async function compare(name, objects, fork, runs) {
  const work = mkdtempSync(join(root, 'checkout-'));
  const git = (...args) =>
    execFileSync('git', ['-c', 'maintenance.auto=false', ...args], { cwd: work, env: gitEnvironment, stdio: 'pipe' })
      .toString()
      .trim();
  git('init');
  writeFileSync(join(work, '.git/objects/info/alternates'), objects);
  const times = { graft: [], git: [] };
  for (let run = 0; run < runs; run++) {
    git('checkout', '--detach', fork.fork);
    for (const loose of readdirSync(join(work, '.git/objects')).filter(({ length }) => length === 2)) {
      rmSync(join(work, '.git/objects', loose), { recursive: true });
    }
    git('status');
    times.git.push((await timed(() => git('rebase', '--onto', fork.release, fork.base))).ms);

    const cache = await cacheOver(objects);
    const { ms, result } = await timed(() => carry(cache, inputOf(fork)));
    times.graft.push(ms);
    rmSync(dirname(cache.place.cwd), { recursive: true });
    if (result.tree !== git('rev-parse', 'HEAD^{tree}')) throw new Error(`${name}: the carry and the rebase differ.`);
  }
  const [ours, theirs] = [median(times.graft), median(times.git)];
  console.log(`| ${name} | ${Math.round(ours)} | ${Math.round(theirs)} | ${(theirs / ours).toFixed(1)}× |`);
}

try {
  console.log('| Fork | Graft, ms | git rebase, ms | Faster by |\n| --- | --- | --- | --- |');
  if (file && folder) {
    const real = readCorpus(file).find((each) => each.id === id);
    await compare(`${id}, ${real.changes} changes`, objectsOf(folder, real.repo), real, 5);
  }
  for (const [changes, runs] of [
    [200, 3],
    [2000, 1],
  ]) {
    const dir = join(root, `generated-${changes}`);
    await compare(`Generated, ${changes} changes`, join(dir, 'objects'), generateFork(dir, { changes }), runs);
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
