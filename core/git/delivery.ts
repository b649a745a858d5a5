import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { type Commit, writerOf } from './commits.ts';
import { runGit } from './process.ts';
import type { Repository } from './repository.ts';
import { pathBytes } from './trees.ts';
import type { Tag } from './types.ts';

const GRAFT = 'Graft <graft@localhost>';

const restoreMessage = (release: string, tip: string) =>
  `Set the changes aside for ${release}\n\nThe commits after the release carry them again.\n\nGraft-Restore: ${tip}\n`;
const mergeMessage = (release: string) => `Move to ${release}\n\nGraft-Release: ${release}\n`;

/** Forges quote these messages in the commits that they write, so a trailer alone proves nothing. */
const wrote = ({ author, message }: Commit, expected: (release: string) => string) =>
  author.startsWith(GRAFT) && message === expected(/ (\S+)\n/.exec(message)?.[1] ?? '');

/** Whether a commit is the merge of a delivery. */
export const isDelivery = (commit: Commit): boolean => commit.parents.length === 2 && wrote(commit, mergeMessage);

/** Whether a commit starts a delivery, on `tip` if one is given. A rebase-merge keeps it, and loses the merge. */
export const isRestore = (commit: Commit, tip = commit.message.slice(-41, -1)): boolean =>
  wrote(commit, (release) => restoreMessage(release, tip));

/** A commit that only holds a tree. Its date is fixed, so that the same tree gives the same id. */
export async function writeCommit(repo: Repository, tree: string, parents: string[], date = 0): Promise<string> {
  const identity = `${GRAFT} ${date} +0000`;
  const headers = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${identity}`,
    `committer ${identity}`,
  ];
  const text = `${headers.join('\n')}\n\nCarry in progress\n`;
  return (await repo.bytes(['hash-object', '-t', 'commit', '-w', '--stdin'], text)).toString().trim();
}

/** What became of one step. */
export interface Carried {
  commits: readonly [Commit, ...Commit[]];
  tree: string;
}

export interface Delivery {
  tip: Commit;
  release: Tag;
  releaseCommit: Commit;
  /** The tree that upstream's new commits start from. */
  restored: string;
  steps: Carried[];
}

/** Changes that went as one keep every author and reason. Quoted, their trailers prove nothing about the whole. */
function messageOfGroup(commits: Carried['commits']): string {
  const parts = commits.map((commit) => {
    const quoted = commit.message.trim().replace(/^(?=.)/gm, '> ');
    return `From ${writerOf(commit)}, in ${commit.id}:\n\n${quoted}`;
  });
  const subject = `${commits[0].subject} (and ${commits.length - 1} more)`;
  const why = "Merges joined these changes in the copy's history, so they are carried as one.";
  return pathBytes(`${[subject, why, ...parts].join('\n\n')}\n`);
}

/**
 * Writes, on the copy's tip: a commit that restores upstream's old tree, a merge that has the release's tree, and
 * the changes. Returns the merge, then each change. Its dates come from its parents, so its ids never vary.
 */
export async function writeDelivery(repo: Repository, delivery: Delivery): Promise<[string, ...string[]]> {
  const { tip, release, releaseCommit, restored, steps } = delivery;
  const committer = `${GRAFT} ${Math.max(tip.committedAt, releaseCommit.committedAt) + 1} +0000`;
  const own = (message: string) => ({ author: committer, rawMessage: pathBytes(message), encoding: undefined });
  const commits = [
    { tree: restored, ...own(restoreMessage(release.name, tip.id)) },
    { tree: releaseCommit.tree, ...own(mergeMessage(release.name)) },
    ...steps.map(({ commits: [first, ...others], tree }) =>
      others.length === 0
        ? { ...first, tree }
        : { tree, author: first.author, rawMessage: messageOfGroup([first, ...others]), encoding: undefined },
    ),
  ];
  const ids: string[] = [];
  const objects = commits.map(({ tree, author, rawMessage, encoding }, at) => {
    const parents = [ids.at(-1) ?? tip.id, ...(at === 1 ? [release.commit] : [])];
    const headers = [
      `tree ${tree}`,
      ...parents.map((id) => `parent ${id}`),
      `author ${author}`,
      `committer ${committer}`,
      ...(encoding ? [`encoding ${encoding}`] : []),
    ];
    const object = Buffer.from(`${headers.join('\n')}\n\n${rawMessage}`, 'latin1');
    ids.push(createHash('sha1').update(`commit ${object.length}\0`).update(object).digest('hex'));
    return object;
  });
  await runGit(repo.place, ['index-pack', '--stdin'], packOf(objects));
  return ids.slice(1) as [string, ...string[]];
}

/** Commits as a pack. Unlike fast-import and commit-tree, it leaves every byte of an author or message alone. */
function packOf(commits: Buffer[]): Buffer {
  const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0');
  header.writeUInt32BE(commits.length, 8);
  const entries = commits.flatMap((commit) => {
    // The type (1, a commit) and four bits of the size, then seven more bits to a byte.
    const head = [0x10 | (commit.length & 0x0f)];
    for (let rest = commit.length >> 4; rest > 0; rest >>= 7) head.push(rest & 0x7f);
    return [Buffer.from(head.map((byte, at) => (at < head.length - 1 ? byte | 0x80 : byte))), deflateSync(commit)];
  });
  const pack = Buffer.concat([header, ...entries]);
  return Buffer.concat([pack, createHash('sha1').update(pack).digest()]);
}
