import { type IndexedOperation, placeBits, places, postingsFor, type SearchIndex } from './build.ts';
import { layoutOf } from './evidence.ts';
import type { Goal, Term } from './goal.ts';
import { nearlyPlain } from './lexicon.ts';
import type { Ranked } from './rank.ts';
import { grammar, isPlural, singularOf, wordsOf } from './words.ts';

const naming = places.resource | places.path | places.title | places.operationId | places.tag;
const input = places.field | places.value;
const prose = places.description | places.fieldDescription | places.reply;
const MISFIT = Number.POSITIVE_INFINITY;

export interface Reading extends Goal {
  index: SearchIndex;
  said: Set<string>;
}

/** A goal beside one operation. */
interface Pair extends Reading {
  operation: IndexedOperation;
  /** The places where the operation has any of these stems. */
  placesOf: (stems: string[]) => number;
}

const spellingsOf = ({ stem, joined }: Term) => [stem, ...joined];
const isIn = (index: SearchIndex, { stem }: Term, where: number) => postingsFor(index, stem).some((at) => at & where);
export const nounsOf = ({ verbs }: IndexedOperation, stems: string[]) => stems.filter((stem) => !verbs.includes(stem));

function doubtOfAction({ verb, effect, operation, placesOf, head }: Pair): number {
  const { verbs } = operation;
  if ((effect === 'read') !== (operation.effect === 'read')) return MISFIT;
  if (!verb) {
    if (effect !== operation.effect) return MISFIT;
    // In "Draft" or "Comment", the word taken for a verb is the thing.
    const others = verbs.filter((stem) => stem !== head?.stem || stem === operation.verb);
    return others.length === 0 ? 0 : others.every((stem) => nearlyPlain.get(stem)?.effect === effect) ? 1 : MISFIT;
  }
  // `DELETE /lock` unlocks.
  const undoes = operation.effect === 'delete' && effect !== 'delete';
  if (spellingsOf(verb).some((stem) => (undoes ? stem === operation.verb : verbs.includes(stem)))) return 0;
  if (undoes) return MISFIT;
  if (verbs.length > 0)
    return effect === operation.effect && verbs.some((stem) => verb.related.includes(stem)) ? 1 : MISFIT;
  // "Close a ticket" is a value of its state, and "refund a charge" creates a refund.
  const asOther = operation.effect === 'create' ? places.resource : effect === 'read' ? input : places.value;
  if (placesOf([verb.stem]) & asOther) return 1;
  if (effect !== operation.effect || !nearlyPlain.has(verb.phrase ?? '')) return MISFIT;
  if (effect === 'create') return head?.definite ? MISFIT : 1;
  return effect === 'read' || verb.related.length === 0 || placesOf(verb.related) & places.field ? 1 : MISFIT;
}

/** Whether a word is the thing that the operation acts on. */
function doubtOfThing({ index, said, operation, placesOf, verb }: Pair, thing: Term): number {
  const isSaid = (stem: string) => said.has(stem);
  const resource = operation.resource.filter((stem) => stem === thing.stem || !operation.verbs.includes(stem));
  const object = nounsOf(operation, operation.object).filter(
    (stem) => said.has(stem) || !operation.owners.includes(stem) || !layoutOf(index).scopes.has(stem),
  );
  const isLast = (stems: string[]) => spellingsOf(thing).includes(stems.at(-1) ?? '');
  const isCompound = thing.joined.some((stem) => operation.resource.includes(stem));
  if (isCompound || operation.nouns.includes(singularOf(thing.text))) {
    // What the title and the path both add makes it a narrower thing: a "test email".
    const added = object.filter((stem) => !isSaid(stem));
    const narrows = added.some((stem) => operation.owners.includes(stem));
    if (isLast(resource) && resource.every(isSaid)) return narrows ? 2 : Math.min(added.length, 1);
    // "Update the status of an email" is about an email, which the goal must then mention.
    const isAboutMore = operation.context.some((stem) => operation.resource.includes(stem) && !said.has(stem));
    if (isLast(object) && object.every(isSaid) && !isAboutMore) return 0;
  }
  // The path ends in the goal's verb, after the thing: `/charges/{id}/refunds`.
  if (verb && operation.resource.at(-1) === verb.stem && operation.resource.every(isSaid)) {
    if (isLast(operation.owners) || isLast(resource)) return 1;
  }
  // Another word for it counts only where the operation uses both, and the API keeps them apart nowhere.
  const isCalled = thing.related.includes(resource.at(-1) ?? '') && resource.slice(0, -1).every(isSaid);
  return isCalled && placesOf([thing.stem]) && !isIn(index, thing, places.resource) ? 2 : MISFIT;
}

/** How well the operation accounts for a word that is neither the verb nor the thing. */
function doubtOfWord({ index, operation, placesOf, effect, number, relates, verb, terms }: Pair, term: Term): number {
  if (term.role === 'hint' && !(term.capital && isIn(index, term, places.resource))) return 0;
  const found = placesOf(spellingsOf(term));
  if (isPlural(term.text) && operation.number === 'one' && operation.resource.includes(term.stem)) return MISFIT;
  if (found & naming) return 0;
  const isOtherThing = isIn(index, term, places.resource | places.path);
  // These only say which one is meant: "cancel a stuck job". "List deleted notes" asks for more.
  const isAside =
    effect === 'read'
      ? number === 'many' && /^(recent|latest|last|past|available|created|configured)$/.test(term.text)
      : effect !== 'create' && number === 'one' && grammar.states.has(term.text);
  if (isAside && !isOtherThing) return 0;
  if (relates && !verb && term.role === 'context' && isOtherThing) return MISFIT;
  // That an invoice has a field `repeatingInvoiceId` does not make it a repeating invoice.
  if (effect !== 'read' && term.role === 'object' && isOtherThing && !(found & places.value)) return MISFIT;
  if (found & input) return operation.effect === 'delete' ? 1 : 0;
  if (isOtherThing) return MISFIT;
  if (effect === 'create' && term.purpose) return 0;
  // A "scheduled post" is no plain post, whatever the text mentions.
  if (term.role === 'object' && /(ed|ing)$/.test(term.text)) return MISFIT;
  if (found & prose || placesOf(term.related) & naming) return 1;
  // A word that the operation lacks can be what is searched for, or a name: "in the acme organization".
  const next = terms[terms.indexOf(term) + 1];
  const isName = term.role === 'context' && term.definite && next && operation.owners.includes(next.stem);
  return isName || (verb?.stem === 'search' && operation.verbs.includes('search') && !/ed$/.test(term.text))
    ? 1
    : MISFIT;
}

/** How many liberties it takes to read a goal as an operation: none when they say the same, `Infinity` when none helps. */
export function doubtOf(goal: Reading, { operation, position }: Ranked): number {
  const { head, terms, index, number } = goal;
  if (!head) return MISFIT;
  const placesOf = (stems: string[]) =>
    stems.reduce((all, stem) => all | (postingsFor(index, stem).find((at) => at >> placeBits === position) ?? 0), 0);
  const pair = { ...goal, operation, placesOf };
  const asActingOn = (thing: Term) =>
    terms
      .filter((term) => term !== thing && term.role !== 'verb' && (term !== head || thing === head))
      .reduce((sum, term) => sum + doubtOfWord(pair, term), doubtOfAction(pair) + doubtOfThing(pair, thing));

  // One thing can go to an operation that creates or changes several, but not to one that deletes them or takes all.
  const takesAll = wordsOf(operation.summary).some(({ text }) => text === 'all');
  const takesOne = number !== 'many' && !takesAll && operation.effect !== 'read' && operation.effect !== 'delete';
  // A path that ends in a plural can list, whatever its title says.
  const mayList = number === 'many' && operation.effect === 'read' && /s$/.test(operation.key);
  const whole = asActingOn(head) + (number === operation.number || takesOne ? 0 : mayList ? 1 : MISFIT);
  // "Change the title of a page" acts on the page.
  const part = operation.effect === 'update' ? places.field : operation.effect === 'read' ? places.reply : 0;
  if (number === 'many' || operation.number === 'many' || !(placesOf([head.stem]) & part)) return whole;
  const holders = terms.filter((term) => term !== head && term.role !== 'verb' && term.role !== 'hint');
  return Math.min(whole, ...holders.filter(({ text }) => !isPlural(text)).map((holder) => asActingOn(holder) + 1));
}
