import type { SearchEntry } from './entry.ts';
import { type Effect, verbs } from './lexicon.ts';
import { grammar, hasMeaning, isPlural, singularOf, stemsOf, type Word } from './words.ts';

/** What an operation does and to what, as stems. */
export interface Profile {
  effect: Effect;
  verb?: string;
  /** The verbs it goes by, where they say more than its effect. */
  verbs: string[];
  number: 'one' | 'many';
  /** The resource that its path ends in. */
  resource: string[];
  /** The rest of its path. */
  owners: string[];
  /** What its title's verb acts on. */
  object: string[];
  /** The rest of its title. */
  context: string[];
  /** The last words of its resource and its object, by `singularOf`. */
  nouns: string[];
}

export type Split = (text: string) => Word[];

const methodEffects: Record<string, Effect> = { GET: 'read', HEAD: 'read', query: 'read', DELETE: 'delete' };
const isParameter = (segment: string) => /^\{[^{}]*\}$/.test(segment);
const isPlain = ({ stem, text }: Word) => verbs.get(stem)?.plain === true && !isInflected(text);
const isInflected = (text: string) => isPlural(text) || /(ed|ing|ion|(?<!com)ment)$/.test(text);
const isVerb = ({ stem, text }: Word) => verbs.has(stem) && !isInflected(text);
const names = (word: Word) => (hasMeaning(word) || word.text === 'me') && !grammar.wrappers.has(word.text);

export function splitKey(key: string): { method: string; path: string } {
  const [, method = '', path = key] = /^([A-Z]+|query|mutation) (.+)$/.exec(key) ?? [];
  return { method, path };
}

/** A dot or colon divides a path too: `/chat.postMessage`, `/keys/{id}:disable`. */
export const segmentsOf = (path: string) =>
  path
    .replace(/\.(json|xml)\b|\.\{format\}|X-Amz-Target=|Action=/g, '')
    .split(/[/.:#?]/)
    .filter(Boolean);

/** Prose without its markup and links, cut to a length. */
export const plainText = (text: string, length: number) =>
  text
    .slice(0, length * 2)
    .replace(/<[^<>]*>|\]\([^()]*\)|https?:\/\/\S+/g, ' ')
    .slice(0, length);

/** The summary, or else the first sentence of the description. */
export function titleOf({ summary, description }: SearchEntry): string {
  const text = plainText(summary?.trim() || description || '', 200).trim();
  const [sentence = ''] = text.split(/\.\s|\n\s*\n/);
  return sentence
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[[`*]|\.$/g, '')
    .toWellFormed();
}

function effectOf(method: string, verb: Word | undefined, endsInParameter: boolean): Effect {
  const byMethod = methodEffects[method];
  if (byMethod) return byMethod;
  const known = verb && verbs.get(verb.stem);
  if (known && (known.effect !== 'read' || method === 'POST' || method === '')) return known.effect;
  if (method === 'POST') return endsInParameter ? 'update' : 'create';
  return method === 'PUT' || method === 'PATCH' ? 'update' : 'act';
}

interface Title {
  verb?: Word;
  rest: Word[];
}

/** In `/pull-requests` or `/order`, a word that can be a verb is a noun: the title acts on it. */
function actsInPath(word: Word, { verb, rest }: Title, method: string): boolean {
  if (!isVerb(word) || word.text === 'new') return false;
  if (isPlain(word) || word.stem === verb?.stem) return true;
  if (methodEffects[method] === 'read' && verbs.get(word.stem)?.effect !== 'read') return false;
  return !rest.some(({ stem, text }) => stem === word.stem && !/ed$/.test(text));
}

/** A title from its verb on, without an opening such as "Use this method to". */
function fromVerb(title: Word[]): Title {
  const at = title.slice(0, 8).findIndex((word, index) => {
    const before = title[index - 1]?.text;
    if (before === undefined) return verbs.has(word.stem) && (title.length > 1 || isVerb(word));
    return isVerb(word) && (/^(to|can|will|you)$/.test(before) || (index < 4 && before.endsWith('ly')));
  });
  const second = title[at + 2];
  const paired = at >= 0 && /^(or|and)$/.test(title[at + 1]?.text ?? '') && second && verbs.has(second.stem);
  return { verb: title[at], rest: title.slice(at + (paired ? 3 : 1)) };
}

/** An operationId's verb can stand anywhere: `listPets`, `pets.list`. */
function fromName(name: Word[]): Title {
  const verb = name.find(isPlain) ?? name.slice(0, -1).find(isVerb);
  return { verb, rest: verb ? name.filter((word) => word !== verb) : [] };
}

/** Divides what follows a verb into the thing acted on and the rest. */
function phrasesOf(words: Word[]): { object: Word[]; context: Word[] } {
  const start = words.findIndex((word, at) => names(word) && !(word.text === 'list' && words[at + 1]?.text === 'of'));
  const rest = words.slice(Math.max(start, 0));
  const end = rest.findIndex(
    ({ text }, at) => at > 0 && (grammar.prepositions.has(text) || /^(and|or|an?)$/.test(text)),
  );
  return end < 0
    ? { object: rest.filter(names), context: [] }
    : { object: rest.slice(0, end).filter(names), context: rest.slice(end).filter(names) };
}

/** `shared` holds the path segments that nearly every operation has, which tell none apart. */
export function profileOf(entry: SearchEntry, title: Word[], shared: Set<string>, split: Split): Profile {
  const { method, path } = splitKey(entry.key);
  const segments = segmentsOf(path);
  const literal = segments.filter((segment) => !isParameter(segment));
  const parts = literal
    .filter((segment, at) => !shared.has(segment) || at === literal.length - 1)
    .map((segment) => split(segment.replace(/\{[^{}]*\}|^v\d\w*$/g, ' ')));
  const endsInParameter = isParameter(segments.at(-1) ?? '');
  // The `post` of `postOrders` is only the method again.
  const named = split(entry.operationId ?? '').filter(({ text }, at) => at > 0 || !/^(post|put)$/.test(text));

  const last = endsInParameter ? [] : (parts.at(-1) ?? []);
  const told = title.length > 0 ? fromVerb(title) : fromName(named);
  const pathVerb = [last[0], last.at(-1)].find((word) => word && actsInPath(word, told, method));
  const verb = told.verb ?? pathVerb ?? fromName(named).verb;
  // An API that calls procedures by name says `POST /getChat` and `GET /DeleteQueue`.
  const titleReads = verbs.get(told.verb?.stem ?? '')?.effect === 'read';
  const overrides =
    pathVerb && (method === 'POST' ? isPlain(pathVerb) : method === 'GET' && last.length > 1 && !titleReads);
  const effect = overrides ? (verbs.get(pathVerb.stem)?.effect ?? 'act') : effectOf(method, verb, endsInParameter);

  // A path that ends in a bare verb acts on what comes before it.
  const nouns = parts.map((part) => part.filter((word) => names(word) && !(word === pathVerb && isPlain(word))));
  const at = Math.max(
    nouns.findLastIndex((part) => part.some((word) => word !== pathVerb)),
    0,
  );
  const resource = nouns.slice(at).flat();
  const { object, context } = phrasesOf(told.rest);

  const saysList = [verb, pathVerb, named[0], named.at(-1), ...told.rest.slice(0, 2)].some(
    (word) => word?.stem === 'list',
  );
  const head = object.at(-1) ?? resource.at(-1);
  const searches =
    effect === 'read' &&
    (entry.returnsList || verb?.stem === 'search' || (saysList && (!endsInParameter || verb?.stem === 'list')));
  const many = searches || (!endsInParameter && head !== undefined && isPlural(head.text));

  return {
    effect,
    verb: verb?.stem,
    verbs: stemsOf([verb, pathVerb].filter((word) => word !== undefined).filter(({ stem }) => !verbs.get(stem)?.plain)),
    number: many ? 'many' : 'one',
    resource: stemsOf(resource),
    owners: stemsOf(nouns.slice(0, at).flat()),
    object: stemsOf(object),
    context: stemsOf(context),
    nouns: [resource.findLast((word) => word !== pathVerb), object.at(-1)].map((word) => singularOf(word?.text ?? '')),
  };
}
