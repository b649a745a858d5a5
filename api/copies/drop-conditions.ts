import type { Change, Decision, Question, Tag } from '../../core/git/types.ts';
import { invalidField } from '../platform/input.ts';
import { sha256 } from '../vault/cipher.ts';

/** Whether to drop a change, asked because its own reason says when to. */
export type ReasonQuestion = Omit<Question, 'kind'> & { kind: 'reason' };

const DROPS = /\b(drop|remov|revert|delet|until|no longer need)/i;
const CONDITION = /\b(?:if|when|once|until|after|as soon as) upstream\b([^,;]+)/i;
const IDLE = new Set(
  `a an the of for to in on it its this that one own our and or is be by with some way ever also change
  add adds get gets gain gains has have make makes ship ships offer offers provide provides support supports
  release releases allow allows let lets us does do fix fixes merge merges accept accepts take takes`.split(/\s+/),
);

/** "Upstream adds a configurable cap", from "drop this change if upstream adds a configurable cap". */
export function dropConditionOf({ reason }: Pick<Change, 'reason'>): string | undefined {
  const sentences = reason.why.replace(/\s+/g, ' ').split(/[.!?](?: |$)/);
  const condition = sentences.map((sentence) => DROPS.test(sentence) && CONDITION.exec(sentence)?.[1]).find(Boolean);
  return condition ? `upstream${condition.trimEnd()}` : undefined;
}

/** Words by their first letters, so that "configurable" meets "configure" and `maxCap` meets "cap". */
const stemsOf = (text: string): Set<string> =>
  new Set(
    (
      text
        .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu) ?? []
    )
      .filter((word) => !IDLE.has(word) && word !== 'upstream')
      .map((word) => word.replace(/(?<=...)(ing|ed|es|s|e)$/, '').slice(0, 6)),
  );

/** Gives the search for a text of upstream's, a commit message or a changelog line, that seems to meet a condition. */
export function evidenceIn(texts: string[]): (condition: string) => string | undefined {
  const known = texts.map((text) => ({ text, stems: stemsOf(text) }));
  return (condition) => {
    const wanted = [...stemsOf(condition)];
    const enough = Math.max(1, Math.ceil((wanted.length * 2) / 3));
    return known.find(({ stems }) => wanted.filter((stem) => stems.has(stem)).length >= enough)?.text;
  };
}

/** An answer holds for one release: the next may bring better evidence. */
export const reasonFingerprint = ({ commit }: Change, release: Tag): string =>
  sha256(`reason ${commit} ${release.commit}`);

export const reasonQuestion = (change: Change, release: Tag, evidence: string): ReasonQuestion => ({
  type: 'question',
  kind: 'reason',
  fingerprint: reasonFingerprint(change, release),
  change: change.commit,
  text: `The reason for "${change.subject}" says that it can go once ${dropConditionOf(change)}, and ${release.name} seems to have that: "${evidence.replaceAll('\0', '').slice(0, 300).toWellFormed()}". Keep the change, or drop it?`,
  options: [
    { id: 'keep', label: 'Keep the change' },
    { id: 'drop', label: 'Drop the change' },
  ],
});

export function answerDropCondition({ fingerprint, change }: ReasonQuestion, option: string): Decision {
  if (option === 'drop') return { fingerprint, kind: 'dismiss', change };
  if (option === 'keep') return { fingerprint, kind: 'answer', option };
  throw invalidField('option', 'This question takes keep or drop.');
}
