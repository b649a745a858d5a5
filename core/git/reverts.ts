import type { Step, Tools } from './series.ts';
import type { Diff } from './trees.ts';
import type { Proof } from './types.ts';
import { named } from './verdicts.ts';

const signature = (diff: Diff, one: 'from' | 'to', other: 'from' | 'to') =>
  JSON.stringify([...diff].map(([path, sides]) => [path, sides[one], sides[other]]));

function shelf(shelves: Map<string, Step[]>, key: string): Step[] {
  if (!shelves.has(key)) shelves.set(key, []);
  return shelves.get(key) as Step[];
}

/** Pairs each change with a later one that is exactly its revert. */
export async function ownReverts(steps: readonly Step[], { trees, merger }: Tools): Promise<Map<Step, Proof>> {
  const diffs = await Promise.all(steps.map(({ from, to }) => trees.diff(from, to)));
  const proofs = new Map<Step, Proof>();
  const [byEdits, byFiles] = [new Map<string, Step[]>(), new Map<string, Step[]>()];
  const unpaired = (step: Step) => !proofs.has(step);

  /** With other edits to its files in between, only a merge can tell that a revert is whole. */
  async function revertedBy(step: Step, earlier: Step[]): Promise<Step | undefined> {
    const [{ message, subject }] = step.commits;
    if (!/revert/i.test(message)) return undefined;
    const isNamed = ({ commits: [change] }: Step) =>
      message.includes(change.id.slice(0, 7)) || subject.includes(change.subject);
    for (const other of earlier.filter(unpaired).filter(isNamed).reverse()) {
      const { clean, tree } = await merger.apply({ from: other.to, to: other.from }, step.from);
      if (clean && tree === step.to) return other;
    }
    return undefined;
  }

  for (const [at, step] of steps.entries()) {
    const diff = diffs[at] as Diff;
    if (diff.size === 0) continue;
    const sameFiles = shelf(byFiles, [...diff.keys()].join('\0'));
    const undone =
      byEdits.get(signature(diff, 'to', 'from'))?.findLast(unpaired) ?? (await revertedBy(step, sameFiles));
    sameFiles.push(step);
    shelf(byEdits, signature(diff, 'from', 'to')).push(step);
    if (!undone) continue;
    const [[change], [revert]] = [undone.commits, step.commits];
    proofs.set(undone, { kind: 'own_revert', commit: revert.id, text: `The copy reverts it in ${named(revert)}.` });
    proofs.set(step, {
      kind: 'own_revert',
      commit: change.id,
      text: `It reverts ${named(change)}, which is dropped too.`,
    });
  }
  return proofs;
}
