import { isObject, type JsonObject } from '../calls/json.ts';
import type { JsonType } from './operation.ts';
import type { References } from './references.ts';
import { listIn, objectIn } from './text.ts';

/** One level of a vendor's schema, in any dialect, with its references followed and its `allOf` merged. */
export interface Shape {
  /** Its plain keywords, unchecked. */
  keywords: JsonObject;
  /** Without `null`. */
  types?: JsonType[];
  nullable?: boolean;
  enum?: unknown[];
  /** These hold the vendor's own nodes, to be shaped in their turn. */
  properties?: JsonObject;
  items?: unknown;
  choices?: unknown[];
  required?: string[];
  /** Sets of fields, one of which must be given. */
  either?: string[][];
  /** The name of the schema that it refers to. */
  name?: string;
  /** A reference of it that leads nowhere. */
  dangling?: string;
}

type Fields = readonly (readonly [name: string, node: unknown])[];

const ANY: Shape = { keywords: {} };

const TYPES = new Map<string, JsonType>([
  ...(['string', 'number', 'integer', 'boolean', 'array', 'object'] as const).map((type) => [type, type] as const),
  ['file', 'string'],
  ['int', 'integer'],
  ['long', 'integer'],
  ['float', 'number'],
  ['double', 'number'],
  ['bool', 'boolean'],
]);

function ownShape(node: JsonObject): Shape {
  const declared = Array.isArray(node.type) ? node.type : node.type === undefined ? [] : [node.type];
  const types = declared.flatMap((type) => TYPES.get(String(type).toLowerCase()) ?? []);
  const values = 'const' in node ? [node.const] : Array.isArray(node.enum) ? node.enum : undefined;
  const nullable =
    node.nullable === true ||
    node['x-nullable'] === true ||
    declared.includes('null') ||
    declared.includes(null) ||
    values?.includes(null);
  const choices = listIn(node.oneOf ?? node.anyOf);
  return {
    keywords: node,
    types: types.length > 0 || (nullable && declared.length === 1 && !node.nullable) ? types : undefined,
    nullable,
    enum: values?.length ? values : undefined,
    properties: isObject(node.properties) ? node.properties : undefined,
    items: isObject(node.items) && !node.prefixItems ? node.items : undefined,
    choices: choices.length > 0 ? choices : undefined,
    required: Array.isArray(node.required) ? node.required.filter((name) => typeof name === 'string') : undefined,
  };
}

const both = (first: unknown, second: unknown) =>
  first && second && first !== second ? { allOf: [first, second] } : (second ?? first);

/** The later shape has the last word. A part that only one has keeps its identity, by which recursion is seen. */
function merge(first: Shape, second: Shape): Shape {
  if (first === ANY) return second;
  const keywords = { ...first.keywords, ...second.keywords };
  let properties = second.properties ?? first.properties;
  if (first.properties && second.properties && first.properties !== second.properties) {
    const earlier = new Map(Object.entries(first.properties));
    for (const [name, node] of Object.entries(second.properties)) earlier.set(name, both(earlier.get(name), node));
    properties = Object.fromEntries(earlier);
    // Each part forbids the other's fields, which no author means.
    if (keywords.additionalProperties === false) keywords.additionalProperties = undefined;
  }
  return {
    keywords,
    types: second.types ?? first.types,
    nullable: second.nullable || first.nullable,
    enum: second.enum ?? first.enum,
    properties,
    items: both(first.items, second.items),
    choices: second.choices ?? first.choices,
    required:
      first.required && second.required
        ? [...new Set([...first.required, ...second.required])]
        : (second.required ?? first.required),
    either: second.either ?? first.either,
    name: first.name ?? second.name,
    dangling: first.dangling ?? second.dangling,
  };
}

const isNull = ({ types, enum: values }: Shape) => types?.length === 0 || values?.every((value) => value === null);

/** Shapes each node of a spec once. */
export class Shapes {
  readonly #references: Pick<References, 'target'>;
  readonly #shapes = new Map<object, Shape>();
  readonly #referred = new Map<string, Shape>();
  readonly #writable = new Map<JsonObject, Fields>();

  constructor(references: Pick<References, 'target'>) {
    this.#references = references;
  }

  of(node: unknown): Shape {
    if (!isObject(node)) return ANY;
    let shape = this.#shapes.get(node);
    if (shape) return shape;
    // What a schema that is part of itself finds there.
    this.#shapes.set(node, ANY);
    try {
      shape = this.#shape(node);
    } finally {
      if (shape) this.#shapes.set(node, shape);
      else this.#shapes.delete(node);
    }
    return shape;
  }

  /** Fields that a request may hold. */
  writable({ properties }: Shape): Fields {
    if (!properties) return [];
    const fields =
      this.#writable.get(properties) ??
      Object.entries(properties).filter(
        ([name, node]) => name !== '__proto__' && this.of(node).keywords.readOnly !== true,
      );
    this.#writable.set(properties, fields);
    return fields;
  }

  /** Also as draft 3 said it, on the field. */
  requires(shape: Shape, name: string): boolean {
    return shape.required?.includes(name) || objectIn(shape.properties?.[name]).required === true;
  }

  #shape(node: JsonObject): Shape {
    let shape = ANY;
    if (typeof node.$ref === 'string') {
      shape = this.#referredBy(node.$ref);
      if (Object.keys(node).length === 1) return shape;
    }
    for (const part of listIn(node.allOf)) shape = merge(shape, this.of(part));
    const own = ownShape(node);
    return own.choices ? this.#settleChoices(merge(shape, own), own.choices) : merge(shape, own);
  }

  /** One shape for all who refer to a schema, so that what is made of it is made once. */
  #referredBy(reference: string): Shape {
    let shape = this.#referred.get(reference);
    if (shape) return shape;
    const target = this.#references.target(reference);
    if (target === undefined) return { ...ANY, dangling: reference };
    const own = this.of(target);
    shape = { ...own, name: reference.slice(reference.lastIndexOf('/') + 1) };
    if (own !== ANY) this.#referred.set(reference, shape);
    return shape;
  }

  /** Many a `oneOf` is no choice: it adds `null`, documents an enum, or only says which fields go together. */
  #settleChoices(shape: Shape, nodes: unknown[]): Shape {
    const choices = nodes.filter((node) => !isNull(this.of(node)));
    const shapes = choices.map((node) => this.of(node));
    const nullable = shape.nullable || choices.length < nodes.length || shapes.some((choice) => choice.nullable);
    const rest = { ...shape, nullable, choices: undefined };
    const [only] = shapes;
    if (!only) return rest;
    if (shapes.length === 1) return merge(only, rest);
    if (shapes.every((choice) => choice.enum)) {
      const types = shapes.every((choice) => choice.types)
        ? [...new Set(shapes.flatMap((choice) => choice.types ?? []))]
        : undefined;
      return { ...rest, types: shape.types ?? types, enum: [...new Set(shapes.flatMap((choice) => choice.enum))] };
    }
    const addsNothing = (choice: Shape) =>
      choice !== ANY &&
      !choice.choices &&
      (choice.types ?? ['object']).join() === 'object' &&
      Object.keys(choice.properties ?? {}).every((name) => Object.hasOwn(shape.properties ?? {}, name));
    if (shape.properties && shapes.every(addsNothing)) {
      const either = shapes.map((choice) => choice.required ?? []);
      return either.every((names) => names.length > 0) ? { ...rest, either } : rest;
    }
    return { ...rest, choices: choices.length < nodes.length ? choices : nodes };
  }
}

/** Its types as declared, or as its keywords imply. */
export const typesOf = ({ types, properties, items, choices }: Shape): JsonType[] | undefined =>
  types ?? (choices ? undefined : properties ? ['object'] : items ? ['array'] : undefined);

export const isFile = ({ keywords }: Shape): boolean =>
  keywords.type === 'file' ||
  keywords.format === 'binary' ||
  (typeof keywords.contentMediaType === 'string' &&
    !keywords.contentEncoding &&
    !/json|^text/.test(keywords.contentMediaType));
