import { fitsType } from '../calls/validate.ts';
import type { Schema } from './operation.ts';
import { type Shape, typesOf } from './shapes.ts';

/** Formats that tell an agent something and that strict clients know. */
const FORMATS = new Set(['date', 'date-time', 'time', 'duration', 'uri', 'email', 'uuid', 'hostname', 'ipv4', 'ipv6']);
/** A bound this wide only names a machine type. */
const WIDE = 2 ** 31 - 1;
const LONG = 5000;
const LONGEST_PATTERN = 200;

const isPlain = (value: unknown) =>
  value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
const isBound = (value: unknown): value is number => typeof value === 'number' && Math.abs(value) < WIDE;
const isCount = (value: unknown): value is number =>
  Number.isInteger(value) && Number(value) > 0 && Number(value) < LONG;

function isUsablePattern(pattern: unknown): pattern is string {
  // `/…/` is a regular expression pasted with its delimiters, which nothing would match.
  if (typeof pattern !== 'string' || pattern.length > LONGEST_PATTERN || /^\/.*\/[a-z]*$/.test(pattern)) return false;
  try {
    return new RegExp(pattern, 'u').source !== '(?:)';
  } catch {
    return false;
  }
}

/** Specs often list `1` for a string, or an array's values on the array. Values that could never be sent are dropped. */
function enumOf(shape: Shape, schema: Schema): unknown[] | undefined {
  if (!shape.enum?.every(isPlain)) return undefined;
  const asText = shape.types?.join() === 'string';
  const values = shape.enum
    .filter((value) => value !== null)
    .map((value) => (asText ? String(value) : value))
    .filter((value) => fitsType(schema, value));
  return values.length > 0 ? [...new Set(values), ...(shape.nullable ? [null] : [])] : undefined;
}

function addBounds(schema: Schema, { keywords }: Shape): void {
  for (const [inclusive, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    const [closed, open] = [keywords[inclusive], keywords[exclusive]];
    if (isBound(open)) schema[exclusive] = open;
    else if (isBound(closed)) schema[open === true ? exclusive : inclusive] = closed;
  }
}

/** A shape's type and its limits on one value, kept where they are well formed and say something. */
export function keywordsOf(shape: Shape): Schema {
  const { keywords } = shape;
  const schema: Schema = {};
  const types = typesOf(shape);
  if (types) {
    const all = [...new Set(types), ...(shape.nullable ? ['null' as const] : [])];
    schema.type = all.length === 1 ? all[0] : all;
  }
  const values = enumOf(shape, schema);
  if (values) schema.enum = values;
  else if (types?.includes('string')) {
    if (typeof keywords.format === 'string' && FORMATS.has(keywords.format)) schema.format = keywords.format;
    if (isUsablePattern(keywords.pattern)) schema.pattern = keywords.pattern;
    if (isCount(keywords.minLength)) schema.minLength = keywords.minLength;
    if (isCount(keywords.maxLength)) schema.maxLength = keywords.maxLength;
  }
  if (!values && (types?.includes('integer') || types?.includes('number'))) addBounds(schema, shape);
  if (types?.includes('array')) {
    if (isCount(keywords.minItems)) schema.minItems = keywords.minItems;
    if (isCount(keywords.maxItems)) schema.maxItems = keywords.maxItems;
    if (keywords.uniqueItems === true) schema.uniqueItems = true;
  }
  const usual = keywords.default;
  const tells = isPlain(usual) && usual !== null && usual !== '' && String(usual).length < 80;
  if (tells && fitsType(schema, usual) && (!values || values.includes(usual))) schema.default = usual;
  return schema;
}
