import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { ancestry, type Commit, changeOf, firstParents, type Graph, isMerge, readGraph, writerOf } from './commits.ts';
import { isDelivery, isRestore } from './delivery.ts';
import type { Repository } from './repository.ts';
import type { Change, Fork } from './types.ts';

/** A branch, divided into what is its own and what is upstream's. */
export interface History {
  graph: Graph;
  /** Its own commits, merges included, parents first. A landing has the parents of the merge that it stands for. */
  own: Map<string, Commit>;
  /** Commits whose tree is upstream's, so that nothing below them is a change any more. */
  resets: Commit[];
  /** All that lies below a reset. */
  superseded: Set<string>;
  /** Its own commits that are in the release's history. */
  taken: Commit[];
  /** Upstream's commits that the branch lacks, parents first. */
  fresh: Commit[];
}

export function divideHistory(fork: Fork, graph: Graph, upstream?: { release: string; graph: Graph }): History {
  const { base, tip, landing } = fork;
  const theirs = upstream?.graph.range ?? new Map<string, Commit>();
  const merged = ancestry([tip], (id) => graph.range.get(id)).some(({ id }) => id === landing?.head);
  const grafted = (id: string) => {
    const commit = graph.range.get(id);
    return commit && id === landing?.commit && !merged
      ? { ...commit, parents: [landing.parent, landing.head] }
      : commit;
  };
  const reached = ancestry([tip], grafted);
  const isUpstream = (id: string) => theirs.has(id) || !graph.range.has(id);
  const hasBase = tip === base || reached.some(({ parents }) => parents.includes(base));
  const resets = reached.filter((commit) => {
    if (theirs.has(commit.id)) return false;
    // A rebase-merge or an import brings the base's tree without its commit.
    if (!isMerge(commit)) return (!hasBase || isRestore(commit)) && commit.tree === graph.get(base).tree;
    const sources = isDelivery(commit) ? commit.parents.slice(1) : commit.parents.filter(isUpstream);
    return sources.some((id) => graph.get(id).tree === commit.tree);
  });
  const below = ancestry(
    resets.flatMap(({ parents }) => parents),
    grafted,
  );
  const superseded = new Set(below.map(({ id }) => id));
  const live = reached.filter((commit) => !superseded.has(commit.id) && !resets.includes(commit));
  const own = new Map(live.filter(({ id }) => !theirs.has(id)).map((commit) => [commit.id, commit]));
  if (own.size > limits.git.changes) {
    throw new Refusal(
      'too_large',
      `The branch has ${own.size} commits of its own, and Graft carries ${limits.git.changes}. Check its upstream and base.`,
    );
  }
  const had = new Set(reached.map(({ id }) => id));
  const fresh = [...theirs.values()].filter(({ id }) => !had.has(id));
  const taken = upstream ? takenWhole(tip, live, own, firstParents(upstream.release, theirs), theirs) : [];
  return { graph, own, resets, superseded, taken, fresh };
}

/** Of the commits that both histories have, those that came from the copy. */
function takenWhole(
  tip: string,
  live: Commit[],
  own: History['own'],
  releaseLine: Commit[],
  theirs: Graph['range'],
): Commit[] {
  const byId = new Map(live.map((commit) => [commit.id, commit]));
  const met = releaseLine.find(({ id }) => byId.has(id));
  const upstreamHad = new Set(ancestry(met ? [met.id] : [], (id) => theirs.get(id)).map(({ id }) => id));
  const line = new Set(firstParents(tip, byId).map(({ id }) => id));
  const writers = new Set(own.values().map(writerOf));
  return live.filter((commit) => {
    if (own.has(commit.id) || isMerge(commit)) return false;
    if (!upstreamHad.has(commit.id)) return true;
    // Upstream fast-forwarded to it, or the copy was branched after it: only its author can tell which.
    return line.has(commit.id) && (writers.size === 0 || writers.has(writerOf(commit)));
  });
}

/** The history that `divideHistory` needs. */
export async function readFork(repo: Repository, { base, tip, landing }: Fork): Promise<Graph> {
  return readGraph(repo, landing ? [tip, landing.head] : [tip], [base]);
}

/** A branch's own commits with their reasons, oldest first. It merges nothing, so any git can do it. */
export async function listChanges(repo: Repository, fork: Fork): Promise<Change[]> {
  const { own } = divideHistory(fork, await readFork(repo, fork));
  return [...own.values()].filter((commit) => !isMerge(commit)).map(changeOf);
}

/** A change without what a carry added to it. */
export const bareChange = ({ commit, subject, reason, author, date }: Change): Change => ({
  commit,
  subject,
  reason,
  author,
  date,
});
