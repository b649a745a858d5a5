import type { History } from './changes.ts';
import { ancestry, type Commit, EMPTY_TREE, firstParents, isMerge } from './commits.ts';
import { isDelivery, writeCommit } from './delivery.ts';
import type { Merger, Span } from './merger.ts';
import { gitFailed, tryGit } from './process.ts';
import type { Trees } from './trees.ts';
import type { Fork } from './types.ts';

/** One edit to carry: a commit, the edits made inside a merge, or several commits that cannot be separated. */
export interface Step extends Span {
  commits: [Commit, ...Commit[]];
}

export interface Tools {
  trees: Trees;
  merger: Merger;
}

export const spanOf = (commit: Commit, history: Pick<History, 'graph'>): Span => ({
  from: commit.parents[0] ? history.graph.get(commit.parents[0]).tree : EMPTY_TREE,
  to: commit.tree,
});

/**
 * Lays a branch's own commits in a line. Each step starts at the tree where the last one ended, the first at
 * upstream's tree, and the last ends at the branch's: so whatever the history, no edit is left out.
 */
export async function lineUp(fork: Fork, history: History, tools: Tools): Promise<Step[]> {
  const { own, graph } = history;
  const line = firstParents(fork.tip, own).reverse();
  if (line.length === 0) return [];
  const seen = new Set<string>();
  const sections = line.map((commit) => {
    const commits = ancestry([commit.id], (id) => (seen.has(id) ? undefined : own.get(id)));
    for (const { id } of commits) seen.add(id);
    return { commit, commits, footing: commits.flatMap(({ parents }) => parents.filter((id) => !own.has(id))) };
  });
  const footings = await independent(history, tools, [...new Set(sections.flatMap(({ footing }) => footing))]);
  // Everything up to the merge that brought the newest of upstream is replayed on that.
  const last = Math.max(0, ...footings.map((id) => sections.findIndex(({ footing }) => footing.includes(id))));
  const early = sections.splice(0, last + 1);
  sections.unshift({
    commit: (early.at(-1) as (typeof early)[number]).commit,
    commits: carriedFirst(
      early.flatMap(({ commits }) => commits),
      history,
    ),
    footing: [],
  });

  // A base can have years of history that the others lack, which git walks at each merge that it is part of.
  footings.sort((one, other) => Number(one === fork.base) - Number(other === fork.base));
  let tree = footings.length > 0 ? await joined(history, tools, footings) : graph.get(fork.base).tree;
  const parts = sections.map(({ commit, commits }) => {
    const from = tree;
    tree = commit.tree;
    return commits.length === 1 && !isMerge(commit)
      ? [{ commits: [commit], from, to: commit.tree } satisfies Step]
      : separate({ from, to: commit.tree }, commits, history, tools);
  });
  return (await Promise.all(parts)).flat();
}

/** Commits pushed while a pull request was open were written on top of the changes that it carried. */
function carriedFirst(commits: Commit[], { resets }: History): Commit[] {
  const above = new Set(resets.filter(isDelivery).map(({ id }) => id));
  for (const { id, parents } of commits) if (parents.length === 1 && above.has(parents[0] ?? '')) above.add(id);
  return [...commits.filter(({ id }) => above.has(id)), ...commits.filter(({ id }) => !above.has(id))];
}

/** Those that no other one supersedes. Git cannot tell that of a carry that was squashed, so resets go first. */
async function independent({ superseded }: History, { trees }: Tools, commits: string[]): Promise<string[]> {
  const standing = commits.filter((id) => !superseded.has(id));
  return standing.length < 2 ? standing : trees.repo.lines(['merge-base', '--independent', ...standing]);
}

/** The tree of all the upstream commits that the branch stands on. Where they conflict, the branch has the answer. */
async function joined({ graph }: History, { trees: { repo } }: Tools, [first = '', ...others]: string[]) {
  let [commit, tree] = [first, graph.get(first).tree];
  // To find a merge base, git would walk the whole history before it came to a commit older than its parents.
  const date = Math.max(...[first, ...others].map((id) => graph.get(id).committedAt)) + 1;
  for (const other of others) {
    const args = ['merge-tree', '--write-tree', '--allow-unrelated-histories', commit, other];
    const { code, stdout, stderr } = await tryGit(repo.place, args);
    if (code > 1) throw gitFailed('merge-tree', stderr);
    tree = stdout.toString('latin1', 0, 40);
    commit = await writeCommit(repo, tree, [commit, other], date);
  }
  return tree;
}

/** Replays commits that merges brought together. Those that conflict go as one with all that share a file with them. */
async function separate(whole: Span, commits: Commit[], history: History, tools: Tools): Promise<Step[]> {
  const { trees, merger } = tools;
  const plain = commits.filter((commit) => !isMerge(commit));
  const knots: Knot[] = [];
  let steps: Step[];
  let tree: string;
  for (let free = plain; ; ) {
    [steps, tree] = [[], whole.from];
    const tried: { commit: Commit; from: string; to: string; conflicts?: string[] }[] = [];
    for (const commit of free) {
      const merge = await merger.apply(spanOf(commit, history), tree);
      tried.push({ commit, from: tree, to: merge.tree, conflicts: merge.clean ? undefined : [...merge.files.keys()] });
      if (!merge.clean) continue;
      steps.push({ commits: [commit], from: tree, to: merge.tree });
      tree = merge.tree;
    }
    if (steps.length === free.length) break;
    const found = await Promise.all(
      tried.map(async ({ commit, from, to, conflicts }) => {
        const { from: parent } = spanOf(commit, history);
        const diffs = await Promise.all([trees.diff(parent, commit.tree), trees.diff(from, to)]);
        const paths = new Set([...diffs.flatMap((diff) => [...diff.keys()]), ...(conflicts ?? [])]);
        return { commits: new Set([commit]), paths, stuck: conflicts !== undefined };
      }),
    );
    knots.splice(0, knots.length, ...tie([...knots, ...found]));
    free = free.filter((commit) => !knots.some((knot) => knot.commits.has(commit)));
  }

  const left = await trees.diff(tree, whole.to);
  for (const knot of knots) {
    const edits = [...left].filter(([path]) => knot.paths.has(path)).map(([path, { to }]) => [path, to] as const);
    const to = await trees.edit(tree, edits);
    steps.push({ commits: plain.filter((commit) => knot.commits.has(commit)) as Step['commits'], from: tree, to });
    tree = to;
  }
  if (tree === whole.to) return steps;
  const span = { from: tree, to: whole.to };
  return [...steps, { commits: [await editedIn(span, commits.filter(isMerge), history, trees)], ...span }];
}

interface Knot {
  commits: Set<Commit>;
  paths: Set<string>;
  stuck: boolean;
}

/** Joins all that share a file, and keeps the groups that hold a conflict. */
function tie(parts: Knot[]): Knot[] {
  const byPath = new Map<string, Knot[]>();
  for (const part of parts) for (const path of part.paths) byPath.get(path)?.push(part) ?? byPath.set(path, [part]);
  const loose = new Set(parts);
  return parts.flatMap((first) => {
    if (!first.stuck || !loose.delete(first)) return [];
    const knot = { commits: new Set(first.commits), paths: new Set(first.paths), stuck: true };
    for (const path of knot.paths) {
      for (const part of byPath.get(path)?.filter((each) => loose.delete(each)) ?? []) {
        for (const commit of part.commits) knot.commits.add(commit);
        for (const other of part.paths) knot.paths.add(other);
      }
    }
    return [knot];
  });
}

/** The newest merge that has one of these files unlike any of its parents, else the newest merge. */
async function editedIn(span: Span, merges: Commit[], { graph }: History, trees: Trees): Promise<Commit> {
  const paths = [...(await trees.diff(span.from, span.to)).keys()];
  for (const merge of merges.length > 1 ? merges.toReversed() : []) {
    const diffs = await Promise.all(merge.parents.map((id) => trees.diff(graph.get(id).tree, merge.tree)));
    if (paths.some((path) => diffs.every((diff) => diff.has(path)))) return merge;
  }
  return merges.at(-1) as Commit;
}
