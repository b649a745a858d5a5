import { randomBytes } from 'node:crypto';
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { tryLock } from './lock.ts';

/** What running.json says of the Graft that is using a data folder. */
export interface Running {
  /** The supervisor's. */
  pid: number;
  url: string;
  /** Where its API listens, if it runs one. */
  listens?: { host: string; port: number };
  databaseUrl: string;
  temporalAddress?: string;
  temporalUiUrl?: string;
  /** Each child's, by name: postgres, temporal, api, worker. */
  pids: Record<string, number>;
  /** When each child started, to tell it from a later process with the same pid. */
  births: Record<string, string | undefined>;
}

/** A path as its user means it: npm runs scripts away from where it was called, and no shell expands a quoted ~. */
export const typedPath = (path: string): string =>
  resolve(
    process.env.INIT_CWD ?? '',
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );

function defaultPath(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/graft');
  return join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'graft');
}

/** Where one Graft keeps its database, its key and Temporal's file. */
export class DataFolder {
  readonly path: string;

  constructor(setting = defaultPath()) {
    this.path = typedPath(setting);
  }

  file(name: string): string {
    return join(this.path, name);
  }

  create(): void {
    try {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      accessSync(this.path, constants.W_OK);
    } catch (error) {
      const next = 'Set GRAFT_DATA_DIR to a folder that you can write.';
      throw new Refusal('invalid_input', `Cannot use the data folder ${this.path} (${messageOf(error)}). ${next}`);
    }
  }

  /** Creates the folder and takes it for this process. False if another has it. */
  tryTake(): boolean {
    this.create();
    return tryLock(this.file('lock'));
  }

  /** Says so if the folder's disk is too full for Graft to run. */
  shortage(): string | undefined {
    const { bavail, bsize } = statfsSync(this.path);
    if (bavail * bsize >= limits.data.freeBytes) return undefined;
    const [free, needed] = [bavail * bsize, limits.data.freeBytes].map((bytes) => Math.floor(bytes / 2 ** 20));
    return `The disk of ${this.path} is full: ${free} MB are free, and Graft needs ${needed}. Free some space.`;
  }

  take(next: string): void {
    if (this.tryTake()) return;
    const other = this.running();
    const where = other ? ` (pid ${other.pid}, at ${other.url})` : '';
    throw new Refusal('wrong_state', `Graft is already running on the data folder ${this.path}${where}. ${next}`);
  }

  read(name: string): string | undefined {
    return existsSync(this.file(name)) ? readFileSync(this.file(name), 'utf8').trim() : undefined;
  }

  /** Writes a private file whole or not at all. */
  write(name: string, content: string): void {
    const draft = this.file(`${name}.new`);
    writeFileSync(draft, `${content}\n`, { mode: 0o600, flush: true });
    renameSync(draft, this.file(name));
  }

  remove(name: string): void {
    rmSync(this.file(name), { force: true, recursive: true });
  }

  /** The secret in a file, made on first use. */
  secret(name: string): string {
    const kept = this.read(name);
    if (kept) return kept;
    const made = randomBytes(32).toString('base64url');
    this.write(name, made);
    return made;
  }

  running(): Running | undefined {
    const text = this.read('running.json');
    return text ? JSON.parse(text) : undefined;
  }
}
