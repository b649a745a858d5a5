import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';

// Files are read synchronously, which costs a fraction of a stream for each, with a pause before every read.

/** By name, in bytes: a file's name need not be valid UTF-8. */
export type Snapshot = { name: Buffer; shape: string; content: string; entries: Snapshot }[];

const chunk = Buffer.alloc(2 ** 20);
const within = (dir: Buffer, name: Buffer) => Buffer.concat([dir, Buffer.from('/'), name]);

function shapeOf(stats: Stats): string {
  if (stats.isFile()) return `file ${stats.size} ${stats.mode & 0o100}`;
  return stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other';
}

async function contentOf(path: Buffer, stats: Stats): Promise<string> {
  if (stats.isSymbolicLink()) return readlinkSync(path, 'hex');
  if (!stats.isFile()) return '';
  const hash = createHash('sha256');
  const file = openSync(path, 'r');
  try {
    for (let at = 0; at < stats.size; at += chunk.length) {
      await nextTurn();
      hash.update(chunk.subarray(0, readSync(file, chunk, { position: at })));
    }
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}

/** What a fresh checkout holds, all of which is tracked. Its `.git` is never read: the jail can write to it. */
export async function snapshot(dir: Buffer): Promise<Snapshot> {
  const taken: Snapshot = [];
  for (const name of readdirSync(dir, 'buffer')) {
    if (name.toString() === '.git') continue;
    const path = within(dir, name);
    const stats = lstatSync(path);
    const entries = stats.isDirectory() ? await snapshot(path) : [];
    taken.push({ name, shape: shapeOf(stats), content: await contentOf(path, stats), entries });
  }
  return taken;
}

async function isStill(path: Buffer, { shape, content }: Snapshot[number]): Promise<boolean> {
  const stats = lstatSync(path);
  return shapeOf(stats) === shape && (await contentOf(path, stats)) === content;
}

/** The paths that differ from a snapshot. It enters only what is still a real folder, so no link leads it outside. */
export async function changedSince(before: Snapshot, dir: Buffer): Promise<string[]> {
  const changed: string[] = [];
  for (const entry of before) {
    const path = within(dir, entry.name);
    if (!(await isStill(path, entry).catch(() => false))) changed.push(entry.name.toString());
    else for (const inner of await changedSince(entry.entries, path)) changed.push(`${entry.name}/${inner}`);
  }
  return changed;
}
