import { Refusal } from '../../proto/errors.ts';
import { divideHistory, type History, readFork } from './changes.ts';
import { ancestry, changeOf, type Graph, isMerge, readGraph } from './commits.ts';
import { writeDelivery } from './delivery.ts';
import { Merger, type Span } from './merger.ts';
import { replay } from './replay.ts';
import type { Repository } from './repository.ts';
import { lineUp, type Tools } from './series.ts';
import { Settler } from './settle.ts';
import { RUNNER_FILES, testCommandsOf } from './test-settings.ts';
import { isFile, Trees } from './trees.ts';
import type { Carry, CarryInput, ChangeReport } from './types.ts';
import { Upstream } from './upstream.ts';

/**
 * Carries a copy's changes onto a release, or says all that stands in the way. It reads nothing but its input and
 * those commits, so it can run again anywhere and give the same commit.
 */
export async function carry(repo: Repository, input: CarryInput): Promise<Carry> {
  const { base, tip, release, decisions = [], commands = [] } = input;
  const [forkGraph, graph] = await Promise.all([readFork(repo, input), readGraph(repo, [release.commit], [base])]);
  const history = divideHistory(input, forkGraph, { release: release.commit, graph });
  const releaseCommit = graph.get(release.commit);
  const [baseTree, tipTree] = [graph.get(base).tree, forkGraph.get(tip).tree];

  const trees = new Trees(repo);
  const ownMerger = new Merger(repo, tipTree);
  let merger: Merger | undefined;
  try {
    const own = { trees, merger: ownMerger };
    const attributes = await attributesFor({ from: baseTree, to: tipTree }, releaseCommit.tree, own);
    merger = new Merger(repo, attributes);
    const tools = { trees, merger };
    const [steps, upstream, scripts] = await Promise.all([
      lineUp(input, history, own),
      Upstream.read(graph, history, tools),
      decisions.length > 0 ? commandsIn([tipTree, releaseCommit.tree], commands, trees) : [],
    ]);
    const settler = new Settler(trees, decisions, [...scripts, ...commands]);
    const { results, stops, approvals, tree } = await replay(steps, history, settler, {
      ...tools,
      upstream,
      release,
      releaseCommit,
    });

    const report = (carried?: Map<unknown, string>) =>
      results.flatMap((result) =>
        result.commits.map(
          (commit): ChangeReport => ({
            ...changeOf(commit),
            ...result.outcome,
            decisions: result.decisions,
            ...(carried?.has(result) && { carried: carried.get(result) }),
            ...(result.commits.length > 1 && { group: result.commits[0].id }),
          }),
        ),
      );
    const changes = report();
    checkAccounts(history, changes, stops.length);
    if (stops.length > 0) return { state: 'stuck', changes, stops };

    const landed = results.filter(({ outcome }) => outcome.outcome !== 'dropped');
    const restored = await sharedTree(repo, input, forkGraph, graph);
    const delivery = { tip: forkGraph.get(tip), release, releaseCommit, restored, steps: landed };
    const [start, ...commits] = await writeDelivery(repo, delivery);
    const carried = new Map(landed.map((result, at) => [result, commits[at] as string]));
    return { state: 'carried', changes: report(carried), commit: commits.at(-1) ?? start, tree, start, approvals };
  } finally {
    await Promise.all([trees.close(), ownMerger.close(), merger?.close()]);
  }
}

/**
 * The tree of the last upstream commit in the branch's history, as a rule the old release's. A rebase-merge replays
 * every upstream commit that the branch lacks, so they must find the tree that they began at.
 */
async function sharedTree(repo: Repository, { base, tip, release }: CarryInput, fork: Graph, upstream: Graph) {
  const had = ancestry([tip], (id) => fork.range.get(id));
  // `git merge-base` can take seconds on a long history, so it is asked only when the base came by a squash or rebase.
  if (tip !== base && !had.some(({ parents }) => parents.includes(base))) {
    return repo.treeOf((await repo.mergeBase(tip, release.commit)) ?? base);
  }
  const ids = new Set(had.map(({ id }) => id));
  const theirs = [...upstream.range.values()];
  const below = theirs.flatMap(({ parents }) => parents.filter((id) => !upstream.range.has(id)));
  const [newest] = below.map(upstream.get).sort((one, other) => other.committedAt - one.committedAt);
  const merged = theirs.findLast(({ id }) => ids.has(id));
  return (merged ?? (newest && !below.includes(base) ? newest : upstream.get(base))).tree;
}

/** A tree with the release's attribute files, and the copy's edits to them. */
async function attributesFor(fork: Span, release: string, { trees, merger }: Tools): Promise<string> {
  const edited = [...(await trees.diff(fork.from, fork.to))].filter(([path]) => /(^|\/)\.gitattributes$/.test(path));
  if (edited.length === 0) return release;
  const to = await trees.edit(
    fork.from,
    edited.map(([path, entry]) => [path, entry.to]),
  );
  // Where they conflict, git skips the markers and both sides' lines hold.
  return (await merger.apply({ from: fork.from, to }, release)).tree;
}

/** What the tests run, by the manifests and Makefiles of these trees. */
async function commandsIn(roots: string[], own: readonly string[], trees: Trees): Promise<string[]> {
  const read = async (root: string, path: string) => {
    const entry = await trees.entry(root, path);
    return entry && isFile(entry) ? testCommandsOf(path, await trees.read(entry.id), own) : [];
  };
  return (await Promise.all(roots.flatMap((root) => RUNNER_FILES.map((path) => read(root, path))))).flat();
}

/** The last guard against lost work: every commit is reported once, and a stuck one always has a stop to answer. */
function checkAccounts({ own, taken }: History, changes: ChangeReport[], stops: number): void {
  const reported = new Set(changes.map(({ commit }) => commit));
  const lost = [...own.values(), ...taken].find((commit) => !isMerge(commit) && !reported.has(commit.id));
  const stranded = stops === 0 && changes.some(({ outcome }) => outcome === 'stuck');
  if (lost || stranded || reported.size !== changes.length) {
    throw new Refusal('internal', 'Graft could not account for every change, so it moved nothing. Please report this.');
  }
}
