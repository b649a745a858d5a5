import type { SearchEntry } from './entry.ts';
import { type Profile, plainText, profileOf, type Split, segmentsOf, splitKey, titleOf } from './profile.ts';
import { hasMeaning, piecesOf, type Word, wordsOf } from './words.ts';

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

function sharedSegments(keys: string[]): Set<string> {
  const counts = new Map<string, number>();
  for (const key of keys) {
    for (const segment of new Set(segmentsOf(splitKey(key).path).slice(0, -1))) {
      counts.set(segment, (counts.get(segment) ?? 0) + 1);
    }
  }
  return new Set([...counts].filter(([, count]) => count > Math.max(10, keys.length * 0.9)).map(([name]) => name));
}

/** Indexes entries as they come. */
export class IndexBuilder {
  readonly #shared: Set<string>;
  readonly #operations: IndexedOperation[] = [];
  readonly #postings = new Map<string, number[]>();
  /** The postings of each text, and of each piece of one: specs repeat themselves hundreds of times. */
  readonly #texts = new Map<string, number[][]>();
  readonly #pieces = new Map<string, number[][]>();
  readonly #known = new Map<string, Word[]>();
  readonly #split: Split = (text) => wordsOf(text, this.#known);

  /** Takes the keys of all entries to come. */
  constructor(keys: string[]) {
    this.#shared = sharedSegments(keys);
  }

  add(entries: SearchEntry[]): this {
    for (const entry of entries) this.#operations.push(this.#indexed(entry));
    return this;
  }

  built(): SearchIndex {
    return { operations: this.#operations, postings: Object.fromEntries(this.#postings) };
  }

  #indexed(entry: SearchEntry): IndexedOperation {
    const summary = titleOf(entry);
    // What follows a comma or bracket is a remark: "Retries the build, returns a summary".
    const title = this.#split(summary.replace(/(?<=\S+ \S+ \S+)(,| \().*/, ''));
    const profile = profileOf(entry, title, this.#shared, this.#split);
    for (const stem of profile.resource) this.#post(this.#postingsOf(stem), places.resource);
    for (const segment of segmentsOf(splitKey(entry.key).path)) {
      this.#add(segment, segment.startsWith('{') ? places.field : places.path);
    }
    this.#add(summary, places.title);
    this.#add(entry.operationId, places.operationId);
    this.#add(entry.description, places.description, read.description);
    for (const tag of entry.tags ?? []) this.#add(tag, places.tag);
    for (const name of entry.reply?.slice(0, read.fields) ?? []) this.#add(name, places.reply);
    for (const field of [...(entry.parameters ?? []), ...(entry.body ?? [])].slice(0, read.fields)) {
      this.#add(field.name, places.field);
      this.#add(field.description, places.fieldDescription);
      for (const value of field.values?.slice(0, read.values) ?? []) this.#add(value, places.value);
    }
    const { key, id, operationId, tags = [], deprecated } = entry;
    return { key, id, operationId, summary, tags, deprecated: deprecated || undefined, ...profile };
  }

  #add(text: string | undefined, place: number, length = read.fieldDescription): void {
    if (!text) return;
    let lists = this.#texts.get(text);
    if (!lists) {
      lists = [];
      for (const piece of piecesOf(plainText(text, length))) for (const list of this.#listsOf(piece)) lists.push(list);
      this.#texts.set(text, lists);
    }
    for (const list of lists) this.#post(list, place);
  }

  #listsOf(piece: string): number[][] {
    let lists = this.#pieces.get(piece);
    if (!lists) {
      const words = this.#split(piece).filter((word) => hasMeaning(word) || word.text === 'me');
      lists = words.map(({ stem }) => this.#postingsOf(stem));
      this.#pieces.set(piece, lists);
    }
    return lists;
  }

  #postingsOf(stem: string): number[] {
    let list = this.#postings.get(stem);
    if (!list) {
      list = [];
      this.#postings.set(stem, list);
    }
    return list;
  }

  /** Notes the place for the operation that is being added. */
  #post(list: number[], place: number): void {
    const position = this.#operations.length;
    const last = list.at(-1) ?? -1;
    if (last >> placeBits === position) list[list.length - 1] = last | place;
    else list.push((position << placeBits) | place);
  }
}

export const buildIndex = (entries: SearchEntry[]): SearchIndex =>
  new IndexBuilder(entries.map(({ key }) => key)).add(entries).built();

export const postingsFor = ({ postings }: SearchIndex, stem: string) =>
  (Object.hasOwn(postings, stem) && postings[stem]) || [];
