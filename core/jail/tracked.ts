import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';

/** By name, in bytes: a file's name need not be valid UTF-8. */
export type Snapshot = { name: Buffer; shape: string; content: string; entries: Snapshot }[];

const within = (dir: Buffer, name: Buffer) => Buffer.concat([dir, Buffer.from('/'), name]);

function shapeOf(stats: Stats): string {
  if (stats.isFile()) return `file ${stats.size} ${stats.mode & 0o100}`;
  return stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other';
}

async function contentOf(path: Buffer, stats: Stats): Promise<string> {
  if (stats.isSymbolicLink()) return readlink(path, 'hex');
  if (!stats.isFile()) return '';
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

/** What a fresh checkout holds, all of which is tracked. Its `.git` is never read: the jail can write to it. */
export async function snapshot(dir: Buffer): Promise<Snapshot> {
  const taken: Snapshot = [];
  for (const name of await readdir(dir, 'buffer')) {
    if (name.toString() === '.git') continue;
    const path = within(dir, name);
    const stats = await lstat(path);
    const entries = stats.isDirectory() ? await snapshot(path) : [];
    taken.push({ name, shape: shapeOf(stats), content: await contentOf(path, stats), entries });
  }
  return taken;
}

/** The paths that differ from a snapshot. It enters only what is still a real folder, so no link leads it outside. */
export async function changedSince(before: Snapshot, dir: Buffer): Promise<string[]> {
  const changed: string[] = [];
  for (const { name, shape, content, entries } of before) {
    const path = within(dir, name);
    const same = await lstat(path)
      .then(async (stats) => shapeOf(stats) === shape && (await contentOf(path, stats)) === content)
      .catch(() => false);
    if (!same) changed.push(name.toString());
    else for (const inner of await changedSince(entries, path)) changed.push(`${name}/${inner}`);
  }
  return changed;
}
