import { stemmer } from 'stemmer';
import { determiners, fillers, prepositions, spellings, states, times, wrappers } from './lexicon/grammar.ts';

export interface Word {
  /** In lower case, as it was written. */
  text: string;
  stem: string;
}

const setOf = (list: string) => new Set(list.split(/\s+/));
export const grammar = {
  prepositions: setOf(prepositions),
  determiners: setOf(determiners),
  states: setOf(states),
  times: setOf(times),
  wrappers: setOf(wrappers),
  empty: setOf(`${prepositions} ${determiners} ${fillers}`),
};

const respelled = new Map(
  spellings
    .trim()
    .split('\n')
    .flatMap((line) => {
      const [forms = '', standard = ''] = line.split(' = ');
      return forms.split(', ').map((form) => [form, standard.split(' ')] as const);
    }),
);

// An acronym with its plural (IDs), an acronym before a word (SSHKey), a word, or a run of a script without case.
const pieces = /\p{Lu}{2,}s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lu}|\p{Lo}+|\d+/gu;

export const piecesOf = (text: string): string[] => text.match(pieces) ?? [];

function wordsOfPiece(piece: string): Word[] {
  const text = piece.toLowerCase();
  const standard = respelled.get(text);
  if (!standard) return [{ text, stem: stemmer(text) }];
  return standard.map((word) => ({ text: standard.length > 1 || !isPlural(text) ? word : text, stem: stemmer(word) }));
}

/** Splits prose and identifiers alike. A caller with much text passes `known`, so that each word is stemmed once. */
export function wordsOf(text: string, known = new Map<string, Word[]>()): Word[] {
  const words: Word[] = [];
  for (const piece of piecesOf(text)) {
    let read = known.get(piece);
    if (!read) {
      read = wordsOfPiece(piece);
      known.set(piece, read);
    }
    for (const word of read) words.push(word);
  }
  return words;
}

export const isPlural = (text: string) => text.length > 2 && /[^su]s$/.test(text) && !/(sis|alias)$/.test(text);

/** Enough to tell a noun from another with its stem: "customers" from "custom". Not always a word. */
export const singularOf = (text: string) => text.replace(/(ies|y|e?s|e)$/, '');

export const hasMeaning = ({ text }: Word) => !grammar.empty.has(text) && !/^(\d+|[a-z])$/.test(text);

export const stemsOf = (words: Word[]) => [...new Set(words.map(({ stem }) => stem))];
