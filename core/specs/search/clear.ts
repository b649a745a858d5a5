import type { IndexedOperation, SearchIndex } from './build.ts';
import { doubtOf, nounsOf, type Reading } from './doubt.ts';
import type { Goal } from './goal.ts';
import type { Effect } from './lexicon.ts';
import type { Ranked } from './rank.ts';
import { stemsOf, wordsOf } from './words.ts';

/** The doubt that a pick can bear: less where a wrong one changes something, and none where it deletes. */
const bearable: Record<Effect, number> = { read: 2, create: 1, update: 1, act: 1, delete: 0 };
/** How far the first must lead an operation that fits just as well, and any other: with no doubt, or with some. */
const lead = { overEqual: 1.5, sure: 0.2, doubtfulRead: 0.5, doubtfulChange: 1.2 };

const own = stemsOf(wordsOf('me my authenticated current'));
const isOwn = ({ resource, owners, object, context }: IndexedOperation) =>
  [...resource, ...owners, ...object, ...context].some((stem) => own.includes(stem));

const unsaidOwners = ({ said }: Reading, { owners }: IndexedOperation) => owners.filter((stem) => !said.has(stem));

/** "Delete a user" is not "remove a user from a group", nor the other way round. */
function confusesMembership(goal: Reading, operation: IndexedOperation): boolean {
  const unsaid = unsaidOwners(goal, operation);
  if (goal.relates && !goal.verb && operation.owners.length + operation.context.length === 0) return true;
  const { effect, verb, context } = operation;
  const takesOut = effect === 'delete' && verb === 'remov' && context.length > 0;
  if (takesOut && !context.some((stem) => goal.said.has(stem))) return true;
  if (unsaid.length === 0) return false;
  if (goal.mine && !isOwn(operation)) return true;
  const resource = nounsOf(operation, operation.resource).join();
  // The one operation that creates such a thing does so wherever it lives.
  const creates = (other: IndexedOperation) => other.effect === 'create' && other.resource.join() === resource;
  if (verb === 'creat' && goal.index.operations.filter(creates).length === 1) return false;
  const titleRelates = operation.context.some((stem) => unsaid.includes(stem));
  if (titleRelates && operation.effect !== 'read' && !goal.said.has(operation.verb ?? '')) return true;
  // The thing has an address of its own, outside the owner that this operation reaches it through.
  return goal.index.operations.some(
    (other) =>
      other.key.endsWith('}') &&
      other.resource.join() === resource &&
      other.owners.every((stem) => operation.owners.includes(stem)) &&
      unsaid.some((stem) => !other.owners.includes(stem)),
  );
}

/** Whether a second fitting operation lacks an owner that the goal names, or needs one that it does not. */
function fitsWorse(goal: Reading, first: IndexedOperation, other: IndexedOperation): boolean {
  if (other.deprecated) return true;
  if (goal.mine && isOwn(first) !== isOwn(other)) return isOwn(first);
  // "My" may be what the other's owner means: `/account/collections`.
  if (goal.mine && first.owners.length === 0 && !other.key.includes('{')) return false;
  const { context, owners } = first;
  const filtersOnly = (stem: string) => goal.said.has(stem) && ![...other.owners, ...other.context].includes(stem);
  if (owners.some((stem) => context.includes(stem) && filtersOnly(stem))) return true;
  const unsaid = (operation: IndexedOperation) =>
    new Set([...operation.owners, ...operation.context]).difference(goal.said);
  return unsaidOwners(goal, first).length < unsaidOwners(goal, other).length && unsaid(first).isSubsetOf(unsaid(other));
}

/** Whether the first operation can be built without asking. */
export function isClear(index: SearchIndex, goal: Goal, [first, ...others]: Ranked[]): boolean {
  if (!first || !goal.simple || first.operation.deprecated) return false;
  const said = new Set(goal.terms.flatMap(({ stem, joined }) => [stem, ...joined]));
  if (goal.mine) for (const stem of [...own, 'user']) said.add(stem);
  const reading = { ...goal, index, said };
  const doubt = doubtOf(reading, first);
  if (doubt > bearable[first.operation.effect] || confusesMembership(reading, first.operation)) return false;
  const least = doubt === 0 ? lead.sure : first.operation.effect === 'read' ? lead.doubtfulRead : lead.doubtfulChange;
  return others
    .filter(({ score }) => first.score - score < lead.overEqual)
    .every((other) => {
      if (first.score - other.score < least) return false;
      const theirs = doubtOf(reading, other);
      return theirs > doubt || (theirs === doubt && fitsWorse(reading, first.operation, other.operation));
    });
}
