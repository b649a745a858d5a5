import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Egress } from '../../core/egress/egress.ts';
import { openCache } from '../../core/git/cache.ts';

export const readCorpus = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** The objects of `owner/name`, cloned in the folder as `owner/name`, `owner+name` or `name`. */
export function objectsOf(folder, repo) {
  const places = [repo, repo.replace('/', '+'), repo.split('/')[1]].map((name) => join(folder, name));
  const clone = places
    .flatMap((place) => [join(place, 'repo'), place])
    .find((place) => ['HEAD', '.git'].some((name) => existsSync(join(place, name))));
  if (!clone) throw new Error(`Clone ${repo} into ${places[0]} first.`);
  return resolve(clone, execFileSync('git', ['rev-parse', '--git-path', 'objects'], { cwd: clone }).toString().trim());
}

/** An empty cache that reads a clone's objects, and so leaves the clone as it is. */
export async function cacheOver(objects) {
  const dir = join(mkdtempSync(join(tmpdir(), 'graft-corpus-')), 'cache');
  const cache = await openCache(dir, { egress: new Egress({ allowedHosts: [], ownPorts: [] }) });
  writeFileSync(join(dir, 'objects/info/alternates'), `${objects}\n`);
  return cache;
}

export const inputOf = ({ base, fork, release }) => ({
  base,
  tip: fork,
  release: { name: 'release', commit: release },
});
