import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { checkBranch } from './address.ts';
import { runGit } from './process.ts';
import type { Repository } from './repository.ts';
import type { Tag } from './types.ts';

const CONFIG = '[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n';

/** Each commit that leads from the release to `commit`, with its parents. */
async function commitsAbove(repo: Repository, release: string, commit: string): Promise<string[]> {
  // A carry's line is short, while all that the release lacks can be years of the copy's history.
  const line = await repo.lines(['rev-list', '--parents', '--first-parent', '--max-count=1000', commit]);
  const last = line.findIndex((row) => row.includes(` ${release}`));
  if (last >= 0 || commit === release) return line.slice(0, last + 1);
  return repo.lines(['rev-list', '--parents', '--ancestry-path', `${release}..${commit}`]);
}

/**
 * Writes a commit into an empty folder as a shallow repository that has nothing in common with the cache on disk.
 * Its history reaches down to the release's tag, from which builds often take their version.
 */
export async function checkout(
  repo: Repository,
  { commit, release, into }: { commit: string; release?: Tag; into: string },
): Promise<void> {
  const folder = resolve(into);
  const dir = join(folder, '.git');
  const { place } = repo;
  const write = async (name: string, text: string) => {
    await mkdir(dirname(join(dir, name)), { recursive: true });
    await writeFile(join(dir, name), text);
  };
  await Promise.all(['objects/pack', 'refs'].map((name) => mkdir(join(dir, name), { recursive: true })));

  const files = () => {
    const env = { ...place.env, GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(dir, 'index') };
    const config = { ...place.config, 'core.bare': 'false', 'checkout.workers': '0', 'core.fsync': 'none' };
    return runGit({ ...place, cwd: folder, env, config }, ['read-tree', '--reset', '-u', commit]);
  };

  const history = async () => {
    const above = release ? await commitsAbove(repo, release.commit, commit) : [];
    const parents = new Map(above.map((row) => [row.slice(0, 40), row.split(' ').slice(1)]));
    const outside = [...parents.values()].flat().filter((id) => !parents.has(id));
    const shallow = [
      ...new Set([...outside, ...(parents.has(commit) ? [] : [commit]), ...(release ? [release.commit] : [])]),
    ];
    const revisions = [...shallow.map((id) => `--shallow ${id}`), commit, ...shallow];
    const pack = ['pack-objects', '--quiet', '--revs', '--window=0', '--compression=0', '--delta-base-offset'];
    const config = { ...place.config, 'core.fsync': 'none', 'pack.useBitmaps': 'false' };
    await Promise.all([
      runGit({ ...place, config }, [...pack, join(dir, 'objects/pack/pack')], `${revisions.join('\n')}\n`),
      write('shallow', `${shallow.join('\n')}\n`),
      write('HEAD', `${commit}\n`),
      write('config', CONFIG),
    ]);
    if (!release) return;
    // Annotated, because `git describe` passes over a plain tag.
    const name = checkBranch(release.name);
    const tag = `object ${release.commit}\ntype commit\ntag ${name}\ntagger Graft <graft@localhost> 0 +0000\n\n${name}\n`;
    const id = await runGit({ ...place, env: { GIT_DIR: dir } }, ['hash-object', '-t', 'tag', '-w', '--stdin'], tag);
    await write(`refs/tags/${name}`, id.toString());
  };

  // Both end before a failure is reported, so that nothing still writes while the caller clears the folder.
  const failed = (await Promise.allSettled([files(), history()])).find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
}
