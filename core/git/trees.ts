import { randomUUID } from 'node:crypto';
import { limits } from '../../proto/limits.ts';
import { EMPTY_TREE } from './commits.ts';
import { type Patch, parsePatch } from './patches.ts';
import { endingIn, type Framing, Pipe } from './pipe.ts';
import { gitFailed } from './process.ts';
import type { Repository } from './repository.ts';

// Paths here are bytes, one to a character, since a file's name need not be UTF-8.
export const pathBytes = (path: string): string => Buffer.from(path).toString('latin1');
export const pathText = (path: string): string => Buffer.from(path, 'latin1').toString();

export interface Entry {
  mode: string;
  id: string;
}

export const FOLDER = '40000';
export const isFile = ({ mode }: Entry): boolean => mode.startsWith('100');
export const sameEntry = (one?: Entry, other?: Entry): boolean => one?.id === other?.id && one?.mode === other?.mode;

/** The files that differ between two trees, by path. */
export type Diff = Map<string, { from?: Entry; to?: Entry }>;

/** An entry for each path to write, and nothing for each to delete. */
export type Edits = Iterable<readonly [string, Entry | undefined]>;

const objectFraming: Framing = (bytes) => {
  const start = bytes.indexOf('\n') + 1;
  if (start === 0) return undefined;
  const size = /^\S+ \w+ (\d+)\n/.exec(bytes.toString('latin1', 0, start))?.[1];
  const length = size ? start + Number(size) + 1 : start;
  return bytes.length < length ? undefined : length;
};

function remember<T>(known: Map<string, Promise<T>>, key: string, find: () => Promise<T>): Promise<T> {
  const value = known.get(key) ?? find();
  known.set(key, value);
  return value;
}

/** Reads, compares and writes trees, through a few processes that last as long as it does. */
export class Trees {
  readonly repo: Repository;
  // diff-tree echoes a line that names no object, which marks the end of each reply.
  readonly #end = `#${randomUUID()}\n`;
  readonly #pipes: Record<'diff' | 'patch' | 'read' | 'size' | 'write', Pipe>;
  readonly #diffs = new Map<string, Promise<Diff>>();
  readonly #patches = new Map<string, Promise<Patch>>();

  constructor(repo: Repository) {
    this.repo = repo;
    const { place } = repo;
    const diff = ['diff-tree', '--stdin', '-r', '--no-renames', '--ignore-submodules=none'];
    const config = { ...place.config, 'core.bigFileThreshold': String(limits.git.fileBytes) };
    this.#pipes = {
      diff: new Pipe(place, [...diff, '-z'], endingIn(this.#end)),
      patch: new Pipe({ ...place, config }, [...diff, '-p', '--full-index'], endingIn(this.#end)),
      read: new Pipe(place, ['cat-file', '--batch'], objectFraming),
      size: new Pipe(place, ['cat-file', '--batch-check=%(objectsize)'], endingIn('\n')),
      write: new Pipe(place, ['mktree', '--batch', '-z', '--missing'], endingIn('\n')),
    };
  }

  diff(from: string, to: string): Promise<Diff> {
    return remember(this.#diffs, from + to, async () => {
      const rows = (await this.#compare('diff', from, to)).matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/gy);
      const entry = (mode = '', id = '') => (mode === '000000' ? undefined : { mode, id });
      return new Map(
        rows.map(([, was, is, old, id, path = '']) => [path, { from: entry(was, old), to: entry(is, id) }]),
      );
    });
  }

  patch(from: string, to: string): Promise<Patch> {
    return remember(this.#patches, from + to, async () => parsePatch(await this.#compare('patch', from, to)));
  }

  async read(id: string): Promise<Buffer> {
    const reply = await this.#pipes.read.ask(`${id}\n`);
    const start = reply.indexOf('\n') + 1;
    if (start === reply.length) throw gitFailed('cat-file', reply.toString());
    return reply.subarray(start, -1);
  }

  async size(id: string): Promise<number> {
    return Number((await this.#pipes.size.ask(`${id}\n`)).toString());
  }

  async writeBlob(content: Buffer): Promise<string> {
    return (await this.repo.bytes(['hash-object', '-w', '--stdin', '--no-filters'], content)).toString().trim();
  }

  /** The file or folder at a path. */
  async entry(tree: string, path: string): Promise<Entry | undefined> {
    let entry: Entry | undefined = { mode: FOLDER, id: tree };
    for (const name of path.split('/'))
      entry = entry?.mode === FOLDER ? (await this.#list(entry.id)).get(name) : undefined;
    return entry;
  }

  /** A tree with these edits. What is written replaces any file or folder in its way. */
  async edit(tree: string, edits: Edits): Promise<string> {
    const entries = await this.#list(tree);
    const deeper = new Map<string, [string, Entry | undefined][]>();
    const written = new Set<string>();
    for (const [path, entry] of edits) {
      const [name = '', ...rest] = path.split('/');
      if (rest.length > 0) {
        if (!deeper.has(name)) deeper.set(name, []);
        deeper.get(name)?.push([rest.join('/'), entry]);
      } else if (entry) {
        entries.set(name, entry);
        written.add(name);
      } else if (entries.get(name)?.mode !== FOLDER) entries.delete(name);
    }
    for (const [name, inner] of deeper) {
      if (written.has(name)) continue;
      const folder = entries.get(name)?.mode === FOLDER ? entries.get(name) : undefined;
      const id = await this.edit(folder?.id ?? EMPTY_TREE, inner);
      if (id !== EMPTY_TREE) entries.set(name, { mode: FOLDER, id });
      else if (folder) entries.delete(name);
    }
    if (entries.size === 0) return EMPTY_TREE;
    const typeOf = (mode: string) => (mode === FOLDER ? 'tree' : mode === '160000' ? 'commit' : 'blob');
    const rows = [...entries].map(([name, { mode, id }]) => `${mode} ${typeOf(mode)} ${id}\t${name}\0`);
    return (await this.#pipes.write.ask(`${rows.join('')}\0`)).toString().trim();
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#pipes).map((pipe) => pipe.close()));
  }

  async #compare(pipe: 'diff' | 'patch', from: string, to: string): Promise<string> {
    if (from === to) return '';
    const request = `${from} ${to}\n`;
    const reply = (await this.#pipes[pipe].ask(request + this.#end)).toString('latin1');
    // A tree that cannot be read gives no header, and must not pass for one that has no differences.
    if (!reply.startsWith(request)) throw gitFailed('diff-tree', `cannot compare ${request}`);
    return reply.slice(request.length, -this.#end.length);
  }

  async #list(tree: string): Promise<Map<string, Entry>> {
    const entries = new Map<string, Entry>();
    const bytes = tree === EMPTY_TREE ? Buffer.alloc(0) : await this.read(tree);
    for (let at = 0; at < bytes.length; ) {
      const space = bytes.indexOf(32, at);
      const end = bytes.indexOf(0, space);
      const mode = bytes.toString('latin1', at, space).replace(/^0/, '');
      entries.set(bytes.toString('latin1', space + 1, end), { mode, id: bytes.toString('hex', end + 1, end + 21) });
      at = end + 21;
    }
    return entries;
  }
}
