import { listChanges } from '../../core/git/changes.ts';
import { tryGit } from '../../core/git/process.ts';
import { detectBase } from '../../core/git/releases.ts';
import { Repository, short } from '../../core/git/repository.ts';
import type { Change, Tag } from '../../core/git/types.ts';
import { versionIn } from '../../core/git/versions.ts';
import { Refusal } from '../../proto/errors.ts';
import { counted } from '../../proto/words.ts';
import { print } from './print.ts';

const TRAILERS = { origin: 'Origin', bug: 'Bug', forwarded: 'Forwarded', appliedUpstream: 'Applied-Upstream' } as const;

/** A checkout does not say whose its tags are, so those that are likeliest to be upstream's are tried first. */
async function releaseUnder(repo: Repository, tip: string, notUpstream: Set<string>): Promise<Tag> {
  const rows = await repo.lines([
    'for-each-ref',
    '--format=%(refname:strip=2) %(*objectname) %(objectname)',
    'refs/tags',
  ]);
  const all = rows.map((row) => row.split(/ +/)).map(([name = '', commit = '']) => ({ name, commit }));
  const theirs = all.filter(({ commit }) => !notUpstream.has(commit));
  for (const tags of [theirs.filter(({ name }) => versionIn(name)?.stable), theirs, all]) {
    const found = await detectBase(repo, tip, tags);
    if (found) return found.tag;
  }
  const next = "Fetch upstream's tags and whole history, or name the release with --base.";
  throw new Refusal('not_found', `No release tag is in this branch's history. ${next}`);
}

async function named(repo: Repository, name: string): Promise<Tag> {
  const commit = await repo.resolve(name);
  if (commit) return { name, commit };
  throw new Refusal('not_found', `This checkout has no tag or commit "${name}". Fetch it, or correct --base.`);
}

function describe({ commit, subject, reason }: Change): string {
  const trailers = Object.entries(TRAILERS).flatMap(([field, name]) => {
    const value = reason[field as keyof typeof TRAILERS];
    return value ? `${name}: ${value}` : [];
  });
  const details = [reason.why || 'NO REASON', ...trailers].join('\n').replace(/^(?=.)/gm, '    ');
  return `${short(commit)} ${subject}\n${details}\n`;
}

/** Lists the changes of the checkout that it runs in. Gives the exit status: 1 if one of them has no reason. */
export async function record(options: { base?: string; json?: boolean }): Promise<number> {
  const repo = new Repository({ cwd: process.cwd() });
  const head = await tryGit(repo.place, ['rev-parse', '--verify', 'HEAD']);
  if (head.code !== 0) {
    throw new Refusal('not_found', `git finds no commit here (${head.stderr.split('\n')[0]}). Run this in your fork.`);
  }
  const tip = head.stdout.toString().trim();
  const notUpstream = new Set(await repo.lines(['rev-list', tip, '--not', '--remotes=upstream', '--']));
  const base = options.base ? await named(repo, options.base.trim()) : await releaseUnder(repo, tip, notUpstream);
  const changes = (await listChanges(repo, { base: base.commit, tip })).filter(({ commit }) => notUpstream.has(commit));
  const lacking = changes.filter(({ reason }) => !reason.why).length;

  if (options.json) console.log(JSON.stringify({ base: base.name, changes }, null, 2));
  else {
    for (const change of changes) print(describe(change));
    const advice = `, ${lacking} with no reason. Say why in the commit's body; last lines that start "Word:" are trailers`;
    print(`${counted(changes.length, 'change')} on ${base.name}${lacking ? advice : ''}.`);
  }
  return lacking ? 1 : 0;
}
