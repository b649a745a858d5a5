import { type IndexedOperation, placeBits, places, postingsFor, type SearchIndex } from './build.ts';
import type { Goal, Term } from './goal.ts';
import type { Ranked } from './rank.ts';

const naming = places.resource | places.path | places.title | places.operationId | places.tag;
const input = places.field | places.value;

/** How far the first must lead an operation that fits the goal word for word too, and one that does not. */
const lead = { overFitting: 1.2, overOthers: 0.3 };

function placesOf(index: SearchIndex, position: number, { stem, joined }: Term): number {
  return [stem, ...joined]
    .map((reading) => postingsFor(index, reading).find((posting) => posting >> placeBits === position) ?? 0)
    .reduce((all, posting) => all | posting);
}

function doesWhatIsAsked({ verb, effect }: Goal, operation: IndexedOperation): boolean {
  if (!verb) return effect === operation.effect && operation.verbs.length === 0;
  if ((effect === 'read') !== (operation.effect === 'read')) return false;
  return [verb.stem, ...verb.joined].some((stem) => operation.verbs.includes(stem));
}

/** Whether the goal and the operation say the same thing in the same words. A related word is never enough. */
function fits(index: SearchIndex, goal: Goal, { operation, position }: Ranked): boolean {
  const { head } = goal;
  if (!head || !doesWhatIsAsked(goal, operation)) return false;
  if (goal.number !== operation.number && (operation.effect === 'read' || goal.number === 'many')) return false;

  const said = new Set(goal.terms.flatMap(({ stem, joined }) => [stem, ...joined]));
  const nouns = (stems: string[]) => stems.filter((stem) => !operation.verbs.includes(stem));
  const isNamedBy = (stems: string[]) =>
    [head.stem, ...head.joined].includes(stems.at(-1) ?? '') && stems.every((stem) => said.has(stem));
  const [resource, object] = [nouns(operation.resource), nouns(operation.object)];
  const isOwner = (stem: string) => operation.owners.includes(stem) && !said.has(stem);
  const byPath = isNamedBy(resource) && object.every((stem) => said.has(stem) || isOwner(stem));
  if (!byPath && !isNamedBy(object)) return false;

  return goal.terms
    .filter(({ role }) => role === 'object' || role === 'context')
    .every((term) => placesOf(index, position, term) & (naming | input));
}

/** Whether the first operation can be built without asking. */
export function isClear(index: SearchIndex, goal: Goal, [first, ...others]: Ranked[]): boolean {
  if (!first || !goal.simple || first.operation.deprecated || !fits(index, goal, first)) return false;
  return others
    .filter(({ score }) => first.score - score < lead.overFitting)
    .every((other) => first.score - other.score >= lead.overOthers && !fits(index, goal, other));
}
