import { ancestry, type Commit, firstParents, readGraph } from './commits.ts';
import { isRestore } from './delivery.ts';
import { Merger } from './merger.ts';
import type { Repository } from './repository.ts';
import type { Landing } from './types.ts';

export interface LandingQuery {
  /** The copy's branch now. */
  tip: string;
  /** The branch as it was carried, and the carried commit. */
  delivered: { tip: string; commit: string };
  /** The commit that the forge says its merge made. */
  mergeCommit?: string;
}

/** Finds where a delivered carry reached the branch, by a fast-forward, a merge, a squash or a rebase. */
export async function findLanding(
  repo: Repository,
  { tip, delivered, mergeCommit }: LandingQuery,
): Promise<Landing | undefined> {
  if (tip === delivered.tip) return undefined;
  const head = delivered.commit;
  if (tip === head) return { head, commit: head, parent: delivered.tip, sameTree: true };
  const graph = await readGraph(repo, [tip, head], [delivered.tip]);
  const line = firstParents(tip, graph.range).reverse();
  const tested = graph.get(head).tree;
  const landing = (commit: Commit, parent = commit.parents[0] ?? delivered.tip): Landing => ({
    head,
    commit: commit.id,
    parent,
    sameTree: commit.tree === tested,
  });

  const above = new Set([head]);
  for (const { id, parents } of graph.range.values()) if (parents.some((parent) => above.has(parent))) above.add(id);
  const merge = line.find(({ id }) => above.has(id));
  if (merge) return landing(merge);

  // A branch that was rewritten has its own story, unless the forge says that it merged this one.
  const named = line.findIndex(({ id }) => id === mergeCommit);
  const continues = ancestry([tip], (id) => graph.range.get(id)).some(({ parents }) => parents.includes(delivered.tip));
  if (!continues && named < 0) return undefined;

  // A squash or a rebase leaves no ancestry, but it does leave the tree that a merge would have had.
  const restore = line.find((commit) => isRestore(commit, delivered.tip));
  const span = { from: graph.get(delivered.tip).tree, to: tested };
  const merger = new Merger(repo, tested);
  try {
    for (const [at, first] of line.entries()) {
      const [parent] = first.parents;
      if (!parent) continue;
      const { clean, tree } = await merger.apply(span, graph.get(parent).tree);
      if (!clean || (tree === graph.get(parent).tree && tree !== first.tree)) continue;
      const last = (first === restore ? line.slice(at) : [first]).find((commit) => commit.tree === tree);
      if (last) return landing(last, parent);
    }
  } finally {
    await merger.close();
  }

  // The pull request was edited, or met a conflict, on its way in.
  const start = restore && line.indexOf(restore) <= named ? restore : undefined;
  const found = line[named] ?? line.find(({ tree }) => tree === tested);
  return found && landing(found, (start ?? found).parents[0]);
}
