import { simpleGit } from 'simple-git';
import { readGraph } from './commits.ts';
import { environmentOf, gitFailed, type Place, runGit, tryGit } from './process.ts';

export const isCommitId = (text: string): boolean => /^[0-9a-f]{40}$/.test(text);
export const short = (commit: string): string => commit.slice(0, 10);

/** Reads a repository: a copy's cache, or a person's own checkout with whatever git they have. */
export class Repository {
  readonly place: Place;

  constructor(place: Place) {
    this.place = place;
  }

  /** For commands that print a little text. simple-git waits 50 ms on one that prints none, and mangles bytes. */
  async text(...args: string[]): Promise<string> {
    const env = environmentOf(this.place);
    const git = simpleGit({
      baseDir: this.place.cwd,
      abort: this.place.signal,
      trimmed: true,
      completion: { onClose: true, onExit: false },
      allowEnvironment: Object.keys(env),
      allowConfig: ['core.attributesFile', 'core.looseCompression', 'maintenance.auto'],
      // These settings are Graft's own, and each turns its feature off.
      unsafe: {
        allowUnsafeConfigEnvCount: true,
        allowUnsafeFsMonitor: true,
        allowUnsafeHooksPath: true,
        allowUnsafeProtocolOverride: true,
        allowUnsafeTemplateDir: true,
      },
      // It takes a failure that says nothing for a success.
      errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : Buffer.from(`status ${exitCode}`)),
    });
    try {
      return await git.env(env).raw(args);
    } catch (error) {
      this.place.signal?.throwIfAborted();
      throw gitFailed(args[0], (error as Error).message);
    }
  }

  bytes(args: readonly string[], input?: Buffer | string): Promise<Buffer> {
    return runGit(this.place, args, input);
  }

  async lines(args: readonly string[], input?: Buffer | string): Promise<string[]> {
    return (await this.bytes(args, input)).toString().split('\n').filter(Boolean);
  }

  /** The commit that a name stands for, if any. */
  async resolve(name: string): Promise<string | undefined> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`];
    const { code, stdout } = await tryGit(this.place, args);
    return code === 0 ? stdout.toString().trim() : undefined;
  }

  async has(commit: string): Promise<boolean> {
    return (await this.resolve(commit)) !== undefined;
  }

  treeOf(commit: string): Promise<string> {
    return this.text('rev-parse', '--verify', '--end-of-options', `${commit}^{tree}`);
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.#mergeBase('--is-ancestor', ancestor, commit)) !== undefined;
  }

  /** The newest commit that both descend from, if they share any history. */
  mergeBase(one: string, other: string): Promise<string | undefined> {
    return this.#mergeBase(one, other);
  }

  async readFile(commit: string, path: string): Promise<Buffer | undefined> {
    const { code, stdout, stderr } = await tryGit(this.place, ['cat-file', 'blob', `${commit}:${path}`]);
    if (code === 0) return stdout;
    if (await this.has(commit)) return undefined;
    throw gitFailed('cat-file', stderr);
  }

  async listFiles(commit: string): Promise<string[]> {
    const names = await this.bytes(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]);
    return names.toString().split('\0').filter(Boolean);
  }

  /** The files that a commit changes from its first parent. */
  async filesOf(commit: string): Promise<string[]> {
    const args = ['diff-tree', '-r', '-z', '--name-only', '--no-commit-id', '--root', '--diff-merges=first-parent'];
    return (await this.bytes([...args, commit])).toString().split('\0').filter(Boolean);
  }

  /** The messages of the commits that `to` has and `from` lacks, oldest first. */
  async messagesBetween(from: string, to: string): Promise<{ commit: string; message: string }[]> {
    const { range } = await readGraph(this, [to], [from]);
    return [...range.values()].map(({ id, message }) => ({ commit: id, message }));
  }

  /** A patch for a person to read. */
  async diff(from: string, to: string, pathspecs: readonly string[] = []): Promise<string> {
    return (await this.bytes(['diff-tree', '-r', '-p', '-M', from, to, '--', ...pathspecs])).toString();
  }

  async #mergeBase(...args: string[]): Promise<string | undefined> {
    const { code, stdout, stderr } = await tryGit(this.place, ['merge-base', ...args]);
    if (code > 1) throw gitFailed('merge-base', stderr);
    return code === 0 ? stdout.toString().trim() : undefined;
  }
}
