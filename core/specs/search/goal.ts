import { type Effect, related, verbs } from './lexicon.ts';
import { grammar, hasMeaning, isPlural, type Word, wordsOf } from './words.ts';

export interface Term extends Word {
  /** Other stems that an API may use for it. */
  related: string[];
  /** `object` is the phrase that the verb acts on; a `hint` is a value, or a word that may be one. */
  role: 'verb' | 'object' | 'context' | 'hint';
  /** The stems of it and a neighbour written as one word: "power off", "user groups". */
  joined: string[];
  /** It follows "the", "this" or "my", so it exists already. */
  definite: boolean;
  /** It has a capital in the middle of a sentence. */
  capital?: boolean;
  /** It follows "for". */
  purpose?: boolean;
  /** A verb's stem with its particle. */
  phrase?: string;
}

export interface Goal {
  terms: Term[];
  effect?: Effect;
  /** Absent when the verb says no more than the effect. */
  verb?: Term;
  /** The last word of the object. */
  head?: Term;
  number?: 'one' | 'many';
  /** Its object need not be what is acted on, as in a question or in "comment on an issue". */
  loose: boolean;
  /** It puts something into another thing, or takes it out. */
  relates: boolean;
  /** It says "my". */
  mine: boolean;
  /** It is one command or question, with no condition, negation or second step. */
  simple: boolean;
}

interface Token extends Word {
  value?: boolean;
  capital?: boolean;
}

const preamble =
  /^(?:\W*(?:please|kindly|(?:can|could|would|will) you|how (?:do|can) (?:i|we)|how to|(?:i|we)(?:['’]d| would)? (?:want|need|like|have)(?: you)? to|help me(?: to)?|let me|let['’]s|(?:(?:i|we) (?:want|need) )?an? (?:tool|way) (?:to|that|for|which)|be able to|try to)\b)+/i;
const quoted = /"[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)['‘][^'’]*['’](?!\w)/g;
const dictated =
  /\b(?:called|named|titled|entitled|saying|that says|matching|containing)\b.*?(?= (?:in|on|to|for) |$)/gi;
const questions = /^(what|which|who|whom|whose|when|where|why|how|is|are|was|were|do|does|did|has|have|am|any)$/;
const complications = /\b(and|or|then|not|no|never|without|except|but|unless|if|instead|\w+n['’]t)\b/i;
/** The "and" of "with a title and a body" starts no second step. */
const listed = /(?<=\bwith (?:[\w,]+ ){1,5})and(?= (?:an? |its )?\w+\W*$)/i;
const particles = new Set('up down on off out in back over away for from me rid at'.split(' '));

/** What a value's shape says of the thing it names. The first match counts. */
const shapes: [RegExp, string][] = [
  [/^https?:/, 'url'],
  [/.@./, 'email user'],
  [/^@/, 'user'],
  [/^#\D/, 'channel'],
  [/^[$€£]\d/, 'amount'],
  [/^\d+(:\d\d)?[ap]m$/i, 'time'],
  [/^[\w/-]+\.(md|txt|pdf|csv|png|jpe?g|docx?|xlsx?|ya?ml|json|zip|[jt]s|py)$/i, 'file'],
  [/^[\w.-]+\/[\w./-]+$/, 'repository'],
  [/^(?!2fa$|[a-z]{1,5}\d$).*\d|\w[.:]\w/i, ''],
];

function tokensOf(text: string): Token[] {
  const chunks = text.replace(quoted, ' 0 ').replace(dictated, ' 0 ').split(/\s+/).filter(Boolean);
  const titleCase = chunks.filter((chunk) => /^\p{Ll}/u.test(chunk)).length === 0;
  return chunks.flatMap((raw, at): Token[] => {
    const chunk = raw.replace(/^[([]+|[)\].,;:!?]+$/g, '');
    const shape = shapes.find(([pattern]) => pattern.test(chunk));
    if (shape) return [{ text: shape[1], stem: '', value: true }];
    const capital = at > 0 && !titleCase && /^\p{Lu}\p{Ll}/u.test(chunk);
    return wordsOf(chunk.replace(/^(re|un|e)-/i, '$1')).map((word) => ({ ...word, capital }));
  });
}

/** The verb that opens a command, with the particle that belongs to it: "turn the alarm off". */
function openingOf(tokens: Token[]) {
  const [first, second] = tokens;
  if (!first || questions.test(first.text)) return undefined;
  const particle = tokens.slice(1, 6).find(({ text, stem }, at) => {
    const phrase = `${first.stem} ${stem}`;
    const inPlace = at === 0 || !grammar.prepositions.has(text) || at + 2 === tokens.length;
    return particles.has(text) && inPlace && (verbs.has(phrase) || related.has(phrase));
  });
  const phrase = particle ? `${first.stem} ${particle.stem}` : first.stem;
  const verb = verbs.get(phrase) ?? verbs.get(first.stem);
  if (verb) return { ...verb, phrase, particle };
  const takesObject =
    second &&
    (!hasMeaning(second) || second.value || second.capital) &&
    hasMeaning(first) &&
    !isPlural(first.text) &&
    !/^(of|for|in|by|is|s)$/.test(second.text);
  return takesObject ? { effect: 'act' as const, plain: false, phrase, particle } : undefined;
}

function relatedAt(tokens: Token[], at: number): string[] {
  const phrases: string[] = [];
  for (let from = Math.max(0, at - 2); from <= at; from++) {
    for (let to = at + 1; to <= Math.min(tokens.length, from + 3); to++) {
      phrases.push(
        tokens
          .slice(from, to)
          .map(({ stem }) => stem)
          .join(' '),
      );
    }
  }
  return phrases.flatMap((phrase) => [...(related.get(phrase) ?? [])]);
}

function joinedAt(tokens: Token[], at: number): string[] {
  return [tokens.slice(Math.max(0, at - 1), at + 1), tokens.slice(at, at + 2)]
    .filter((pair) => pair.length === 2 && pair.every(({ value }) => !value))
    .flatMap((pair) => wordsOf(pair.map(({ text }) => text).join('')).map(({ stem }) => stem));
}

export function readGoal(text: string): Goal {
  const command = text.trim().replace(preamble, '');
  const tokens = tokensOf(command);
  const opening = openingOf(tokens);
  const asks = questions.test(tokens[0]?.text ?? '');
  // Other questions ask for something that they do not name: "who is watching this issue".
  const asksWhich = /^(what|which) (?!(is|are|was|were|do|does|did)\b)/i.test(command);
  const goal: Goal = {
    terms: [],
    effect: asks ? 'read' : opening?.effect,
    loose: !opening || (!opening.particle && /^(to|on|with|in|about)$/.test(tokens[1]?.text ?? '')),
    relates: opening?.effect !== 'read' && tokens.some(({ text }) => /^(to|from|into|onto|off)$/.test(text)),
    mine: tokens.some(({ text }) => text === 'my'),
    simple:
      (asksWhich || opening !== undefined) && !complications.test(command.replace(quoted, '').replace(listed, '')),
  };

  let inObject = true;
  for (const [at, token] of tokens.entries()) {
    const term: Term = {
      text: token.text,
      stem: token.stem,
      related: relatedAt(tokens, at),
      role: 'hint',
      capital: token.capital,
      purpose: tokens.slice(0, at).findLast(({ text }) => grammar.prepositions.has(text))?.text === 'for',
      joined: joinedAt(tokens, at),
      definite: /^(the|this|that|my|our)$/.test(tokens.slice(0, at).findLast((word) => !hasMeaning(word))?.text ?? ''),
    };
    if (at === 0 && opening) {
      if (!opening.plain) {
        const { phrase } = opening;
        goal.verb = { ...term, phrase, related: [...term.related, ...(related.get(phrase) ?? [])], role: 'verb' };
      }
      goal.terms.push(goal.verb ?? { ...term, related: [] });
    } else if (token.value) {
      for (const word of wordsOf(token.text)) goal.terms.push({ ...term, ...word, related: [] });
      if (goal.head && !isPlural(tokens[at + 1]?.text ?? '')) inObject = false;
    } else if (token !== opening?.particle) {
      // A clause ends the object too: "the projects I follow", "orders placed today".
      const opensClause = /^(i|we)$/.test(token.text) || (goal.number === 'many' && /[^e]ed$/.test(token.text));
      if ((grammar.prepositions.has(token.text) || opensClause) && goal.head) inObject = false;
      const isWrapper = grammar.wrappers.has(token.text) || (token.text === 'list' && tokens[at + 1]?.text === 'of');
      // A capital marks a name, unless there is nothing else to act on: "create a Pull Request".
      const next = tokens[at + 1];
      const isObject = inObject && (goal.head ? goal.head.capital : !next || next.capital || !hasMeaning(next));
      if (hasMeaning(token) && (!token.capital || isObject) && !isWrapper && !grammar.times.has(token.text)) {
        term.role = inObject ? 'object' : 'context';
        if (inObject) Object.assign(goal, { head: term, number: isPlural(token.text) ? 'many' : 'one' });
      }
      if (hasMeaning(token) || term.related.length > 0) goal.terms.push(term);
    }
  }

  // "Who is in the team" is not about one team.
  if (asks && goal.number === 'one' && !tokens.some(({ value }) => value)) goal.number = undefined;
  if (/^(list|search|find all|who|which|how many)\b(?! am)/i.test(command)) goal.number = 'many';
  // "Get notified" reads nothing.
  if (tokens[0]?.text === 'get' && /ed$/.test(tokens[1]?.text ?? '') && !tokens.slice(2, 3).some(hasMeaning))
    goal.effect = 'create';
  // "Make a folder" creates one, and "make it private" changes it.
  if (tokens[0]?.text === 'make' && !/^(a|an|new|another)$/.test(tokens[1]?.text ?? '')) goal.effect = 'update';
  return goal;
}
