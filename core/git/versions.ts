export interface Version {
  /** What comes before the number: `v`, `pkg@`, `release-`. */
  prefix: string;
  numbers: number[];
  suffix: string;
  /** What follows it and makes it a later release, such as `.post1`. */
  later: number[];
  stable: boolean;
  /** Whether it is a date, which no ordinary version can be compared with. */
  dated: boolean;
}

const NUMBER = /^(\d+(?:[._]\d+)+|\d{4}-\d\d-\d\d(?:[.-]\d+)*|\d+-\d+-\d+|\d+)(.*)$/;
/** Any other suffix marks a preview, or a build of someone else's. */
const STABLE =
  /^(?:[._-]?(?:final|release|ga|stable|lts)|(?:[._-]?(?:post|p|pl|patch)|-r)[._-]?(\d+))?(?:\+[\w.-]+)?$/i;

/** Reads text that starts with a version's number, or with a `v` before it. */
export function readVersion(text: string, prefix = ''): Version | undefined {
  const [, number, suffix = ''] = NUMBER.exec(text.replace(/^v\.?/i, '')) ?? [];
  if (!number) return undefined;
  // A date in one piece reads as its year, month and day.
  const numbers = number
    .replace(/^((?:19|20)\d\d)(\d\d)(\d\d)\b/, '$1.$2.$3')
    .split(/[._-]/)
    .map(Number);
  const stable = STABLE.exec(suffix);
  const [first = 0] = numbers;
  return {
    prefix,
    numbers,
    suffix,
    later: stable?.[1] ? [Number(stable[1])] : [],
    stable: stable !== null,
    dated: first >= 1990 && first < 2200 && numbers.length > 1,
  };
}

/** Finds the version in a tag's name: the first dotted number that does not end a word, else a number at its end. */
export function versionIn(name: string): Version | undefined {
  const from = Math.max(name.lastIndexOf('/'), name.lastIndexOf('@')) + 1;
  const tail = name.slice(from);
  const found =
    /(?<![a-z\d.])(?:v\.?)?\d+(?:\.\d+|-\d\d-\d\d)|(?<![a-z\d.])v?\d+_\d+/i.exec(tail) ??
    /\d+[._]\d+/.exec(tail) ??
    /(?:(?<![a-z])v)?\d+$/i.exec(tail);
  if (!found) return undefined;
  const start = from + found.index + found[0].search(/\d/);
  return readVersion(name.slice(start), name.slice(0, start));
}

function compareNumbers(one: number[], other: number[]): number {
  for (let at = 0; at < Math.max(one.length, other.length); at++) {
    const difference = (one[at] ?? 0) - (other[at] ?? 0);
    if (difference) return difference;
  }
  return 0;
}

/** A preview comes before its release. */
export const compareVersions = (one: Version, other: Version): number =>
  compareNumbers(one.numbers, other.numbers) ||
  Number(one.stable) - Number(other.stable) ||
  compareNumbers(one.later, other.later);
