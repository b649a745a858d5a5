export type JsonObject = Record<string, unknown>;

/** An integer past 2^53, kept as its digits. `JSON.stringify` writes it back as a number. */
export interface BigInteger {
  readonly rawJSON: string;
}

const exact = JSON as unknown as { rawJSON(text: string): BigInteger; isRawJSON(value: unknown): boolean };

// It has no prototype, which is much quicker to see.
export const isBigInteger = (value: unknown): value is BigInteger =>
  !(value instanceof Object) && exact.isRawJSON(value);

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !isBigInteger(value);

/** The integer that these digits spell, exactly. */
export const integerOf = (digits: string): number | BigInteger =>
  Number.isSafeInteger(Number(digits)) ? Number(digits) : exact.rawJSON(digits);

// Written out, since V8 then skips ahead through text that has no such run, as it does not for `\d{16}`.
const LONG_DIGITS = /\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d\d/;
const LONG_NUMBER = /(?:^|[:,[\s])-?\d{16}/;

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== 'number' || Number.isSafeInteger(value)) return value;
  return context?.source && /^-?\d+$/.test(context.source) ? exact.rawJSON(context.source) : value;
}

/** `JSON.parse` that keeps every digit of an integer. Text with no long number takes the native path. */
export function parseJson(text: string): unknown {
  return LONG_DIGITS.test(text) && LONG_NUMBER.test(text) ? JSON.parse(text, keepDigits) : JSON.parse(text);
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** How deep JSON nests and about how many values it has, found unparsed: millions of tiny values take seconds and gigabytes. */
export function extentOf(json: Uint8Array): { depth: number; values: number } {
  let [open, depth, values] = [0, 0, 1];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      while (++at < json.length && json[at] !== QUOTE) if (json[at] === BACKSLASH) at++;
    } else if (byte === COMMA) values++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) open--;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      depth = Math.max(depth, ++open);
      values++;
    }
  }
  return { depth, values };
}

/** For text that only may be JSON: `undefined` when it is not. */
export function tryJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** A table's own entry, so that a name such as `constructor` finds nothing inherited. */
export const own = <T>(table: Readonly<Record<string, T>> | undefined, name: string): T | undefined =>
  table && Object.hasOwn(table, name) ? table[name] : undefined;
