import type { IndexedOperation, SearchIndex } from './build.ts';
import { evidenceFor, layoutOf, readingsOf } from './evidence.ts';
import type { Goal } from './goal.ts';
import type { Effect } from './lexicon.ts';
import { weights } from './weights.ts';

export interface Ranked {
  operation: IndexedOperation;
  position: number;
  score: number;
  /** The part of the score that comes from the goal's words. */
  words: number;
}

/** How well an operation's effect (the inner key) serves the one that a goal wants. */
const serves: Record<Effect, Record<Effect, number>> = {
  read: { read: 1, create: 0, update: 0, delete: -0.2, act: 0.1 },
  create: { read: 0, create: 1, update: 0.5, delete: -0.2, act: 0.6 },
  update: { read: 0, create: 0.5, update: 1, delete: 0, act: 0.7 },
  delete: { read: 0, create: 0.2, update: 0.45, delete: 1, act: 0.5 },
  act: { read: 0.1, create: 0.85, update: 0.85, delete: 0.5, act: 1 },
};

function effectFit({ effect, verb }: Goal, operation: IndexedOperation): number {
  if (verb && operation.verbs.includes(verb.stem)) return 1;
  if (!effect) return operation.effect === 'delete' ? 0.3 : 0.5;
  return serves[effect][operation.effect];
}

const widestReach = 30;

/** Every operation, best first. */
export function rank(index: SearchIndex, goal: Goal): Ranked[] {
  const { signs } = weights;
  const said = new Map<string, number>();
  const terms = new Map(goal.terms.toReversed().map((term) => [term.stem, term]));
  const evidence = [...terms.values()].map((term) => {
    const readings = readingsOf(index, term);
    for (const [stem, sureness] of readings) {
      said.set(stem, Math.max(said.get(stem) ?? 0, term.role === 'hint' ? sureness / 2 : sureness));
    }
    return evidenceFor(index, term, readings);
  });
  const heads = goal.head ? readingsOf(index, goal.head) : new Map<string, number>();
  const sum = (stems: string[]) => stems.reduce((total, stem) => total + (said.get(stem) ?? 0), 0);
  const share = (stems: string[]) => sum(stems) / (stems.length || 1);
  const most = (stems: string[], of: Map<string, number>) =>
    stems.reduce((top, stem) => Math.max(top, of.get(stem) ?? 0), 0);
  const { reach } = layoutOf(index);
  const existing = new Set(goal.terms.filter(({ definite }) => definite).map(({ stem }) => stem));
  const remakes = ({ effect, verbs, resource }: IndexedOperation) =>
    effect === 'create' && verbs.length === 0 && (goal.verb || goal.loose) && existing.has(resource.at(-1) ?? '');

  const ranked = index.operations.map((operation, position) => {
    const { resource, object, owners, verbs, effect, number } = operation;
    const words = evidence.reduce((total, scores) => total + (scores[position] ?? 0), 0);
    const score =
      words +
      signs.effect * effectFit(goal, operation) +
      signs.number * (goal.number === number ? (effect === 'read' ? 1 : 0.4) : 0) +
      (goal.loose ? signs.looseHead : signs.head) *
        Math.max(most(resource, heads), heads.get(object.at(-1) ?? '') ?? 0) +
      signs.resourceSaid * share(resource) +
      signs.objectSaid * share(object.length > 0 ? object : resource) +
      signs.reach * Math.log(Math.min(reach[position] ?? 1, widestReach)) -
      signs.ownerUnsaid * (owners.length - sum(owners)) -
      signs.verbUnsaid * (verbs.length > 0 ? 1 - most(verbs, said) : 0) -
      (remakes(operation) ? signs.remakesExisting : 0) -
      (operation.deprecated ? signs.deprecated : 0);
    return { operation, position, score, words };
  });
  return ranked.sort((a, b) => b.score - a.score);
}

/** The best `count`, spread over resources where scores are close. */
export function shortlist(index: SearchIndex, ranked: Ranked[], count: number): IndexedOperation[] {
  const { families } = layoutOf(index);
  const seen = new Map<number | undefined, number>();
  return ranked
    .slice(0, count * 10)
    .map(({ operation, position, score }) => {
      const before = seen.get(families[position]) ?? 0;
      seen.set(families[position], before + 1);
      return { operation, score: score - weights.repeat * before };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ operation }) => operation);
}
