import type { SearchEntry } from './entry.ts';
import { type Effect, verbs } from './lexicon.ts';
import { grammar, hasMeaning, isPlural, stemsOf, type Word } from './words.ts';

/** What an operation does and to what, as stems. */
export interface Profile {
  effect: Effect;
  /** The verbs it goes by, where they say more than its effect. */
  verbs: string[];
  /** Whether it is about one thing or many, where the spec shows it. */
  number?: 'one' | 'many';
  /** The resource that its path ends in. */
  resource: string[];
  /** The rest of its path. */
  owners: string[];
  /** What its title's verb acts on. */
  object: string[];
  /** The rest of its title. */
  context: string[];
}

export type Split = (text: string) => Word[];

const methodEffects: Record<string, Effect> = { GET: 'read', HEAD: 'read', query: 'read', DELETE: 'delete' };
const isParameter = (segment: string) => /^\{[^}]*\}$/.test(segment);
const isPlain = ({ stem, text }: Word) => verbs.get(stem)?.plain === true && !isInflected(text);
const isInflected = (text: string) => isPlural(text) || /(ed|ing|er|ion|ment)$/.test(text);
const names = (word: Word) => (hasMeaning(word) || word.text === 'me') && !grammar.wrappers.has(word.stem);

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
  if (known && (known.plain || known.effect !== 'read' || method === 'POST' || method === '')) return known.effect;
  if (method === 'POST') return endsInParameter ? 'update' : 'create';
  return method === 'PUT' || method === 'PATCH' ? 'update' : 'act';
}

/** `shared` holds the path segments that nearly every operation has, which tell none apart. */
export function profileOf(entry: SearchEntry, title: Word[], shared: Set<string>, split: Split): Profile {
  const { method, path } = splitKey(entry.key);
  const segments = segmentsOf(path);
  const literal = segments.filter((segment) => !isParameter(segment));
  const parts = literal
    .filter((segment, at) => !shared.has(segment) || at === literal.length - 1)
    .map((segment) => split(segment.replace(/\{[^}]*\}|^v\d\w*$/g, ' ')));
  const endsInParameter = isParameter(segments.at(-1) ?? '');
  const named = split(entry.operationId ?? '').filter(({ text }, at) => at > 0 || text !== method.toLowerCase());

  const isVerb = (word: Word) => verbs.has(word.stem) && !isInflected(word.text);
  const last = parts.at(-1) ?? [];
  const pathVerb = endsInParameter ? undefined : [last[0], last.at(-1)].find((word) => word && isVerb(word));
  const first = title[0];
  const titleVerb = first && verbs.has(first.stem) && (title.length > 1 || isVerb(first)) ? first : undefined;
  const verb = titleVerb ?? pathVerb ?? named.find(isVerb);
  const effect = effectOf(method, verb, endsInParameter);

  // A path that ends in a bare verb acts on what comes before it.
  const nouns = parts.map((part) => part.filter((word) => names(word) && !isPlain(word)));
  const isBare = (part: Word[]) => part.every((word) => word === pathVerb && word.stem === verb?.stem);
  const at = Math.max(
    nouns.findLastIndex((part) => !isBare(part)),
    0,
  );
  const resource = nouns.slice(at).flat();

  const rest = (title.length > 0 ? title : named).filter((word) => word !== verb);
  const start = rest.findIndex((word) => names(word) && word.text !== 'list');
  const end = rest.findIndex(({ text }, index) => index > start && grammar.prepositions.has(text));
  const object = rest.slice(Math.max(start, 0), end < 0 ? undefined : end).filter(names);
  const lists = verb?.text.startsWith('list') || pathVerb?.text === 'list' || entry.returnsList;
  const head = object.at(-1) ?? resource.at(-1);
  const plural = head !== undefined && isPlural(head.text);

  return {
    effect,
    verbs: stemsOf(
      [verb, pathVerb].filter((word) => word !== undefined).filter((word) => !verbs.get(word.stem)?.plain),
    ),
    number: (effect === 'read' && lists) || (plural && !endsInParameter) ? 'many' : head && 'one',
    resource: stemsOf(resource),
    owners: stemsOf(nouns.slice(0, at).flat()),
    object: stemsOf(object),
    context: end < 0 ? [] : stemsOf(rest.slice(end).filter(names)),
  };
}
