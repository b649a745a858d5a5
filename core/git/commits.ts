import { isUtf8 } from 'node:buffer';
import { gitFailed, type Place, runGit } from './process.ts';
import { readReason, subjectOf } from './reasons.ts';
import type { Change } from './types.ts';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  /** `Name <address> seconds zone`, and the message: bytes, one to a character. */
  author: string;
  rawMessage: string;
  encoding?: string;
  committedAt: number;
  message: string;
  subject: string;
}

function decode(raw: string, encoding?: string): string {
  const bytes = Buffer.from(raw, 'latin1');
  try {
    if (encoding) return new TextDecoder(encoding).decode(bytes);
  } catch {
    // An encoding that is not known reads as if none were named.
  }
  return isUtf8(bytes) ? bytes.toString() : raw;
}

function parseCommit(id: string, raw: string): Commit {
  const end = raw.includes('\n\n') ? raw.indexOf('\n\n') : raw.length;
  const headers = raw.slice(0, end).split('\n');
  const all = (name: string) =>
    headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const [encoding] = all('encoding');
  const rawMessage = raw.slice(end + 2);
  const message = decode(rawMessage, encoding);
  return {
    id,
    tree: all('tree')[0] ?? EMPTY_TREE,
    parents: all('parent'),
    author: all('author')[0] ?? '',
    rawMessage,
    encoding,
    committedAt: secondsOf(all('committer')[0] ?? ''),
    message,
    subject: subjectOf(message),
  };
}

const secondsOf = (identity: string) => Number(/> (\d{1,12}) \S+$/.exec(identity)?.[1] ?? 0);

export async function readCommits({ place }: { place: Place }, ids: readonly string[]): Promise<Map<string, Commit>> {
  const commits = new Map<string, Commit>();
  if (ids.length === 0) return commits;
  const bytes = await runGit(place, ['cat-file', '--batch'], `${ids.join('\n')}\n`);
  for (let at = 0; at < bytes.length; ) {
    const start = bytes.indexOf('\n', at) + 1;
    const [id = '', type, size] = bytes.toString('latin1', at, start - 1).split(' ');
    if (type !== 'commit') throw gitFailed('cat-file', `${id} is not a commit that was fetched`);
    commits.set(id, parseCommit(id, bytes.toString('latin1', start, start + Number(size))));
    at = start + Number(size) + 1;
  }
  return commits;
}

/** Commits that were read together. `range` has parents before children; `get` knows their parents too. */
export interface Graph {
  range: Map<string, Commit>;
  get(id: string): Commit;
}

export async function readGraph({ place }: { place: Place }, heads: string[], without: string[]): Promise<Graph> {
  const revisions = [...heads, ...without.map((id) => `^${id}`)];
  const listed = await runGit(place, ['rev-list', '--topo-order', '--reverse', '--boundary', ...revisions, '--']);
  const rows = listed.toString().split('\n').filter(Boolean);
  const commits = await readCommits({ place }, [
    ...new Set([...rows.map((row) => row.replace('-', '')), ...heads, ...without]),
  ]);
  const get = (id: string) => {
    const commit = commits.get(id);
    if (!commit) throw gitFailed('rev-list', `the history is cut off at ${id}; fetch all of it`);
    return commit;
  };
  return { range: new Map(rows.filter((row) => !row.startsWith('-')).map((id) => [id, get(id)])), get };
}

/** What `heads` reach without leaving `within`, parents first and first parents before others. */
export function ancestry(heads: readonly string[], within: (id: string) => Commit | undefined): Commit[] {
  const order: Commit[] = [];
  const seen = new Set<string>();
  const stack: (string | Commit)[] = heads.toReversed();
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (typeof next !== 'string') order.push(next);
    else if (!seen.has(next)) {
      seen.add(next);
      const commit = within(next);
      if (commit) stack.push(commit, ...commit.parents.toReversed());
    }
  }
  return order;
}

/** From `head` down its first parents, newest first. */
export function firstParents(head: string, within: ReadonlyMap<string, Commit>): Commit[] {
  const line: Commit[] = [];
  for (let commit = within.get(head); commit; commit = within.get(commit.parents[0] ?? '')) line.push(commit);
  return line;
}

export const isMerge = (commit: Commit): boolean => commit.parents.length > 1;
export const writerOf = (commit: Commit): string => decode(commit.author.replace(/>[^>]*$/, '>'), commit.encoding);

export const changeOf = (commit: Commit): Change => ({
  commit: commit.id,
  subject: commit.subject,
  reason: readReason(commit.message),
  author: writerOf(commit),
  date: new Date(secondsOf(commit.author) * 1000).toISOString(),
  ...(isMerge(commit) && { merge: true }),
});
