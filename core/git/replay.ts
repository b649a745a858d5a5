import type { History } from './changes.ts';
import { isManifest } from './conflicts.ts';
import { type Carried, writeCommit } from './delivery.ts';
import { ownReverts } from './reverts.ts';
import { type Step, spanOf } from './series.ts';
import type { Settled, Settler } from './settle.ts';
import type { Approval, Outcome, Proof, Stop } from './types.ts';
import { type Court, squashedRun, type Verdict, verdictOn, verdictOnTaken } from './verdicts.ts';

export interface Result extends Carried {
  outcome: Outcome;
  decisions: string[];
}

export interface Replay {
  results: Result[];
  stops: Stop[];
  approvals: Approval[];
  tree: string;
}

const DECIDED: Proof = { kind: 'decided', text: 'It was dropped on request.' };
const EMPTIED: Proof = { kind: 'emptied', text: 'Its resolution leaves nothing of it.' };
const EMPTY: Proof = { kind: 'unchanged', text: 'It changes nothing in the upstream code that the copy sits on.' };

/** Keeps, drops or rewrites each step in turn. It goes on past a stop, to find the others that do not depend on it. */
export async function replay(own: Step[], history: History, settler: Settler, court: Court): Promise<Replay> {
  const { trees, merger } = court;
  const taken = new Set(history.taken.map((commit): Step => ({ commits: [commit], ...spanOf(commit, history) })));
  const steps = [...taken, ...own];
  // The revert of a commit that the release has is a change like any other, or the carry would bring that commit back.
  const proofs = await ownReverts(own, court);
  const state: Replay = { results: [], stops: [], approvals: [], tree: court.releaseCommit.tree };
  /** Files whose content waits for an answer. */
  const blocked = new Set<string>();

  for (const [at, step] of steps.entries()) {
    const onto = state.tree;
    const decisions: string[] = [];
    const record = (outcome: Outcome) =>
      state.results.push({ commits: step.commits, tree: state.tree, outcome, decisions });
    const known = proofs.get(step) ?? (step.from === step.to && !taken.has(step) ? EMPTY : undefined);
    if (known) {
      record({ outcome: 'dropped', proof: known });
      continue;
    }

    const [change] = step.commits;
    const merge = await merger.apply(step, onto);
    let verdict: Verdict = taken.has(step)
      ? await verdictOnTaken(change, step, { kind: 'ancestor', commit: change }, court)
      : await verdictOn(step, { onto, merge }, court);
    const waits = !merge.clean && merge.files.size > 0 && merge.files.keys().every((path) => blocked.has(path));
    if (verdict ? 'question' in verdict && verdict.question.kind === 'similar' : !merge.clean && !waits) {
      const later = steps.slice(at + 1).filter((each) => !proofs.has(each));
      const squashed = await squashedRun(step, later, onto, court);
      for (const each of squashed?.run ?? []) proofs.set(each, (squashed as { proof: Proof }).proof);
      if (squashed) verdict = squashed;
    }

    if (verdict && 'question' in verdict) {
      const { question } = verdict;
      const answer = settler.answerTo(question);
      if (!answer) {
        const diffs = await Promise.all([trees.diff(step.from, step.to), trees.diff(onto, merge.tree)]);
        for (const path of [...diffs.flatMap((diff) => [...diff.keys()]), ...merge.files.keys()]) blocked.add(path);
        state.stops.push(question);
        record({ outcome: 'stuck', stops: [question.fingerprint] });
        continue;
      }
      decisions.push(question.fingerprint);
      verdict =
        answer === 'drop'
          ? { proof: { ...DECIDED, text: `${DECIDED.text} ${question.text.replace(/[^.]*\?$/, '')}`.trim() } }
          : undefined;
    }
    if (verdict) {
      record({ outcome: 'dropped', proof: verdict.proof });
      continue;
    }

    const settled = await settler.settle(step, onto, merge, blocked);
    decisions.push(...settled.decisions);
    state.tree = settled.tree;
    if (settled.dropped) {
      record({ outcome: 'dropped', proof: DECIDED });
      continue;
    }
    for (const path of settled.open) blocked.add(path);
    await offerLockFiles(settled, blocked, court);
    state.stops.push(...settled.stops);
    state.approvals.push(...settled.approvals);
    record(outcomeOf(settled, onto));
  }
  return state;
}

function outcomeOf({ tree, stops, open, decisions }: Settled, onto: string): Outcome {
  if (stops.length + open.length > 0) return { outcome: 'stuck', stops: stops.map(({ fingerprint }) => fingerprint) };
  if (tree === onto) return { outcome: 'dropped', proof: decisions.length > 0 ? EMPTIED : EMPTY };
  return { outcome: decisions.length > 0 ? 'rewritten' : 'kept' };
}

/** A lock file can be regenerated once no manifest waits for an answer. */
async function offerLockFiles({ stops, tree }: Settled, blocked: Set<string>, { trees, release }: Court) {
  const locks = stops.flatMap((stop) => (stop.type === 'conflict' && stop.lockFile ? [stop.lockFile] : []));
  if (locks.length === 0 || blocked.values().some(isManifest)) return;
  const commit = await writeCommit(trees.repo, tree, [release.commit]);
  for (const lock of locks) lock.commit = commit;
}
