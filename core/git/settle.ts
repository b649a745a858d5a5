import { amendmentFingerprint } from './amend.ts';
import { whyApproval } from './approval.ts';
import { type Clash, clashesOf, isBinary, mergeTexts, type Side, stopOf } from './conflicts.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Merge } from './merger.ts';
import type { Step } from './series.ts';
import { type Entry, FOLDER, isFile, pathBytes, pathText, type Trees } from './trees.ts';
import type { Approval, Decision, Stop } from './types.ts';
import { keepOrDrop } from './verdicts.ts';

type FileDecision = Extract<Decision, { kind: 'file' }>;

export interface Settled {
  /** Files that still conflict are as they were before the change. */
  tree: string;
  stops: Stop[];
  /** The paths that still conflict, reported or not. */
  open: string[];
  decisions: string[];
  approvals: Approval[];
  /** Whether a decision leaves the whole change out. */
  dropped?: boolean;
}

/** Applies a copy's stored decisions to what a merge left open. */
export class Settler {
  readonly #trees: Trees;
  readonly #decisions: Map<string, Decision>;
  readonly #alike: Map<string | undefined, FileDecision[]>;
  readonly #amended: Map<string, Extract<Decision, { kind: 'amend' }>[]>;
  readonly #dropping: Set<string>;
  readonly #dismissed: Map<string, string>;
  readonly #testCommands: readonly string[];

  constructor(trees: Trees, decisions: readonly Decision[], testCommands: readonly string[]) {
    this.#trees = trees;
    this.#testCommands = testCommands;
    this.#decisions = new Map(decisions.map((decision) => [decision.fingerprint, decision]));
    const standing = decisions.filter((decision) => this.#decisions.get(decision.fingerprint) === decision);
    this.#alike = Map.groupBy(
      standing.filter((each) => each.kind === 'file'),
      ({ likeness }) => likeness,
    );
    this.#amended = Map.groupBy(
      standing.filter((each) => each.kind === 'amend'),
      ({ change }) => change,
    );
    this.#dropping = new Set(standing.flatMap((each) => (each.kind === 'drop' ? [each.change] : [])));
    this.#dismissed = new Map(
      standing.flatMap((each) => (each.kind === 'dismiss' ? [[each.change, each.fingerprint]] : [])),
    );
  }

  answerTo({ fingerprint }: Stop): string | undefined {
    const decision = this.#decisions.get(fingerprint);
    return decision?.kind === 'answer' ? decision.option : undefined;
  }

  /** A conflict in a `blocked` file is not reported: its versions depend on an answer that is still to come. */
  async settle(step: Step, onto: string, merge: Merge, blocked: ReadonlySet<string>): Promise<Settled> {
    const change = step.commits[0];
    const settled: Settled = { tree: merge.tree, stops: [], open: [], decisions: [], approvals: [] };
    const dropped = (fingerprint: string) => ({ ...settled, tree: onto, decisions: [fingerprint], dropped: true });
    const dismissal = this.#dismissed.get(change.id);
    if (dismissal) return dropped(dismissal);
    const clashes = merge.clean ? [] : await clashesOf(merge, step, onto, this.#trees);
    for (const clash of clashes) {
      // Another change was dropped over these very files, and its decision must keep its name.
      const other = this.#decisions.get(clash.fingerprint);
      if (other?.kind === 'drop' && other.change !== change.id)
        clash.fingerprint = fingerprintOf(clash.fingerprint, change.id);
    }
    const drop = clashes.find(({ fingerprint }) => this.#drops(fingerprint, change.id));
    if (drop) return dropped(drop.fingerprint);

    // Git could not tell where a renamed folder went, and left the change's new files where the change put them.
    const unclear = merge.notes.filter(({ type }) => /^CONFLICT.*directory rename/.test(type));
    if (!merge.clean && (unclear.length > 0 || clashes.length === 0)) {
      const paths = [...new Set(unclear.flatMap((note) => note.paths))].map(pathText).join(', ');
      const text = `A folder that "${change.subject}" touches was moved in a way that Graft cannot follow (${paths}). Keep the change, with those files where they are?`;
      const question = keepOrDrop(change, 'folder', paths, text);
      const answer = this.answerTo(question);
      if (answer === 'drop') return dropped(question.fingerprint);
      if (answer) settled.decisions.push(question.fingerprint);
      else settled.stops.push(question);
    }

    const edits = new Map<string, Entry | undefined>(
      clashes.flatMap(({ debris }) => debris.map((path) => [path, undefined])),
    );
    for (const clash of clashes) {
      const paths = [clash.path, clash.before?.path, clash.changed?.path].filter((path) => path !== undefined);
      const stop = paths.some((path) => blocked.has(path)) ? undefined : await stopOf(clash, change.id, this.#trees);
      const decision = stop && (await this.#decisionFor(stop));
      if (decision) {
        const result = await this.#resultOf(clash, decision, merge);
        for (const side of result) edits.set(side.path, side);
        settled.decisions.push(decision.fingerprint);
        const why = await this.#review(clash, result[0], merge.tree);
        if (why)
          settled.approvals.push(approvalOf(decision, change.id, result[0] ?? clash, [clash.fingerprint, result], why));
        continue;
      }
      if (stop) settled.stops.push(stop);
      settled.open.push(...paths);
      if (clash.release && clash.kind !== 'file_folder') edits.set(clash.release.path, clash.release);
    }
    if (edits.size > 0) settled.tree = await this.#trees.edit(merge.tree, edits);
    const isOpen = settled.open.length + settled.stops.length > 0;
    const dropping = isOpen ? undefined : await this.#amend(change.id, onto, settled);
    return dropping ? dropped(dropping) : settled;
  }

  #drops(fingerprint: string, change: string): boolean {
    const decision = this.#decisions.get(fingerprint);
    return decision?.kind === 'drop' && decision.change === change;
  }

  /** The decision for these very files; else one for the same hunks, if the file's other edits merge with it. */
  async #decisionFor(stop: Stop): Promise<Decision | undefined> {
    const exact = this.#decisions.get(stop.fingerprint);
    if (exact) return exact;
    const alike = stop.type === 'conflict' && stop.likeness && !stop.lockFile && this.#alike.get(stop.likeness)?.at(-1);
    if (!alike) return undefined;
    const texts = [stop.marked, alike.marked, alike.content].map((text) => Buffer.from(text ?? '', 'base64'));
    if (texts.some(isBinary)) return undefined;
    const ids = await Promise.all(texts.map((text) => this.#trees.writeBlob(text)));
    const { clean, text } = await mergeTexts(this.#trees, ids, 7);
    return clean ? { ...alike, content: text.toString('base64') } : undefined;
  }

  /** The files that take a clash's place; the first is the one that was decided. */
  async #resultOf(clash: Clash, decision: Decision, merge: Merge): Promise<Side[]> {
    const { before, changed, release } = clash;
    if (decision.kind === 'answer') {
      const side = decision.option === 'ours' ? changed : release;
      return side ? [side] : [];
    }
    if (decision.kind !== 'file') return [];
    const id = await this.#trees.writeBlob(Buffer.from(decision.content, 'base64'));
    const path = decision.path === undefined ? clash.path : pathBytes(decision.path);
    const elsewhere = ![clash.path, changed?.path].includes(path);
    const there = elsewhere ? await this.#trees.entry(merge.tree, path) : undefined;
    const [ours, theirs] = [changed, release].map((side) => (side && isFile(side) ? side.mode : undefined));
    const merged = ours !== undefined && ours !== before?.mode ? ours : (theirs ?? ours);
    const intact = elsewhere || !merged ? [changed, release].find((side) => side?.id === id)?.mode : undefined;
    const mode = there && isFile(there) ? there.mode : (intact ?? merged ?? '100644');
    // Where two different files want one name, moving the change's leaves the release's in place.
    const stays = elsewhere && release && (clash.kind === 'add_add' || clash.kind === 'type') ? [release] : [];
    return [{ path, mode, id }, ...stays];
  }

  async #review(clash: Clash, result: Side | undefined, tree: string): Promise<string | undefined> {
    const { before, changed, release } = clash;
    const moved = result && ![clash.path, changed?.path].includes(result.path);
    if (moved && clash.kind === 'content') return `It writes ${pathText(result.path)}, which is outside the conflict.`;
    if (result && (moved || clash.kind === 'file_folder')) {
      const names = result.path.split('/');
      for (let depth = 1; depth <= names.length; depth++) {
        const path = names.slice(0, depth).join('/');
        const there = clash.debris.includes(path) ? undefined : await this.#trees.entry(tree, path);
        if (there && (there.mode !== FOLDER || depth === names.length)) {
          return `It replaces ${pathText(path)}, which is outside the conflict.`;
        }
      }
    }
    const [was, ours, theirs, resolved] = await Promise.all(
      [before, changed, release, result].map((side) => this.#read(side)),
    );
    return whyApproval({ before: was, changed: ours, release: theirs, resolved }, this.#testCommands);
  }

  async #read(side?: Side) {
    if (!side) return undefined;
    const content = side.mode === '160000' ? Buffer.from(side.id) : await this.#trees.read(side.id);
    return { path: pathText(side.path), content };
  }

  /** Applies fixes for failing tests. Returns the fingerprint of a decision to drop the change in their place. */
  async #amend(change: string, onto: string, settled: Settled): Promise<string | undefined> {
    if (!this.#amended.has(change) && !this.#dropping.has(change)) return undefined;
    for (const [bytes, { to }] of await this.#trees.diff(onto, settled.tree)) {
      const path = pathText(bytes);
      const used: Decision[] = [];
      let entry = to;
      while (entry) {
        const fingerprint = amendmentFingerprint(change, path, entry);
        const decision = this.#decisions.get(fingerprint);
        if (this.#drops(fingerprint, change)) return fingerprint;
        if (decision?.kind !== 'amend' || used.includes(decision)) break;
        used.push(decision);
        const content = decision.content === null ? undefined : Buffer.from(decision.content, 'base64');
        entry = content && { mode: entry.mode, id: await this.#trees.writeBlob(content) };
      }
      const last = used.at(-1);
      if (!last) continue;
      settled.tree = await this.#trees.edit(settled.tree, [[bytes, entry]]);
      settled.decisions.push(...used.map(({ fingerprint }) => fingerprint));
      // With no second side to combine, every line of a test has to stay.
      const [carried, resolved] = await Promise.all(
        [to, entry].map((each) => this.#read(each && { ...each, path: bytes })),
      );
      const why = whyApproval({ before: carried, changed: carried, release: carried, resolved }, this.#testCommands);
      if (why) settled.approvals.push(approvalOf(last, change, { path: bytes }, [to, entry], why));
    }
    return undefined;
  }
}

const approvalOf = (
  decision: Decision,
  change: string,
  file: { path: string },
  edit: unknown,
  why: string,
): Approval => ({
  key: fingerprintOf(file.path, edit),
  decision: decision.fingerprint,
  change,
  path: pathText(file.path),
  why,
});
