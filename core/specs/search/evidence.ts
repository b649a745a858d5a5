import { placeBits, places, postingsFor, type SearchIndex } from './build.ts';
import type { Term } from './goal.ts';
import { related as lexicon } from './lexicon.ts';
import { weights } from './weights.ts';

/** What follows from an index alone, worked out on its first search. */
export interface Layout {
  /** For each operation, a number shared by all that act on the same resource. */
  families: number[];
  /** For each operation, how many operations lie under its resource. */
  reach: number[];
  /** Owners of so much of the API that a goal need not name them. */
  scopes: Set<string>;
  /** The stems in operations' names, by their first letters. */
  namesByStart: Map<string, string[]>;
}

const naming = places.resource | places.path | places.title;
const startLength = 5;
const layouts = new WeakMap<SearchIndex, Layout>();

export function layoutOf(index: SearchIndex): Layout {
  const known = layouts.get(index);
  if (known) return known;
  const { operations, postings } = index;
  const firsts = new Map<string, number>();
  const uses = Map.groupBy(
    operations.flatMap(({ resource, owners }) => [...resource, ...owners]),
    (stem) => stem,
  );
  const layout = {
    families: operations.map(({ resource, verbs }, position) => {
      const nouns = resource.filter((stem) => !verbs.includes(stem)).join(' ');
      if (!firsts.has(nouns)) firsts.set(nouns, position);
      return firsts.get(nouns) ?? position;
    }),
    reach: operations.map(({ resource }) =>
      resource.length > 0 ? Math.min(...resource.map((stem) => uses.get(stem)?.length ?? 1)) : 1,
    ),
    scopes: new Set([...uses].filter(([, { length }]) => length > operations.length / 4).map(([stem]) => stem)),
    namesByStart: Map.groupBy(
      Object.keys(postings).filter((stem) => postingsFor(index, stem).some((posting) => posting & naming)),
      (stem) => stem.slice(0, startLength),
    ),
  };
  layouts.set(index, layout);
  return layout;
}

const strengths = Array.from({ length: 1 << placeBits }, (_, mask) => {
  const found = Object.entries(places).map(([name, bit]) =>
    mask & bit ? weights.places[name as keyof typeof places] : 0,
  );
  const best = Math.max(...found);
  return best + weights.furtherPlaces * (found.reduce((sum, weight) => sum + weight) - best);
});
const strengthOf = (posting: number) => strengths[posting & ((1 << placeBits) - 1)] ?? 0;

function rarityOf(index: SearchIndex, postings: number[]): number {
  const spread = postings.reduce((sum, posting) => sum + Math.min(1, strengthOf(posting)), 0);
  return weights.commonWord + weights.rarity * Math.log((index.operations.length + 1) / (spread + 1));
}

/** The stems that can stand for a term, each with how sure that is. */
export function readingsOf(index: SearchIndex, { stem, related, joined }: Term): Map<string, number> {
  const isResource = postingsFor(index, stem).some((posting) => posting & places.resource);
  // What a stemmer leaves apart: "contributed" and "contributor", "invoice" and "invoiceitems".
  const kin = (layoutOf(index).namesByStart.get(stem.slice(0, startLength)) ?? []).filter(
    (name) => name.startsWith(stem) || stem.startsWith(name),
  );
  const { readings } = weights;
  return new Map([
    ...related.flatMap((other) => [...(lexicon.get(other) ?? [])]).map((far) => [far, readings.relatedTwice] as const),
    ...kin.map((other) => [other, readings.kin] as const),
    ...related.map((other) => [other, isResource ? readings.relatedToResource : readings.related] as const),
    ...[...joined, stem].map((same) => [same, 1] as const),
  ]);
}

/** How strongly each operation's text bears on a term. */
export function evidenceFor(index: SearchIndex, term: Term, readings: Map<string, number>): Float64Array {
  const own = postingsFor(index, term.stem);
  // A rare word that is merely related must not outweigh the API's own word.
  const ceiling = own.some((posting) => posting & naming) ? rarityOf(index, own) : Number.POSITIVE_INFINITY;
  const best = new Float64Array(index.operations.length);
  const total = new Float64Array(best.length);
  for (const [stem, sureness] of readings) {
    const postings = postingsFor(index, stem);
    const weight = sureness * Math.min(ceiling, rarityOf(index, postings)) * weights.roles[term.role];
    for (const posting of postings) {
      const at = posting >> placeBits;
      // A verb among an input's values is how many APIs spell an action: `state: closed`.
      const isAction = term.role === 'verb' && posting & places.value;
      const score = weight * Math.max(strengthOf(posting), isAction ? weights.verbAsValue : 0);
      best[at] = Math.max(best[at] ?? 0, score);
      total[at] = (total[at] ?? 0) + score;
    }
  }

  // What is said of one operation on a resource hints at the others.
  const { families } = layoutOf(index);
  const inFamily = new Float64Array(best.length);
  for (const [at, family] of families.entries()) inFamily[family] = Math.max(inFamily[family] ?? 0, best[at] ?? 0);
  return best.map((score, at) =>
    Math.max(
      score + weights.furtherReadings * Math.min(score, (total[at] ?? 0) - score),
      weights.family * (inFamily[families[at] ?? 0] ?? 0),
    ),
  );
}
