// A walk over the few keywords that the compiler emits, in place of a general validator: it costs nothing to set up,
// knows integers past 2^53, and mends what is only spelled differently ("7" for 7) in the same pass.

import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { counted } from '../../proto/words.ts';
import type { InputSchema, JsonType, Schema } from '../specs/operation.ts';
import { integerOf, isBigInteger, isObject, type JsonObject, own, tryJson } from './json.ts';
import { breaksPattern } from './pattern.ts';

const SHOWN_FAULTS = 6;
const SHOWN_CHOICES = 30;

interface Check {
  faults: string[];
  /** Shared by every branch of one input: patterns past it are left to the vendor. */
  patterns: { left: number };
}

export function typeOf(value: unknown): JsonType {
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
  if (typeof value !== 'object') return typeof value as JsonType;
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : isBigInteger(value) ? 'integer' : 'object';
}

const has = (type: JsonType | JsonType[], one: JsonType) =>
  typeof type === 'string' ? type === one : type.includes(one);

export function fitsType({ type }: Schema, value: unknown): boolean {
  if (!type) return true;
  const actual = typeOf(value);
  return has(type, actual) || (actual === 'integer' && has(type, 'number'));
}

/** The same value in the wanted type, when nothing is lost or guessed. Clients cannot all write a 64-bit number. */
function respell(type: JsonType | JsonType[], value: unknown): unknown {
  if (typeOf(value) === 'integer' && has(type, 'string')) return JSON.stringify(value);
  if (typeof value !== 'string') return undefined;
  if ((has(type, 'integer') || has(type, 'number')) && /^(0|-?[1-9]\d*)$/.test(value)) return integerOf(value);
  if (has(type, 'number') && /^-?(0|[1-9]\d*)\.\d+$/.test(value)) return Number(value);
  if (has(type, 'boolean') && (value === 'true' || value === 'false')) return tryJson(value);
  return undefined;
}

const quote = (value: unknown) => {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
};
const some = (choices: string[]) =>
  choices.slice(0, SHOWN_CHOICES).join(', ') + (choices.length > SHOWN_CHOICES ? ', …' : '');
const article = (type: JsonType) => (type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`);
const wanted = (types: JsonType[]) => [...new Set(types)].map(article).join(' or ');

function boundFault(schema: Schema, value: number): string | undefined {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema;
  if (minimum !== undefined && value < minimum) return `must be at least ${minimum}`;
  if (maximum !== undefined && value > maximum) return `must be at most ${maximum}`;
  if (exclusiveMinimum !== undefined && value <= exclusiveMinimum) return `must be more than ${exclusiveMinimum}`;
  if (exclusiveMaximum !== undefined && value >= exclusiveMaximum) return `must be less than ${exclusiveMaximum}`;
}

function countFault(count: number, noun: string, least = 0, most = count): string | undefined {
  if (count < least) return `must have at least ${counted(least, noun)}`;
  if (count > most) return `must have at most ${counted(most, noun)}, not ${count}`;
}

function textFault({ minLength, maxLength, pattern }: Schema, text: string, check: Check): string | undefined {
  if (minLength !== undefined || maxLength !== undefined) {
    const characters = text.replace(/[\ud800-\udbff]/g, '').length;
    const fault = countFault(characters, 'character', minLength, maxLength);
    if (fault) return fault;
  }
  if (pattern && check.patterns.left-- > 0 && breaksPattern(pattern, text)) return `must match ${pattern}`;
}

function conformObject(schema: Schema, object: JsonObject, at: string, check: Check): JsonObject {
  const { properties, required, additionalProperties } = schema;
  const prefix = at && `${at}.`;
  let result = object;
  for (const name of required ?? []) {
    if (own(object, name) === undefined) check.faults.push(`${prefix}${name} is required`);
  }
  for (const name in object) {
    const value = object[name];
    const field = own(properties, name) ?? additionalProperties;
    if (value === undefined || field === undefined || field === true) continue;
    if (check.faults.length > SHOWN_FAULTS) break;
    if (field === false) {
      const known = Object.keys(properties ?? {});
      const choices = known.length ? `use ${some(known)}` : 'it takes none';
      check.faults.push(`${prefix}${name} is not a field of ${at || 'this tool'} (${choices})`);
      continue;
    }
    const conformed = conform(field, value, prefix + name, check);
    if (conformed === value) continue;
    if (result === object) result = { ...object };
    result[name] = conformed;
  }
  return result;
}

function conformItems(items: Schema, list: unknown[], at: string, check: Check): unknown[] {
  let result = list;
  for (let index = 0; index < list.length && check.faults.length <= SHOWN_FAULTS; index++) {
    const conformed = conform(items, list[index], `${at}[${index}]`, check);
    if (conformed === list[index]) continue;
    if (result === list) result = [...list];
    result[index] = conformed;
  }
  return result;
}

/** Takes a choice that fits as it is, else one that fits once mended, else reports the nearest. */
function conformChoice(choices: Schema[], value: unknown, at: string, check: Check): unknown {
  let mended: unknown;
  let nearest: string[] | undefined;
  for (const choice of choices) {
    const faults: string[] = [];
    const conformed = conform(choice, value, at, { faults, patterns: check.patterns });
    if (faults.length === 0 && conformed === value) return value;
    if (faults.length === 0) mended ??= conformed;
    else if (fitsType(choice, value) && faults.length < (nearest?.length ?? Infinity)) nearest = faults;
  }
  if (mended !== undefined) return mended;
  const types = wanted(choices.flatMap((choice) => choice.type ?? []));
  if (nearest) check.faults.push(`${at} fits none of its ${choices.length} forms (the nearest: ${nearest.join('; ')})`);
  else check.faults.push(`${at} must be ${types}, not ${quote(value)}`);
  return value;
}

function conform(schema: Schema, given: unknown, at: string, check: Check): unknown {
  let value = given;
  if (schema.type && !fitsType(schema, value)) {
    value = respell(schema.type, value);
    if (value === undefined) {
      check.faults.push(`${at} must be ${wanted([schema.type].flat())}, not ${quote(given)}`);
      return given;
    }
  }
  let fault: string | undefined;
  if (schema.enum && !schema.enum.includes(isBigInteger(value) ? Number(value.rawJSON) : value)) {
    fault = `must be one of ${some(schema.enum.map(quote))}, not ${quote(value)}`;
  } else if (typeof value === 'string') fault = textFault(schema, value, check);
  else if (typeof value === 'number') fault = boundFault(schema, value);
  else if (isBigInteger(value)) fault = boundFault(schema, Number(value.rawJSON));
  else if (isObject(value)) value = conformObject(schema, value, at, check);
  else if (Array.isArray(value)) {
    const list = schema.items ? conformItems(schema.items, value, at, check) : value;
    fault = countFault(list.length, 'item', schema.minItems, schema.maxItems);
    if (schema.uniqueItems && new Set(list.map((item) => JSON.stringify(item))).size < list.length) {
      fault ??= 'must not hold the same item twice';
    }
    value = list;
  }
  if (fault) check.faults.push(`${at} ${fault}`);
  return schema.anyOf ? conformChoice(schema.anyOf, value, at, check) : value;
}

export const invalidInput = (fault: string): Refusal =>
  new Refusal('invalid_input', `${fault}. Correct the input and call again.`);

/** The input as the schema wants it, or a refusal that names each field at fault. It never changes `input`. */
export function validate(schema: InputSchema, input: JsonObject): JsonObject {
  const check: Check = { faults: [], patterns: { left: limits.calls.patternsPerInput } };
  const conformed = conformObject(schema, input, '', check);
  if (check.faults.length === 0) return conformed;
  const faults = check.faults.slice(0, SHOWN_FAULTS).join('; ');
  // Patterns and lists of values are where a spec most often lags behind its API.
  const doubt = /must (match|be one of) /.test(faults)
    ? ' If the vendor does take that value, execute can send it.'
    : '';
  throw new Refusal('invalid_input', invalidInput(faults).message + doubt);
}
