import { everydayWords } from './lexicon/everyday.ts';
import { relatedNouns } from './lexicon/nouns.ts';
import { tradeWords } from './lexicon/trades.ts';
import { nearlyPlainVerbs, ownVerbs, plainVerbs, relatedVerbs } from './lexicon/verbs.ts';
import { wordsOf } from './words.ts';

/** What a goal wants done, or what an operation does. `act` is a change that is none of the other three. */
export type Effect = keyof typeof ownVerbs;

export interface Verb {
  effect: Effect;
  /** It says no more than its effect: "fetch", unlike "download". */
  plain: boolean;
}

const phrasesOf = (list: string) =>
  list.split(',').map((phrase) =>
    wordsOf(phrase)
      .map(({ stem }) => stem)
      .join(' '),
  );

const verbsOf = (lists: Partial<Record<Effect, string>>, plain: boolean) =>
  Object.entries(lists).flatMap(([effect, list]) =>
    phrasesOf(list).map((phrase): [string, Verb] => [phrase, { effect: effect as Effect, plain }]),
  );

/** By stem, or by stems with a space between. */
export const verbs = new Map([...verbsOf(ownVerbs, false), ...verbsOf(plainVerbs, true)]);

export const nearlyPlain = new Map(verbsOf(nearlyPlainVerbs, false));

/** The stems that an API may use for a word or phrase. */
export const related = new Map<string, Set<string>>();
for (const line of `${relatedVerbs}${relatedNouns}${everydayWords}${tradeWords}`.split('\n').filter(Boolean)) {
  const [from = '', to = from] = line.split('>');
  const stems = phrasesOf(to).filter((phrase) => !phrase.includes(' '));
  for (const phrase of phrasesOf(from)) related.set(phrase, new Set([...(related.get(phrase) ?? []), ...stems]));
}
