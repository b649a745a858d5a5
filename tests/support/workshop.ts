import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { Egress } from '../../core/egress/egress.ts';
import { openCache } from '../../core/git/cache.ts';
import { carry } from '../../core/git/carry.ts';
import { gitEnvironment } from './git-server.ts';
import { scratchFolder } from './scratch.ts';

/** Thirty numbered lines, with some replaced: `text({ 3: 'three' })`. */
export const text = (edits = {}, name = 'line') =>
  Array.from({ length: 30 }, (_, at) => `${edits[at + 1] ?? `${name} ${at + 1}`}\n`).join('');

export const outcomes = ({ changes }) =>
  changes.map(({ subject, outcome, proof }) => `${subject}: ${outcome}${proof ? ` (${proof.kind})` : ''}`);

/** One repository with the branches `upstream` and `fork`, both at the tag `v1`. */
export class Workshop {
  root = scratchFolder();
  dir = join(this.root, 'work');
  #clock = 1_700_000_000;
  #cache;

  constructor(files: Record<string, unknown> = { 'a.txt': text(), 'b.txt': text({}, 'b') }) {
    mkdirSync(this.dir);
    this.git('init', '-q', '--template=', '-b', 'upstream');
    this.commit('Start', files);
    this.git('tag', 'v1');
    this.git('branch', 'fork');
  }

  #options() {
    const date = `${this.#clock++} +0530`;
    return { cwd: this.dir, env: { ...gitEnvironment, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } };
  }

  bytes(args, input?) {
    return execFileSync('git', ['-c', 'maintenance.auto=false', ...args], { ...this.#options(), input, stdio: 'pipe' });
  }

  git(...args) {
    return this.bytes(args).toString().trim();
  }

  /** Whether a command that may meet a conflict succeeded. */
  attempt(...args) {
    return spawnSync('git', ['-c', 'maintenance.auto=false', ...args], this.#options()).status === 0;
  }

  id(name) {
    return this.git('rev-parse', name);
  }

  on(branch, start?) {
    this.git('checkout', '-q', ...(start ? ['-B', branch, start] : [branch]));
    return this;
  }

  /** A file is its content, null to delete it, `{ link }` or `{ executable }`. */
  commit(message, files = {}, ...options) {
    for (const [path, value] of Object.entries<never>(files)) {
      const file = join(this.dir, path);
      rmSync(file, { recursive: true, force: true });
      if (value === null) continue;
      const { link, executable } = value as { link?: unknown; executable?: string };
      mkdirSync(dirname(file), { recursive: true });
      if (typeof link === 'string') symlinkSync(link, file);
      else writeFileSync(file, executable ?? value, { mode: executable ? 0o755 : 0o644 });
    }
    if (Object.keys(files).length > 0) this.git('add', '-A');
    this.bytes(['commit', '-q', '--allow-empty', '--cleanup=verbatim', '-F', '-', ...options], message);
    return this.id('HEAD');
  }

  /** Merges a branch, with these files as the fix for any conflict. */
  merge(branch, files = {}, message = `Merge ${branch}`) {
    this.attempt('merge', '--no-ff', '--no-commit', '--allow-unrelated-histories', branch);
    return this.commit(message, files);
  }

  /** A bare cache that reads this repository's objects, as this repository reads the cache's. */
  async cache() {
    if (this.#cache) return this.#cache;
    const dir = join(this.root, 'cache');
    this.#cache = await openCache(dir, { egress: new Egress({ allowedHosts: [], ownPorts: [] }) });
    writeFileSync(join(dir, 'objects/info/alternates'), join(this.dir, '.git/objects'));
    writeFileSync(join(this.dir, '.git/objects/info/alternates'), join(dir, 'objects'));
    return this.#cache;
  }

  /** Carries `fork` from `base` onto `upstream`. */
  async carry({ base = 'v1', name = 'v2', ...rest } = {}) {
    const [from, tip, commit] = this.git('rev-parse', base, 'fork', 'upstream').split('\n');
    return carry(await this.cache(), { base: from, tip, release: { name, commit }, ...rest });
  }

  async carried(input = {}) {
    const result = await this.carry(input);
    expect(result).toMatchObject({ state: 'carried' });
    return result;
  }

  async stops(input = {}) {
    const result = await this.carry(input);
    expect(result.state).toBe('stuck');
    return result.stops;
  }

  file({ commit }, path) {
    return this.bytes(['cat-file', 'blob', `${commit}:${path}`]);
  }

  read(result, path) {
    return this.file(result, path).toString();
  }

  paths({ commit }) {
    return this.git('ls-tree', '-r', '--name-only', commit).split('\n');
  }
}
