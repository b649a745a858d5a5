import { lstat, readdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { limits } from '../../proto/limits.ts';

/** A branch's files, wherever they are kept. */
export interface Files {
  /** The names in its top folder or, when `deep`, every file's path. */
  list(deep?: boolean): Promise<readonly string[]>;
  /** Nothing, if there is no such file. */
  read(path: string): Promise<Uint8Array | string | undefined>;
}

export async function textOf(files: Files, path: string): Promise<string> {
  const content = await files.read(path);
  return new TextDecoder().decode(typeof content === 'string' ? Buffer.from(content) : content);
}

/** A regular file inside `dir`. A checkout is untrusted, so a link that leads out of it gives nothing. */
export async function readWithin(dir: string, path: string): Promise<Buffer | undefined> {
  const real = await realpath(join(dir, path)).catch(() => undefined);
  if (!real?.startsWith(`${await realpath(dir)}/`)) return;
  const stats = await lstat(real);
  return stats.isFile() && stats.size <= limits.jail.fileBytes ? readFile(real) : undefined;
}

export const filesIn = (dir: string): Files => ({
  list: (recursive) => readdir(dir, { recursive }),
  read: (path) => readWithin(dir, path),
});

/** A manifest that does not parse counts as empty: its own tool says what is wrong with it. */
export function parsedOrEmpty(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch {
    return {};
  }
}
