import { limits } from '../../proto/limits.ts';
import { type Commit, isMerge } from './commits.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Merge, Span } from './merger.ts';
import { readReason } from './reasons.ts';
import { short } from './repository.ts';
import type { Step, Tools } from './series.ts';
import type { Proof, Question, Tag } from './types.ts';
import type { Likeness, Match, Upstream } from './upstream.ts';

/** Whether to carry a change: no verdict means yes. */
export type Verdict = { proof: Proof } | { question: Question } | undefined;

export interface Court extends Tools {
  upstream: Upstream;
  release: Tag;
  releaseCommit: Commit;
}

export const named = ({ id, subject }: Commit) => `${short(id)} "${subject}"`;
const isMatch = (found?: Match | Likeness): found is Match =>
  found !== undefined && !['subject', 'lines', 'part'].includes(found.kind);

function proofOf({ kind, commit }: Match, { name }: Tag): Proof {
  const text = {
    ancestor: `It is in the history of ${name}.`,
    named: `Its message names ${named(commit)}, which is in ${name}.`,
    same_patch: `${named(commit)} in ${name} has the same patch.`,
    contained: `${named(commit)} in ${name} made the same edits.`,
  }[kind];
  return { kind, commit: commit.id, text };
}

export function keepOrDrop(change: Commit, kind: Question['kind'], about: string, text: string): Question {
  return {
    type: 'question',
    fingerprint: fingerprintOf(kind, change.id, about),
    change: change.id,
    kind,
    text,
    options: [
      { id: 'keep', label: 'Keep the change' },
      { id: 'drop', label: 'Drop the change' },
    ],
  };
}

/** A change that upstream took is dropped, unless upstream then took it back. */
export async function verdictOnTaken(change: Commit, span: Span, match: Match, court: Court): Promise<Verdict> {
  const { merger, upstream, release, releaseCommit } = court;
  const { clean, tree } = await merger.apply(span, releaseCommit.tree);
  const present = clean && tree === releaseCommit.tree;
  const revert = present ? undefined : await upstream.undoing(match.commit, span, releaseCommit, clean);
  if (!revert) return { proof: proofOf(match, release) };
  const where = revert === releaseCommit ? `${release.name} no longer has it` : `reverted it in ${named(revert)}`;
  const text = `Upstream took "${change.subject}" as ${short(match.commit.id)}, but ${where}. Should the copy keep it?`;
  return { question: keepOrDrop(change, 'reverted', revert.id, text) };
}

/** Looks for proof before a change is applied, since one that upstream has can apply cleanly a second time. */
export async function verdictOn(step: Step, tried: { onto: string; merge: Merge }, court: Court): Promise<Verdict> {
  const { upstream, release, releaseCommit, merger, trees } = court;
  const [change] = step.commits;
  // The message of a merge, or of one among several, does not describe the step.
  const alone = step.commits.length === 1 && !isMerge(change);
  const source = alone ? upstream.named(change) : undefined;
  const found = isMatch(source) ? source : await upstream.holding(step);
  if (tried.merge.clean && tried.merge.tree === tried.onto) {
    const text = `Applying it to ${release.name} leaves the tree unchanged.`;
    return { proof: isMatch(found) ? proofOf(found, release) : { kind: 'unchanged', text } };
  }
  if (isMatch(found)) {
    // The release has it and the carried tree does not: an earlier change took it out, and this one puts it back.
    if (tried.onto !== releaseCommit.tree && tried.merge.clean && (await merger.contains(step, releaseCommit.tree)))
      return;
    return verdictOnTaken(change, step, found, court);
  }
  if (!alone) return;

  const version = /\d+(\.\d+)+\S*|\bv\d+\b|^\d{1,6}$/.exec(readReason(change.message).appliedUpstream ?? '')?.[0];
  if (version) {
    const text = `"${change.subject}" says that upstream applied it in ${version}, but Graft cannot find it in ${release.name}. Should the copy keep it?`;
    return { question: keepOrDrop(change, 'applied_upstream', release.commit, text) };
  }
  const alike = source ?? found ?? upstream.withSubjectOf(change, await trees.diff(step.from, step.to));
  if (!alike || isMatch(alike)) return;
  const how = {
    subject: 'has the same subject and another patch',
    lines: 'adds and removes the same lines in another context',
    part: 'is only one of the commits that it was picked from',
  }[alike.kind];
  const text = `${named(alike.commit)} in ${release.name} may replace "${change.subject}": it ${how}. Should the copy keep its own change?`;
  return { question: keepOrDrop(change, 'similar', alike.commit.id, text) };
}

/** Finds a run of changes, from `first` on, that upstream took as one: no part of it need apply alone. */
export async function squashedRun(
  first: Step,
  later: readonly Step[],
  onto: string,
  { trees, merger, upstream, release, releaseCommit }: Court,
): Promise<{ run: Step[]; proof: Proof } | undefined> {
  const paths = new Set((await trees.diff(first.from, first.to)).keys());
  const run = [first];
  const span = { from: first.from, to: first.to };
  for (const step of later) {
    if (run.length >= limits.git.squashedChanges) return undefined;
    const diff = await trees.diff(step.from, step.to);
    if (!diff.keys().some((path) => paths.has(path))) continue;
    const merge = await merger.apply(step, span.to);
    if (!merge.clean) return undefined;
    span.to = merge.tree;
    run.push(step);
    for (const path of diff.keys()) paths.add(path);

    const together = `Together with ${run.length - 1} other ${run.length > 2 ? 'changes' : 'change'}`;
    const found = await upstream.holding(span);
    const present = await merger.contains(span, onto);
    if (isMatch(found)) {
      const again = !present && (await merger.apply(span, releaseCommit.tree)).clean;
      if (!present && (await upstream.undoing(found.commit, span, releaseCommit, again))) return undefined;
      const text = `${together}, it is ${named(found.commit)} in ${release.name}.`;
      return { run, proof: { kind: 'squashed', commit: found.commit.id, text } };
    }
    if (present) return { run, proof: { kind: 'squashed', text: `${together}, it leaves ${release.name} unchanged.` } };
  }
  return undefined;
}
