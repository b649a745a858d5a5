import { type Framing, Pipe } from './pipe.ts';
import type { Repository } from './repository.ts';
import type { Entry } from './trees.ts';

/** The step from one tree to another. */
export interface Span {
  from: string;
  to: string;
}

export interface Merge {
  clean: boolean;
  /** With markers in it, unless clean. */
  tree: string;
  /** The versions of each conflicting path. */
  files: Map<string, { before?: Entry; release?: Entry; changed?: Entry }>;
  notes: { type: string; paths: string[]; text: string }[];
}

const STAGES = ['before', 'release', 'changed'] as const;

/** Reads one reply of `merge-tree --stdin`, if it is all there. No field is empty but those that end a section. */
function parseMerge(bytes: Buffer): { merge: Merge; length: number } | undefined {
  if (bytes.at(-1) !== 0) return undefined;
  let length = 0;
  let whole = true;
  const next = () => {
    const end = bytes.indexOf(0, length);
    if (end < 0) whole = false;
    const field = end < 0 ? '' : bytes.toString('latin1', length, end);
    if (end >= 0) length = end + 1;
    return field;
  };
  const merge: Merge = { clean: next() === '1', tree: next(), files: new Map(), notes: [] };
  for (let row = next(); row; row = next()) {
    const [mode = '', id = '', stage] = row.split(/[ \t]/, 3);
    const path = row.slice(row.indexOf('\t') + 1);
    merge.files.set(path, { ...merge.files.get(path), [STAGES[Number(stage) - 1] ?? 'before']: { mode, id } });
  }
  for (let count = merge.clean ? '' : next(); count; count = next()) {
    // Advice about submodules can come before the count.
    const paths = Array.from({ length: Number(/\d*$/.exec(count)?.[0]) }, next);
    merge.notes.push({ paths, type: next(), text: next() });
  }
  return whole ? { merge, length } : undefined;
}

const framing: Framing = (bytes) => parseMerge(bytes)?.length;

/** Three-way merges of trees, all in one process. */
export class Merger {
  readonly #pipe: Pipe;

  /** A bare repository has no `.gitattributes`, so they are read from the tree `attributes`. */
  constructor({ place }: Repository, attributes: string) {
    const env = { ...place.env, GIT_ATTR_SOURCE: attributes };
    const config = { ...place.config, 'merge.directoryRenames': 'true' };
    this.#pipe = new Pipe({ ...place, env, config }, ['merge-tree', '--stdin'], framing);
  }

  /** Makes in the tree `onto` the edits that lead from one tree to another. */
  async apply({ from, to }: Span, onto: string): Promise<Merge> {
    const tree = from === onto ? to : from === to || to === onto ? onto : undefined;
    if (tree) return { clean: true, tree, files: new Map(), notes: [] };
    const reply = await this.#pipe.ask(`${from} -- ${onto} ${to}\n`);
    return (parseMerge(reply) as { merge: Merge }).merge;
  }

  /** Whether a tree already has those edits. */
  async contains(span: Span, tree: string): Promise<boolean> {
    const merge = await this.apply(span, tree);
    return merge.clean && merge.tree === tree;
  }

  close(): Promise<void> {
    return this.#pipe.close();
  }
}
