import { LRUCache } from 'lru-cache';

export const MASK = '[secret]';

/** Shorter text turns up by chance, so it is masked only as a whole word, and not as a piece of base64. */
const DISTINCT = 8;
/** Past this, a secret is masked in pieces, as one pattern for all of it would be too large to compile. */
const PIECE = 256;
/** No encoder escapes letters and digits. Allowing for it all the same makes a longer secret's pattern slow to compile. */
const SPELT_OUT = 100;
/** Bytes are searched a window at a time, since megabytes of text would bring on a full garbage collection. */
export const WINDOW = 64 * 1024;
/** How far a pattern looks behind a match. */
const BEHIND = 3;
/** The most that one character can grow to: four bytes, as base64 digits that are each an HTML entity. */
const SPELT_LENGTH = 128;

const SHORT_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' };
const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

const hex = (code: number, digits: number) => code.toString(16).padStart(digits, '0');
const anyCase = (digits: string) => digits.replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** One character as itself, as UTF-8 bytes, and escaped for a URL, JSON or HTML. Encoders differ on which they escape. */
function spellings(character: string, backslashes = '\\\\{1,3}'): string {
  const bytes = [...Buffer.from(character)];
  const units = character.split('').map((unit) => hex(unit.charCodeAt(0), 4));
  const plain = units.map((unit) => `\\u${unit}`).join('');
  const forms = [
    bytes.map((byte) => `%(?:25)?${anyCase(hex(byte, 2))}`).join(''),
    units.map((unit) => `${backslashes}u${anyCase(unit)}`).join(''),
  ];
  if (!/[a-z\d]/i.test(character)) {
    const code = character.codePointAt(0) ?? 0;
    forms.push(`&(?:#0*${code}|#x${anyCase(hex(code, 1))}|${ENTITIES[character] ?? `#${code}`});`);
    forms.push(`\\\\{1,3}${SHORT_ESCAPES[character] ?? plain}`);
    if (bytes.length > 1) forms.push(bytes.map((byte) => `\\x${hex(byte, 2)}`).join(''));
    if (character === ' ') forms.push('\\+');
  }
  return `(?:${forms.join('|')}|${plain})`;
}

/** A run of backslashes takes all that stand there, the next character's too: sharing them out would backtrack. */
function allSpellings(secret: string): string {
  return secret.replace(/(\\*)([^\\]|$)/gu, (_match, run: string, character: string) => {
    if (!run && secret.length > SPELT_OUT && /[a-z\d]/i.test(character)) return character;
    if (!run) return character && spellings(character);
    const backslashes = `(?:\\\\|%(?:25)?5[cC]){${run.length},${4 * run.length + 3}}(?!\\\\)`;
    return backslashes + (character && spellings(character, '\\\\{0,3}'));
  });
}

const BASE64_SPELLINGS: Record<string, string> = { '+': `(?:-|${spellings('+')})`, '/': `(?:_|${spellings('/')})` };

/** The base64 digits that the secret alone decides, at each of the three offsets that it can have in longer text. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2]
    .map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString('base64')
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    )
    .filter((digits) => digits.length >= DISTINCT)
    .map((digits) => digits.replace(/[+/]/g, (digit) => BASE64_SPELLINGS[digit] ?? digit));
}

function piecesOf(secret: string): string[] {
  const characters = [...secret];
  const size = Math.ceil(characters.length / Math.ceil(characters.length / PIECE));
  return Array.from({ length: Math.ceil(characters.length / size) }, (_, index) =>
    characters.slice(index * size, (index + 1) * size).join(''),
  );
}

interface Pattern {
  regex: RegExp;
  /** No match is longer, unless its entities are padded with more than sixteen zeros each. */
  reach: number;
}

function patternOf(secret: string): Pattern {
  const plain = allSpellings(secret);
  const word =
    secret.length < DISTINCT ? `(?:(?<![A-Za-z\\d])|(?<=%[\\dA-Fa-f]{2}|\\\\[nrt]))${plain}(?![A-Za-z\\d])` : plain;
  return { regex: new RegExp([word, ...base64Forms(secret)].join('|'), 'g'), reach: secret.length * SPELT_LENGTH };
}

const patterns = new LRUCache<string, Pattern>({ max: 2000, memoMethod: patternOf });

function hidden(bytes: Buffer, { regex, reach }: Pattern): Buffer {
  const parts: Buffer[] = [];
  let done = 0;
  for (let start = 0; start < bytes.length; start += WINDOW) {
    const from = Math.max(0, start - BEHIND);
    const text = bytes.toString('latin1', from, start + WINDOW + reach);
    const first = Math.max(done, start);
    let [masked, at] = ['', first - from];
    regex.lastIndex = at;
    for (let match = regex.exec(text); match && from + match.index < start + WINDOW; match = regex.exec(text)) {
      masked += text.slice(at, match.index) + MASK;
      at = regex.lastIndex;
    }
    if (!masked) continue;
    parts.push(bytes.subarray(done, first), Buffer.from(masked, 'latin1'));
    done = from + at;
  }
  return parts.length > 0 ? Buffer.concat([...parts, bytes.subarray(done)]) : bytes;
}

/** Hides secrets in whatever comes back from a vendor. */
export class Mask {
  readonly #patterns: Pattern[];

  constructor(secrets: readonly string[]) {
    const pieces = secrets.filter(Boolean).flatMap((secret) => (secret.length > PIECE ? piecesOf(secret) : secret));
    this.#patterns = pieces.sort((a, b) => b.length - a.length).map((piece) => patterns.memo(piece));
  }

  text(text: string): string {
    let masked = text;
    for (const { regex } of this.#patterns) masked = masked.replace(regex, MASK);
    return masked;
  }

  /** Bytes that hold no secret come back as they are. */
  bytes(bytes: Buffer): Buffer {
    return this.#patterns.reduce(hidden, bytes);
  }
}
