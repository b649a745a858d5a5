import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { Egress } from '../egress/egress.ts';
import { checkBranch } from './address.ts';
import { type Place, runGit, tryGit } from './process.ts';
import { isCommitId, Repository, short } from './repository.ts';
import { remoteFailure, tryRemote, withinPackLimit } from './transport.ts';
import type { Remote, RemoteRefs, Tag } from './types.ts';

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];

/** Where a commit is held once all its history is here. Such a ref never moves, so nothing contends for it. */
const held = (commit: string) => `refs/held/${commit}`;

/** For a walk of all refs, which would fail on one that another fetch deletes between its being listed and being read. */
const amidFetches = (place: Place): Place => ({ ...place, env: { ...place.env, GIT_REF_PARANOIA: '0' } });

interface CacheOptions {
  egress: Egress;
  signal?: AbortSignal;
}

/** A copy's bare repository. Everything in it can be fetched or unbundled again. */
export class Cache extends Repository {
  readonly #egress: Egress;

  constructor(dir: string, { egress, signal }: CacheOptions) {
    // Most of the objects that a carry writes are never read again, so compressing them is wasted.
    super({ cwd: dir, env: { GIT_DIR: dir }, config: { 'core.looseCompression': '0' }, signal });
    this.#egress = egress;
  }

  async listRefs(remote: Remote): Promise<RemoteRefs> {
    const wanted = ['HEAD', 'refs/heads/*', 'refs/tags/*'];
    const listing = await this.#remote(remote, 'ls-remote', (url) => ['ls-remote', '--symref', url, ...wanted]);
    const named = (kind: string) => {
      // The commit of an annotated tag follows the tag, under the same name.
      const rows = listing.matchAll(new RegExp(`^([0-9a-f]{40})\\trefs/${kind}/(.+?)(?:\\^\\{\\})?$`, 'gm'));
      const commits = new Map(rows.map(([, commit = '', name = '']) => [name, commit]));
      return [...commits].map(([name, commit]) => ({ name, commit }));
    };
    if (/^[0-9a-f]{64}\t/m.test(listing)) {
      throw new Refusal('invalid_input', `${remote.url} has SHA-256 object ids. Graft carries SHA-1 repositories.`);
    }
    const defaultBranch = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
    return { tags: named('tags'), branches: named('heads'), defaultBranch };
  }

  async fetchBranch(remote: Remote, branch: string): Promise<string> {
    const [tip] = await this.#fetch(remote, `refs/heads/${checkBranch(branch)}`);
    if (!tip) throw new Refusal('not_found', `${remote.url} has no branch "${branch}". Check its name.`);
    return tip;
  }

  async fetchTag(remote: Remote, tag: Tag): Promise<void> {
    if (await this.#holds(tag.commit)) return;
    const [commit] = await this.#fetch(remote, `refs/tags/${checkBranch(tag.name)}`);
    if (commit === tag.commit) return;
    throw new Refusal('wrong_state', `Upstream's tag ${tag.name} no longer names ${short(tag.commit)}. Sync again.`);
  }

  async fetchCommit(remote: Remote, commit: string): Promise<void> {
    if (!isCommitId(commit)) throw new Refusal('invalid_input', `"${commit}" is not a full commit id.`);
    if (await this.#holds(commit)) return;
    if ((await this.#fetch(remote, commit)).length > 0) return;
    // Some hosts serve a commit only through a ref.
    await this.#fetch(remote, 'refs/heads/*', 'refs/tags/*');
    if (await this.#holds(commit)) return;
    throw new Refusal('not_found', `${remote.url} no longer has the commit ${short(commit)}.`);
  }

  /** A tag, branch or commit as typed. Forges serve a fork's commits from upstream too, so only its refs count. */
  async resolveBase(upstream: Remote, refs: RemoteRefs, typed: string): Promise<{ commit: string; tag?: string }> {
    const name = typed.trim().replace(/^refs\/(tags|heads)\//, '');
    const bare = (text: string) => text.toLowerCase().replace(/^v/, '');
    const branch = refs.branches.find((each) => each.name === name);
    const tag =
      refs.tags.find((each) => each.name === name) ??
      (branch ? undefined : refs.tags.find((each) => bare(each.name) === bare(name) || each.commit === bare(name)));
    if (tag) {
      await this.fetchTag(upstream, tag);
      return { commit: tag.commit, tag: tag.name };
    }
    if (branch) return { commit: await this.fetchBranch(upstream, branch.name) };
    if (/^[0-9a-f]{7,40}$/i.test(name)) {
      const tips = await this.#fetch(upstream, 'refs/heads/*', 'refs/tags/*');
      const commit = await this.resolve(name.toLowerCase());
      if (commit && (await this.#within(commit, tips))) {
        return { commit, tag: refs.tags.find((each) => each.commit === commit)?.name };
      }
    }
    throw new Refusal(
      'invalid_input',
      `The base "${name}" is not in the history of ${upstream.url}. Give the upstream tag or commit that the branch sits on.`,
    );
  }

  /** Creates a branch, and never moves one. */
  async push(remote: Remote, commit: string, branch: string): Promise<'pushed' | 'taken'> {
    const ref = `refs/heads/${checkBranch(branch)}`;
    // An empty lease holds only while the branch does not exist, so not even a fast-forward can happen.
    const push = (url: string) => ['push', '--porcelain', `--force-with-lease=${ref}:`, url, `${commit}:${ref}`];
    const { code, stdout, stderr } = await tryRemote(this.place, this.#egress, remote, push);
    if (code === 0) return 'pushed';
    const verdict = /^!\t\S+\t(.*)$/m.exec(stdout.toString())?.[1];
    if (!verdict) throw remoteFailure(remote, 'push', stderr);
    const there = (await this.listRefs(remote)).branches.find(({ name }) => name === branch);
    if (there) return there.commit === commit ? 'pushed' : 'taken';
    const said = stderr.match(/(?<=^remote: ).*\S/gm) ?? [];
    throw new Refusal('forbidden', `${remote.url} refused the branch ${branch}: ${[verdict, ...said].join(' ')}`);
  }

  /** A carry's own commits, without the copy's or upstream's. */
  async bundle({ commit, tip, release }: { commit: string; tip: string; release: string }): Promise<Buffer> {
    if (!(await this.has(commit))) {
      throw new Refusal('git_failed', `The cache no longer has the carried commit ${short(commit)}. Sync again.`);
    }
    await this.#hold([commit]);
    return this.bytes(['bundle', 'create', '--quiet', '-', held(commit), `^${tip}`, `^${release}`]);
  }

  async unbundle(bundle: Buffer, commit: string): Promise<void> {
    if (await this.#holds(commit)) return;
    const file = join(this.place.cwd, `tmp_bundle_${randomUUID()}`);
    try {
      await writeFile(file, bundle);
      await this.bytes(['bundle', 'unbundle', file]);
      await this.#hold([commit]);
    } finally {
      await rm(file, { force: true });
    }
  }

  /** Packs and prunes once enough has piled up, and clears what a killed process left. */
  async tidy(): Promise<void> {
    const { cwd } = this.place;
    for (const name of await readdir(cwd)) {
      if (!/^tmp_|\.lock$/.test(name)) continue;
      const age = await stat(join(cwd, name)).then(
        ({ mtimeMs }) => Date.now() - mtimeMs,
        () => 0,
      );
      if (age > limits.git.commandMs) await rm(join(cwd, name), { force: true });
    }
    const config = {
      'gc.auto': '6700',
      'gc.autoDetach': 'false',
      'gc.pruneExpire': '1.day.ago',
      'gc.packRefs': 'false',
    };
    await runGit({ ...this.place, config }, ['gc', '--auto', '--quiet']);
    // Only a speed-up for walks of the history, so a lock left on it is no failure.
    await tryGit(this.place, ['commit-graph', 'write', '--reachable', '--split', '--no-progress']);
  }

  async #remote(remote: Remote, name: string, command: (url: string) => string[]): Promise<string> {
    const { code, stdout, stderr } = await tryRemote(this.place, this.#egress, remote, command);
    if (code !== 0) throw remoteFailure(remote, name, stderr);
    return stdout.toString();
  }

  /** The commits that the sources name; none if the remote lacks one. Each fetch has refs of its own to write. */
  async #fetch(remote: Remote, ...sources: string[]): Promise<string[]> {
    const space = `refs/fetching/${randomUUID()}`;
    const specs = sources.map((source, at) => `${source}:${space}/${at}${source.endsWith('*') ? '/*' : ''}`);
    const { code, stderr } = await withinPackLimit(amidFetches(this.place), (place) =>
      tryRemote(place, this.#egress, remote, (url) => [...FETCH, url, ...specs]),
    );
    if (code !== 0) {
      if (/couldn't find remote ref|not our ref|unadvertised object/.test(stderr)) return [];
      throw remoteFailure(remote, 'fetch', stderr);
    }
    const format =
      '--format=%(refname) %(if)%(*objecttype)%(then)%(*objecttype) %(*objectname)%(else)%(objecttype) %(objectname)%(end)';
    const rows = (await this.lines(['for-each-ref', format, space])).map((row) => row.split(' '));
    const commits = rows.flatMap(([, type, id]) => (type === 'commit' && id ? [id] : []));
    await this.#hold(commits);
    await tryGit(this.place, ['update-ref', '--stdin'], rows.map(([ref]) => `delete ${ref}\n`).join(''));
    return commits;
  }

  /** Written as files, since a lock that a killed `update-ref` left would block the ref for good. */
  async #hold(commits: string[]): Promise<void> {
    const { cwd } = this.place;
    await mkdir(join(cwd, held('')), { recursive: true });
    for (const commit of new Set(commits)) {
      const draft = join(cwd, `tmp_ref_${randomUUID()}`);
      await writeFile(draft, `${commit}\n`);
      await rename(draft, join(cwd, held(commit)));
    }
  }

  /** An interrupted fetch can leave a commit without its history, so being present is not enough. */
  async #holds(commit: string): Promise<boolean> {
    if (existsSync(join(this.place.cwd, held(commit)))) return true;
    const { code } = await tryGit(amidFetches(this.place), [
      'rev-list',
      '--quiet',
      '--objects',
      commit,
      '--not',
      '--all',
    ]);
    if (code === 0) await this.#hold([commit]);
    return code === 0;
  }

  async #within(commit: string, tips: string[]): Promise<boolean> {
    const others = tips.map((tip) => `^${tip}\n`).join('');
    return (await this.lines(['rev-list', '-1', '--stdin'], `${commit}\n${others}`)).length === 0;
  }
}

export async function openCache(folder: string, options: CacheOptions): Promise<Cache> {
  const dir = resolve(folder);
  const isWhole = () => ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(dir, name)));
  if (!isWhole()) {
    // Made aside and renamed, so that two processes may race and neither sees half a repository.
    const draft = `${dir}.${randomUUID()}`;
    await mkdir(draft, { recursive: true, mode: 0o700 });
    await new Repository({ cwd: draft, signal: options.signal }).text(
      'init',
      '--bare',
      '--template=',
      '--ref-format=files',
    );
    if (existsSync(dir) && !isWhole()) {
      await rm(dir, { recursive: true, force: true });
    }
    await rename(draft, dir).catch(() => rm(draft, { recursive: true, force: true }));
  }
  return new Cache(dir, options);
}
