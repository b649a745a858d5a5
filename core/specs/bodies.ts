import { limits } from '../../proto/limits.ts';
import { isObject, type JsonObject } from '../calls/json.ts';
import type { BodyPlan } from './operation.ts';
import { serializationOf } from './parameters.ts';
import { cannotCompile } from './references.ts';
import type { Field } from './schemas.ts';
import { isFile, type Shape, type Shapes, typesOf } from './shapes.ts';
import { brief, objectIn, textIn } from './text.ts';

export interface Body {
  plan: Omit<BodyPlan, 'whole'>;
  /** As the one input `body`. */
  whole: Field;
  /** As flat inputs, when it is an object with named fields. */
  fields?: Field[];
  /** Whether it takes fields that it does not name. */
  open: boolean;
  /** What a flat schema cannot say. */
  note?: string;
}

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';
const TEXT = { type: 'string' };
const FILE = {
  anyOf: [
    TEXT,
    {
      type: 'object',
      properties: { filename: TEXT, contentType: TEXT, text: TEXT, base64: TEXT },
      additionalProperties: false,
    },
  ],
};
const FILES = { type: 'array', items: FILE };
const FILE_NOTE = 'A file: its text, or an object with text or base64.';

export const isJsonType = (mediaType: string): boolean => /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);

/** Swagger 2's `body` and `formData` parameters, as OpenAPI 3 says the same. */
export function swaggerBody(parameters: JsonObject[], consumes: string[]): JsonObject | undefined {
  const body = parameters.find((parameter) => parameter.in === 'body');
  if (body) {
    const types = consumes.length > 0 ? consumes : ['application/json'];
    return { ...body, content: Object.fromEntries(types.map((type) => [type, { schema: body.schema }])) };
  }
  const fields = parameters.filter((parameter) => parameter.in === 'formData' && textIn(parameter.name));
  if (fields.length === 0) return undefined;
  const byName = (value: (field: JsonObject) => unknown) =>
    Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  const hasFile = fields.some((field) => field.type === 'file' || objectIn(field.items).type === 'file');
  const multipart = hasFile || (consumes.includes(MULTIPART) && !consumes.includes(FORM));
  const schema = { type: 'object', properties: byName((field) => field) };
  const encoding = byName((field) => serializationOf(field, 'query', true));
  const required = fields.some((field) => field.required === true);
  return { required, content: { [multipart ? MULTIPART : FORM]: { schema, encoding } } };
}

function encodingOf(mediaType: string, shape: Shape): BodyPlan['encoding'] {
  if (isJsonType(mediaType)) return isFile(shape) ? 'raw' : 'json';
  if (mediaType.toLowerCase().startsWith(FORM)) return 'form';
  if (/^multipart\//i.test(mediaType) && (shape.properties || shape.choices)) return 'multipart';
  return mediaType.includes('*') && !isFile(shape) ? 'json' : 'raw';
}

const holdsFiles = (shapes: Shapes, node: unknown) =>
  isFile(shapes.of(node)) || isFile(shapes.of(shapes.of(node).items));

/** Of the media types on offer, the one that an agent can fill best. */
function choose(content: JsonObject, shapes: Shapes) {
  const offers = Object.entries(content).map(([mediaType, offer]) => {
    const media = objectIn(offer);
    const shape = shapes.of(media.schema);
    const encoding = encodingOf(mediaType, shape);
    const hasFiles = encoding !== 'raw' && shapes.writable(shape).some(([, node]) => holdsFiles(shapes, node));
    const rank = {
      json: hasFiles ? 4 : /^application\/json/i.test(mediaType) ? 0 : 1,
      form: hasFiles ? 4 : 2,
      multipart: 3,
      raw: 5,
    }[encoding];
    return { mediaType, media, shape, encoding, rank };
  });
  return offers.sort((a, b) => a.rank - b.rank)[0];
}

function fieldPlans(
  media: JsonObject,
  fields: (readonly [string, unknown])[],
  multipart: boolean,
  shapes: Shapes,
): BodyPlan['fields'] {
  const plans: NonNullable<BodyPlan['fields']> = {};
  for (const [name, node] of fields) {
    const declared = objectIn(objectIn(media.encoding)[name]);
    const contentType = textIn(declared.contentType);
    if (multipart && holdsFiles(shapes, node)) plans[name] = { file: true, ...(contentType && { contentType }) };
    else if (declared.style === 'tabDelimited') plans[name] = { style: 'tabDelimited', explode: false };
    else if ('style' in declared || 'explode' in declared) plans[name] = serializationOf(declared, 'query', false);
    else if (isJsonType(contentType)) plans[name] = { style: 'json' };
  }
  return Object.keys(plans).length > 0 ? plans : undefined;
}

export function bodyOf(method: string, requestBody: JsonObject, shapes: Shapes): Body | undefined {
  const chosen = choose(objectIn(requestBody.content), shapes);
  if (!chosen) return undefined;
  const { media, shape, encoding } = chosen;
  if (shape.dangling) throw cannotCompile(`Its body refers to ${shape.dangling}, which the spec does not define.`);
  const vague = encoding === 'json' && chosen.mediaType.includes('*');
  const mediaType = vague ? 'application/json' : chosen.mediaType.replace(/[^ -~]/g, '');
  const bare = encoding === 'multipart' ? mediaType.replace(/;.*/, '') : mediaType;
  // Many specs never say `required` of a body that the vendor cannot do without.
  const expected =
    requestBody.required === true || (requestBody.required !== false && /^(POST|PUT|PATCH)$/.test(method));
  const whole = {
    name: 'body',
    node: media.schema,
    required: requestBody.required === true,
    description: requestBody.description,
  };

  if (encoding === 'raw') {
    const isText = /^text\/|xml|yaml|json|graphql/i.test(mediaType);
    const plain = typesOf(shape)?.join() === 'string' && !isFile(shape);
    const node = isText ? (plain ? media.schema : TEXT) : FILE;
    const note = isText ? `Sent as it is, as ${mediaType}.` : FILE_NOTE;
    return { plan: { mediaType, encoding, required: whole.required }, whole: { ...whole, node, note }, open: false };
  }

  const writable = shapes.writable(shape);
  const inChoices = (shape.choices ?? []).flatMap((choice) => shapes.writable(shapes.of(choice)));
  const plans =
    encoding === 'json' ? undefined : fieldPlans(media, [...writable, ...inChoices], encoding === 'multipart', shapes);
  const plan = { mediaType: bare, encoding, required: expected, ...(plans && { fields: plans }) };
  const fields = writable.map(([name, node]): Field => {
    const required = expected && shapes.requires(shape, name);
    if (!plans?.[name]?.file) return { name, node, required };
    const file = shapes.of(node);
    return { name, node: file.items ? FILES : FILE, required, description: file.keywords.description, note: FILE_NOTE };
  });
  const others = shape.keywords.additionalProperties;
  const open =
    others === true || isObject(others) || Boolean(shape.keywords.patternProperties ?? shape.keywords.discriminator);
  const namesFields = Object.keys(shape.properties ?? {}).length > 0 || others === false;
  if (!namesFields || shape.choices || typesOf(shape)?.join() !== 'object') return { plan, whole, open };

  const required = whole.required || fields.some((field) => field.required);
  const properties = Object.fromEntries(fields.map(({ name, node }) => [name, node]));
  const node = encoding === 'multipart' ? { properties, required: shape.required } : media.schema;
  const note =
    shape.either &&
    brief(`Give ${shape.either.map((names) => names.join(' and ')).join(', or ')}.`, limits.specs.fieldDescription);
  return { plan, whole: { ...whole, node, required }, fields, open, note };
}
