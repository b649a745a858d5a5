import { limits } from '../../proto/limits.ts';
import type { History } from './changes.ts';
import { type Commit, type Graph, isMerge } from './commits.ts';
import type { Span } from './merger.ts';
import { covers, effectOf, inverse, type Patch, sameLines, textOf } from './patches.ts';
import { sourcesOf } from './reasons.ts';
import { spanOf, type Tools } from './series.ts';
import { type Diff, sameEntry } from './trees.ts';

/** An upstream commit that has a change, or that only looks as if it might. */
export type Match = { commit: Commit; kind: 'ancestor' | 'named' | 'same_patch' | 'contained' };
export type Likeness = { commit: Commit; kind: 'subject' | 'lines' | 'part' };

/** Backports gain a branch name in front, and merges a number behind. */
const gist = (subject: string) =>
  subject
    .replace(/^\[[^\]]*\]\s*/, '')
    .replace(/( \(#\d+\))+$/, '')
    .toLowerCase();

/** What the release has that the branch lacks, indexed for finding a change in it. */
export class Upstream {
  readonly #tools: Tools;
  readonly #graph: Graph;
  readonly #position: Map<Commit, number>;
  readonly #byPrefix: Map<string, Commit[]>;
  readonly #byGist: Map<string, Commit[]>;
  readonly #byPath = new Map<string, Commit[]>();
  readonly #diffs = new Map<Commit, Diff>();
  readonly #reverts: Commit[];

  private constructor(graph: Graph, fresh: Commit[], tools: Tools) {
    this.#tools = tools;
    this.#graph = graph;
    this.#position = new Map([...graph.range.values()].map((commit, at) => [commit, at]));
    this.#byPrefix = Map.groupBy(fresh, ({ id }) => id.slice(0, 7));
    this.#byGist = Map.groupBy(
      fresh.filter((commit) => !isMerge(commit)),
      ({ subject }) => gist(subject),
    );
    this.#reverts = fresh.filter(({ message }) => /\b(revert|back(ed)? ?out|undo)/i.test(message));
  }

  static async read(graph: Graph, { fresh }: History, tools: Tools): Promise<Upstream> {
    const upstream = new Upstream(graph, fresh, tools);
    const plain = fresh.filter((commit) => !isMerge(commit));
    const diffs = await Promise.all(plain.map((commit) => upstream.#diffOf(commit)));
    for (const [at, commit] of plain.entries()) {
      const diff = diffs[at] as Diff;
      upstream.#diffs.set(commit, diff);
      for (const path of diff.keys()) upstream.#byPath.get(path)?.push(commit) ?? upstream.#byPath.set(path, [commit]);
    }
    return upstream;
  }

  /** The commit that a message names as its source. One that took several things needs all of them upstream. */
  named(change: Commit): Match | Likeness | undefined {
    const find = (name: string) => this.#byPrefix.get(name.slice(0, 7))?.find(({ id }) => id.startsWith(name));
    const found = sourcesOf(change.message).map((names) => names.map(find).find(Boolean));
    const commit = found.findLast(Boolean);
    return commit && { commit, kind: found.every(Boolean) ? 'named' : 'part' };
  }

  /** The commit that made these edits, alone or among others. Lines that merely look alike prove nothing. */
  async holding(span: Span): Promise<Match | Likeness | undefined> {
    const { trees, merger } = this.#tools;
    const diff = await trees.diff(span.from, span.to);
    const candidates = this.#touching(diff);
    if (candidates.length === 0) return undefined;
    const [patch, ...patches] = await Promise.all([
      trees.patch(span.from, span.to),
      ...candidates.map((commit) => this.#patchOf(commit)),
    ]);
    let alike: Likeness | undefined;
    for (const [at, commit] of [...candidates.entries()].reverse()) {
      const theirs = patches[at] as Patch;
      const same = theirs.id === patch.id;
      if (!same && !covers(theirs, patch)) continue;
      const merge = await merger.apply(span, commit.tree);
      if (merge.clean && merge.tree === commit.tree) return { commit, kind: same ? 'same_patch' : 'contained' };
      // A patch that applies once more, right after itself, was made at another place that looks the same.
      if (same && !merge.clean) return { commit, kind: 'same_patch' };
      if (sameLines(theirs, patch)) alike ??= { commit, kind: 'lines' };
    }
    return alike;
  }

  withSubjectOf(change: Commit, diff: Diff): Likeness | undefined {
    const overlaps = (commit: Commit) => diff.keys().some((path) => this.#diffs.get(commit)?.has(path));
    const alike = this.#byGist.get(gist(change.subject)) ?? [];
    const commit = alike.findLast((each) => each.subject === change.subject || overlaps(each));
    return commit && change.subject ? { commit, kind: 'subject' } : undefined;
  }

  /**
   * The commit that undid what `taker` did, if the release is left without it. `appliesAgain` says that the change
   * merges cleanly into the release, as it does when undone and seldom does when only edited.
   */
  async undoing(taker: Commit, span: Span, release: Commit, appliesAgain: boolean): Promise<Commit | undefined> {
    let revert = this.#revertOf(taker);
    for (let again = revert && this.#revertOf(revert); again; again = revert && this.#revertOf(revert)) {
      revert = this.#revertOf(again);
    }
    if (revert) return revert;

    const { trees } = this.#tools;
    const diff = await trees.diff(span.from, span.to);
    const later = this.#touching(diff).filter((commit) => this.#isAfter(commit, taker));
    const candidates = later.filter((commit) => appliesAgain || this.#diffs.get(commit)?.size === diff.size);
    const patch = candidates.length > 0 ? await trees.patch(span.from, span.to) : undefined;
    const patches = await Promise.all(candidates.map((commit) => this.#patchOf(commit)));
    for (const [at, theirs] of patch ? [...patches.entries()].reverse() : []) {
      if (undoes(theirs, patch as Patch, appliesAgain)) return candidates[at];
      if (sameLines(theirs, patch as Patch)) return undefined;
    }

    // A merge can discard a commit, with no commit that says so.
    if (!appliesAgain) return undefined;
    for (const [path, { from }] of await this.#diffOf(taker)) {
      if (!sameEntry(from, await trees.entry(release.tree, path))) return undefined;
    }
    return release;
  }

  #revertOf(commit: Commit): Commit | undefined {
    const byId = new RegExp(`(revert|back(ed)? ?out|undo)\\w*:?\\s+(commit\\s+)?${commit.id.slice(0, 7)}`, 'i');
    const bySubject = (subject: string) => gist(/^revert:? "?(.*?)"?$/.exec(gist(subject))?.[1] ?? '\0');
    const names = ({ message, subject }: Commit) => byId.test(message) || bySubject(subject) === gist(commit.subject);
    return this.#reverts.find((each) => this.#isAfter(each, commit) && names(each));
  }

  #isAfter(commit: Commit, other: Commit): boolean {
    return (this.#position.get(commit) ?? 0) > (this.#position.get(this.#graph.get(other.id)) ?? 0);
  }

  /** The commits that touch every one of these files, oldest first. */
  #touching(diff: Diff): Commit[] {
    const paths = [...diff.keys()];
    return (this.#byPath.get(paths[0] ?? '') ?? []).filter((commit) => {
      const theirs = this.#diffs.get(commit) as Diff;
      const searched = theirs.size <= Math.max(diff.size, limits.git.searchedFiles);
      return searched && paths.every((path) => theirs.has(path));
    });
  }

  #diffOf(commit: Commit): Promise<Diff> {
    const { from, to } = spanOf(commit, { graph: this.#graph });
    return this.#tools.trees.diff(from, to);
  }

  #patchOf(commit: Commit): Promise<Patch> {
    const { from, to } = spanOf(commit, { graph: this.#graph });
    return this.#tools.trees.patch(from, to);
  }
}

/** Whether `later` takes back all that `patch` did. Lines that it puts elsewhere were only moved. */
function undoes(later: Patch, patch: Patch, appliesAgain: boolean): boolean {
  if (sameLines(later, inverse(patch))) return true;
  if (!covers(later, inverse(patch))) return false;
  const { gained, lost } = effectOf(patch);
  const moved = new Set(later.added.map((line) => textOf(line).trim()));
  if (gained.size > 0 && gained.values().every((line) => moved.has(textOf(line).trim()))) return false;
  return appliesAgain || lost.size > 0;
}
