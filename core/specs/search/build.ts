import type { SearchEntry } from './entry.ts';
import { type Profile, plainText, profileOf, segmentsOf, splitKey, titleOf } from './profile.ts';
import { hasMeaning, type Word, wordsOf } from './words.ts';

/** Where in an operation a word stands, as bits. */
export const places = {
  resource: 1,
  path: 2,
  title: 4,
  operationId: 8,
  tag: 16,
  description: 32,
  field: 64,
  value: 128,
  fieldDescription: 256,
  reply: 512,
} as const;
export const placeBits = 10;

export interface IndexedOperation extends Profile {
  key: string;
  id?: string;
  operationId?: string;
  summary: string;
  tags: string[];
  deprecated?: boolean;
}

/** Plain JSON: store it as text, and keep the parsed object for as long as it is searched. */
export interface SearchIndex {
  operations: IndexedOperation[];
  /** For each stem, the operations that have it: a position in `operations`, shifted left of its `places`. */
  postings: Record<string, number[]>;
}

// Past these, text is examples and caveats, which only add false matches.
const read = { description: 500, fieldDescription: 160, fields: 120, values: 40 };

function sharedSegments(entries: SearchEntry[]): Set<string> {
  const counts = new Map<string, number>();
  for (const { key } of entries) {
    for (const segment of new Set(segmentsOf(splitKey(key).path).slice(0, -1))) {
      counts.set(segment, (counts.get(segment) ?? 0) + 1);
    }
  }
  return new Set([...counts].filter(([, count]) => count > Math.max(10, entries.length * 0.9)).map(([name]) => name));
}

export function buildIndex(entries: SearchEntry[]): SearchIndex {
  const known = new Map<string, Word[]>();
  const split = (text: string) => wordsOf(text, known);
  const postings = new Map<string, number[]>();
  const postingsOf = (stem: string) => postings.get(stem) ?? postings.set(stem, []).get(stem) ?? [];
  // Specs repeat their parameters' text hundreds of times.
  const texts = new Map<string, number[][]>();
  const shared = sharedSegments(entries);

  const operations = entries.map((entry, position): IndexedOperation => {
    const post = (list: number[], place: number) => {
      const last = list.at(-1) ?? -1;
      if (last >> placeBits === position) list[list.length - 1] = last | place;
      else list.push((position << placeBits) | place);
    };
    const add = (text: string | undefined, place: number, length = read.fieldDescription) => {
      if (!text) return;
      let lists = texts.get(text);
      if (!lists) {
        const words = split(plainText(text, length)).filter((word) => hasMeaning(word) || word.text === 'me');
        lists = words.map(({ stem }) => postingsOf(stem));
        texts.set(text, lists);
      }
      for (const list of lists) post(list, place);
    };

    const summary = titleOf(entry);
    // What follows a comma or bracket is a remark: "Retries the build, returns a summary".
    const profile = profileOf(entry, split(summary.replace(/(?<=\S+ \S+ \S+)(,| \().*/, '')), shared, split);
    for (const stem of profile.resource) post(postingsOf(stem), places.resource);
    for (const segment of segmentsOf(splitKey(entry.key).path)) {
      add(segment, segment.startsWith('{') ? places.field : places.path);
    }
    add(summary, places.title);
    add(entry.operationId, places.operationId);
    add(entry.description, places.description, read.description);
    for (const tag of entry.tags ?? []) add(tag, places.tag);
    for (const name of entry.reply?.slice(0, read.fields) ?? []) add(name, places.reply);
    for (const field of [...(entry.parameters ?? []), ...(entry.body ?? [])].slice(0, read.fields)) {
      add(field.name, places.field);
      add(field.description, places.fieldDescription);
      for (const value of field.values?.slice(0, read.values) ?? []) add(value, places.value);
    }
    const { key, id, operationId, tags = [], deprecated } = entry;
    return { key, id, operationId, summary, tags, deprecated: deprecated || undefined, ...profile };
  });

  return { operations, postings: Object.fromEntries(postings) };
}

export const postingsFor = ({ postings }: SearchIndex, stem: string) =>
  (Object.hasOwn(postings, stem) && postings[stem]) || [];
