import { type IndexedOperation, placeBits, places, postingsFor, type SearchIndex } from './build.ts';
import type { Goal, Term } from './goal.ts';
import type { Effect } from './lexicon.ts';

export const W = {
  resource: 1,
  path: 0.7,
  title: 0.9,
  operationId: 0.7,
  tag: 0.5,
  description: 0.45,
  field: 0.4,
  value: 0.5,
  fieldDescription: 0.25,
  reply: 0.25,
  verb: 1,
  object: 1,
  context: 0.7,
  hint: 0.3,
  related: 0.65,
  relatedWhenKnown: 0.5,
  sibling: 0.3,
  extra: 0.1,
  rarityBase: 1.5,
  effect: 3,
  number: 0.6,
  head: 1,
  cover: 1.5,
  objectCover: 1,
  owner: 0.3,
  ownVerb: 0.7,
  central: 0.3,
  deprecated: 1,
};

/** How well an operation's effect (inner key) serves the one that a goal wants. */
const fit: Record<Effect, Record<Effect, number>> = {
  read: { read: 1, create: 0, update: 0, delete: -0.2, act: 0.1 },
  create: { read: 0, create: 1, update: 0.4, delete: -0.2, act: 0.6 },
  update: { read: 0, create: 0.4, update: 1, delete: 0, act: 0.7 },
  delete: { read: 0, create: 0.1, update: 0.35, delete: 1, act: 0.5 },
  act: { read: 0, create: 0.8, update: 0.85, delete: 0.4, act: 1 },
};

export interface Ranked {
  operation: IndexedOperation;
  position: number;
  score: number;
  matched: boolean;
}

let strengths: number[] = [];
export const retune = () => {
  strengths = Array.from({ length: 1 << placeBits }, (_, mask) => {
    const found = Object.entries(places)
      .filter(([, bit]) => mask & bit)
      .map(([name]) => W[name as keyof typeof places]);
    const best = Math.max(0, ...found);
    return best + W.extra * (found.reduce((a, b) => a + b, 0) - best);
  });
};
retune();
const strengthOf = (posting: number) => strengths[posting & ((1 << placeBits) - 1)] ?? 0;
const naming = places.resource | places.path | places.title;

function rarityOf(index: SearchIndex, postings: number[]): number {
  const spread = postings.reduce((sum, posting) => sum + Math.min(1, strengthOf(posting)), 0);
  return W.rarityBase + 0.5 * Math.log((index.operations.length + 1) / (spread + 1));
}

/** The stems that can stand for a term, each with how sure that is. */
function readingsOf(index: SearchIndex, term: Term): Map<string, number> {
  const known = postingsFor(index, term.stem).some((posting) => posting & places.resource);
  return new Map([
    ...term.related.map((stem) => [stem, known ? W.relatedWhenKnown : W.related] as const),
    ...[...term.joined, term.stem].map((stem) => [stem, 1] as const),
  ]);
}

const familyOf = ({ resource, verbs }: IndexedOperation) => resource.filter((stem) => !verbs.includes(stem)).join(' ');

export function rank(index: SearchIndex, goal: Goal): Ranked[] {
  const { operations } = index;
  const families = operations.map(familyOf);
  const sizes = new Map<string, number>();
  for (const { resource, owners } of operations)
    for (const stem of [...resource, ...owners]) sizes.set(stem, (sizes.get(stem) ?? 0) + 1);
  const members = new Map<string, number>();
  for (const f of families) members.set(f, (members.get(f) ?? 0) + 1);
  const evidence = new Float64Array(operations.length);
  const said = new Map<string, number>();

  for (const term of new Map(goal.terms.toReversed().map((term) => [term.stem, term])).values()) {
    const best = new Map<number, number>();
    const own = postingsFor(index, term.stem);
    const ceiling = own.some((posting) => posting & naming) ? rarityOf(index, own) : Number.POSITIVE_INFINITY;
    for (const [stem, sureness] of readingsOf(index, term)) {
      said.set(stem, Math.max(said.get(stem) ?? 0, sureness * (term.role === 'hint' ? 0.7 : 1)));
      const postings = postingsFor(index, stem);
      const weight = sureness * Math.min(ceiling, rarityOf(index, postings)) * W[term.role];
      for (const posting of postings) {
        const at = posting >> placeBits;
        best.set(at, Math.max(best.get(at) ?? 0, weight * strengthOf(posting)));
      }
    }
    const inFamily = new Map<string, number>();
    for (const [at, score] of best)
      inFamily.set(families[at] ?? '', Math.max(inFamily.get(families[at] ?? '') ?? 0, score));
    for (const [at, family] of families.entries()) {
      evidence[at] = (evidence[at] ?? 0) + Math.max(best.get(at) ?? 0, W.sibling * (inFamily.get(family) ?? 0));
    }
  }

  const heads = goal.head ? readingsOf(index, goal.head) : new Map<string, number>();
  const saidOf = (stems: string[]) => stems.reduce((sum, stem) => sum + (said.get(stem) ?? 0), 0);
  const share = (stems: string[]) => (stems.length > 0 ? saidOf(stems) / stems.length : 0);

  return operations
    .map((operation, position) => {
      const { resource, object, owners, verbs } = operation;
      const verbSaid = Math.max(0, ...verbs.map((stem) => said.get(stem) ?? 0));
      const wanted = goal.effect ? fit[goal.effect][operation.effect] : 0.5;
      const score =
        (evidence[position] ?? 0) +
        W.effect * (goal.verb && verbs.includes(goal.verb.stem) ? 1 : wanted) +
        W.number *
          Number(goal.number !== undefined && goal.number === operation.number) *
          (operation.effect === 'read' ? 1 : 0.4) +
        W.head * Math.max(0, ...[...resource, ...object.slice(-1)].map((stem) => heads.get(stem) ?? 0)) +
        W.cover * share(resource) +
        W.objectCover * share(object) -
        W.owner * (owners.length - saidOf(owners)) -
        W.ownVerb * (verbs.length > 0 ? 1 - verbSaid : 0) +
        W.central * Math.log(Math.min(...resource.map((stem) => sizes.get(stem) ?? 1), 30)) -
        W.deprecated * Number(operation.deprecated === true);
      return { operation, position, score, matched: (evidence[position] ?? 0) > 0 };
    })
    .sort((a, b) => b.score - a.score);
}
