import type { Serialization, Style } from '../specs/operation.ts';
import { isObject } from './json.ts';

type Encode = (text: string) => string;

const encode = encodeURIComponent;
const DELIMITERS: Partial<Record<Style, string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

/** One value as text. A number keeps its digits, and what has no text of its own goes as JSON. */
export function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value === null || value === undefined) return '';
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) return BigInt(value as number).toString();
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

function partsOf(value: unknown, explode: boolean, write: Encode): string[] {
  if (Array.isArray(value)) return value.map((item) => write(textOf(item)));
  if (!isObject(value)) return [write(textOf(value))];
  const pairs = Object.entries(value).map(([name, item]) => [write(name), write(textOf(item))]);
  return explode ? pairs.map((pair) => pair.join('=')) : pairs.flat();
}

/** A value in a path, a header or a cookie, or in a query that does not explode it. */
export function inlineOf(name: string, value: unknown, { style, explode }: Serialization, write: Encode): string {
  if (style === 'json') return write(JSON.stringify(value));
  if (typeof value !== 'object' && style !== 'label' && style !== 'matrix') return write(textOf(value));
  const parts = partsOf(value, explode, write);
  if (style === 'label') return `.${parts.join(explode ? '.' : ',')}`;
  if (style === 'matrix') {
    if (!explode) return `;${write(name)}=${parts.join(',')}`;
    return parts.map((part) => (isObject(value) ? `;${part}` : `;${write(name)}=${part}`)).join('');
  }
  const delimiter = DELIMITERS[style];
  return parts.join(delimiter ? write(delimiter) : ',');
}

const isNested = (value: unknown) => isObject(value) || Array.isArray(value);

/** `filter[id]=7`, `items[0][price]=1` and `expand[]=a`, as Stripe, Rails and PHP read them. */
function addBracketed(pairs: string[], name: string, value: unknown): void {
  if (Array.isArray(value)) {
    const indexed = value.some(isNested);
    for (const [index, item] of value.entries()) addBracketed(pairs, `${name}[${indexed ? index : ''}]`, item);
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) addBracketed(pairs, `${name}[${key}]`, item);
  } else pairs.push(`${encode(name)}=${encode(textOf(value))}`);
}

/** Adds a value's encoded `name=value` pairs, for a query or a form. */
export function addPairs(pairs: string[], name: string, value: unknown, how: Serialization): void {
  if (how.style === 'deepObject') addBracketed(pairs, name, value);
  else if (!how.explode || how.style === 'json' || !isNested(value)) {
    pairs.push(`${encode(name)}=${inlineOf(name, value, how, encode)}`);
  } else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      addPairs(pairs, key, item, isObject(item) ? { ...how, style: 'deepObject' } : how);
    }
  } else if (value.some(isNested)) addBracketed(pairs, name, value);
  else for (const item of value) addBracketed(pairs, name, item);
}
