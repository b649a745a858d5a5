import { type IndexedOperation, placeBits, places, postingsFor, type SearchIndex } from './build.ts';
import { layoutOf } from './evidence.ts';
import type { Goal, Term } from './goal.ts';
import type { Ranked } from './rank.ts';
import { grammar, isPlural, singularOf, stemsOf, wordsOf } from './words.ts';

const naming = places.resource | places.path | places.title | places.operationId | places.tag;
const input = places.field | places.value;
const own = stemsOf(wordsOf('me my authenticated current'));

/** How far the first must lead an operation that fits the goal just as well, and any other. */
const lead = { overEqual: 1.5, overOthers: 0.2 };

interface Reading extends Goal {
  index: SearchIndex;
  said: Set<string>;
}

function placesOf(index: SearchIndex, position: number, { stem, joined }: Term): number {
  return [stem, ...joined]
    .map((reading) => postingsFor(index, reading).find((posting) => posting >> placeBits === position) ?? 0)
    .reduce((all, posting) => all | posting);
}

const nounsOf = ({ verbs }: IndexedOperation, stems: string[]) => stems.filter((stem) => !verbs.includes(stem));
const isOwn = ({ resource, owners, object, context }: IndexedOperation) =>
  [...resource, ...owners, ...object, ...context].some((stem) => own.includes(stem));

function doesWhatIsAsked({ verb, effect, number }: Goal, operation: IndexedOperation): boolean {
  if (number !== operation.number && (operation.effect === 'read' || number === 'many')) return false;
  if (!verb) return effect === operation.effect && operation.verbs.length === 0;
  if ((effect === 'read') !== (operation.effect === 'read')) return false;
  return [verb.stem, ...verb.joined].some((stem) => operation.verbs.includes(stem));
}

/** Whether a word only says which one is meant, or what it is for: "cancel a stuck job", "add a queue for retries". */
function isAside({ index, effect, number }: Reading, term: Term): boolean {
  if (postingsFor(index, term.stem).some((posting) => posting & (places.resource | places.path))) return false;
  if (term.role === 'context') return effect === 'create' && term.purpose === true;
  // "List deleted notes" and "create a scheduled post" ask for more than the plain operation does.
  if (effect === 'read') return number === 'many' && /^(recent|latest|available)$/.test(term.text);
  return effect !== 'create' && number === 'one' && grammar.states.has(term.text);
}

/** Whether the goal and the operation say the same thing in the same words. A related word is never enough. */
function fits(goal: Reading, { operation, position }: Ranked): boolean {
  const { head, said, index } = goal;
  if (!head || !doesWhatIsAsked(goal, operation)) return false;
  const isCompound = head.joined.some((stem) => operation.resource.includes(stem));
  if (!isCompound && !operation.nouns.includes(singularOf(head.text))) return false;

  const isNamedBy = (stems: string[]) =>
    [head.stem, ...head.joined].includes(stems.at(-1) ?? '') && stems.every((stem) => said.has(stem));
  const object = nounsOf(operation, operation.object).filter(
    (stem) => said.has(stem) || !operation.owners.includes(stem) || !layoutOf(index).scopes.has(stem),
  );
  const byPath = isNamedBy(nounsOf(operation, operation.resource)) && object.every((stem) => said.has(stem));
  // "Update the status of an email" is about an email, which the goal must then mention.
  const isAboutMore = operation.context.some((stem) => operation.resource.includes(stem) && !said.has(stem));
  if (!byPath && (!isNamedBy(object) || isAboutMore)) return false;

  return goal.terms.every((term) => {
    const namesResource = term.capital && postingsFor(index, term.stem).some((posting) => posting & places.resource);
    if (term.role === 'verb' || (term.role === 'hint' && !namesResource)) return true;
    if (term !== head && isAside(goal, term)) return true;
    if (isPlural(term.text) && operation.number === 'one' && operation.resource.includes(term.stem)) return false;
    const mustName = goal.relates && !goal.verb && term.role === 'context';
    return placesOf(index, position, term) & (mustName ? naming : naming | input);
  });
}

const unsaidOwners = ({ said }: Reading, { owners }: IndexedOperation) => owners.filter((stem) => !said.has(stem));

/** "Delete a user" is not "remove a user from a group", nor the other way round. */
function confusesMembership(goal: Reading, operation: IndexedOperation): boolean {
  const unsaid = unsaidOwners(goal, operation);
  if (goal.relates && !goal.verb && operation.owners.length + operation.context.length === 0) return true;
  if (unsaid.length === 0) return false;
  if (goal.mine && !isOwn(operation)) return true;
  const titleRelates = operation.context.some((stem) => unsaid.includes(stem));
  if (titleRelates && operation.effect !== 'read' && !goal.said.has(operation.verb ?? '')) return true;
  // The thing has an address of its own, outside the owner that this operation reaches it through.
  const resource = nounsOf(operation, operation.resource).join();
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
  if (!fits(reading, first) || confusesMembership(reading, first.operation)) return false;
  return others
    .filter(({ score }) => first.score - score < lead.overEqual)
    .every(
      (other) =>
        first.score - other.score >= lead.overOthers &&
        (!fits(reading, other) || fitsWorse(reading, first.operation, other.operation)),
    );
}
