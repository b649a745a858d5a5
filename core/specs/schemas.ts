import { limits } from '../../proto/limits.ts';
import { isObject } from '../calls/json.ts';
import { keywordsOf } from './keywords.ts';
import type { InputSchema, Schema } from './operation.ts';
import { type Shape, type Shapes, typesOf } from './shapes.ts';
import { brief, sentences } from './text.ts';

/** One top-level input of a tool. */
export interface Field {
  name: string;
  /** The vendor's schema for it. */
  node: unknown;
  required: boolean;
  /** In place of the schema's own description. */
  description?: unknown;
  /** Graft's words on it, which are never cut. */
  note?: string;
}

/**
 * From all detail to the least. A field gets the first that fits its share of the agent's context.
 * With `required`, the fields that a request cannot do without are drawn even below `depth`.
 */
const DETAILS = [
  { depth: 8, description: 160, values: 300, required: true },
  { depth: 4, description: 70, values: 60, required: true },
  { depth: 4, description: 0, values: 30, required: true },
  { depth: 2, description: 0, values: 30, required: true },
  { depth: 1, description: 0, values: 30, required: true },
  { depth: 0, description: 0, values: 30, required: true },
  { depth: 1, description: 0, values: 30, required: false },
  { depth: 0, description: 0, values: 30, required: false },
] as const;
const WORDLESS = DETAILS.findIndex(({ description }) => description === 0);

interface Drawing {
  detail: (typeof DETAILS)[number];
  /** About how many bytes of JSON so far. */
  weight: number;
  /** The properties and choices that are being drawn, to see a schema come round to itself. */
  within: Set<unknown>;
}

interface Drawn {
  schema: Schema;
  weight: number;
  /** Its place in `DETAILS`. */
  level: number;
}

const NAMES_LENGTH = 200;
const MANY_FIELDS = 24;

const listed = (lead: string, names: unknown[]) => `${lead} ${brief(names.slice(0, 50).join(', '), NAMES_LENGTH)}`;

/** Draws finite, self-contained schemas from a spec's shapes. What is left undrawn still takes any value. */
export class Schemas {
  readonly #shapes: Shapes;
  readonly #drawn = new Map<Shape, Drawn[]>();

  constructor(shapes: Shapes) {
    this.#shapes = shapes;
  }

  inputOf(fields: Field[], open = false): InputSchema {
    let sized = this.#sized(fields, 0);
    // No field keeps its nested descriptions while another loses nested fields.
    if (sized.some(({ drawn }) => drawn.level > WORDLESS)) sized = this.#sized(fields, WORDLESS);
    const length = Math.round(limits.specs.fieldDescription / (fields.length > MANY_FIELDS ? 2 : 1));
    const properties = sized.map(({ field, shape, drawn: { schema } }) => {
      const own = brief(field.description || shape.keywords.description, length);
      const description = sentences(own, field.note, schema.description);
      return [field.name, description ? { ...schema, description } : schema];
    });
    const required = fields.filter((field) => field.required).map(({ name }) => name);
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
      ...(open && { additionalProperties: true }),
    };
  }

  #sized(fields: Field[], from: number) {
    const sized = fields.map((field) => {
      const shape = this.#shapes.of(field.node);
      return { field, shape, drawn: this.#fitting(shape, limits.specs.schemaBytes, from) };
    });
    // Small fields first, so that what they leave of their share goes to the large ones.
    let left = limits.specs.schemaBytes;
    if (sized.every(({ drawn }) => drawn.weight <= left / sized.length)) return sized;
    for (const [index, entry] of sized.toSorted((a, b) => a.drawn.weight - b.drawn.weight).entries()) {
      entry.drawn = this.#fitting(entry.shape, left / (sized.length - index), from);
      left -= entry.drawn.weight;
    }
    return sized;
  }

  #fitting(shape: Shape, share: number, from: number): Drawn {
    const drawings = this.#drawn.get(shape) ?? [];
    this.#drawn.set(shape, drawings);
    let drawn: Drawn = { schema: {}, weight: 0, level: from };
    for (const [level, detail] of DETAILS.entries()) {
      if (level < from) continue;
      drawn = drawings[level] ?? { ...this.#drawAt(shape, detail), level };
      drawings[level] = drawn;
      if (drawn.weight <= share) break;
    }
    return drawn;
  }

  #drawAt(shape: Shape, detail: Drawing['detail']) {
    const drawing = { detail, weight: 0, within: new Set() };
    const schema = this.#draw(shape, detail.depth, drawing);
    return { schema, weight: drawing.weight };
  }

  #child(node: unknown, depth: number, drawing: Drawing): Schema {
    // Past the whole budget this drawing is discarded, or is the last and stays shallow: the work is bounded.
    if (drawing.weight > limits.specs.schemaBytes) return {};
    const shape = this.#shapes.of(node);
    const schema = this.#draw(shape, depth, drawing);
    const own = brief(shape.keywords.description, drawing.detail.description);
    if (own) schema.description = sentences(own, schema.description);
    drawing.weight += own ? own.length + 17 : 0;
    return schema;
  }

  /** The schema's `description` holds only what the drawing left out. */
  #draw(shape: Shape, depth: number, drawing: Drawing): Schema {
    const schema = keywordsOf(shape);
    if (schema.enum && schema.enum.length > drawing.detail.values) {
      schema.description = listed(`One of ${schema.enum.length} values, such as`, schema.enum.slice(0, 8));
      delete schema.enum;
    }
    const types = typesOf(shape);
    if (types?.includes('object') ?? shape.properties) this.#drawFields(schema, shape, depth, drawing);
    drawing.weight += 18 + (schema.description?.length ?? 0) + (schema.pattern?.length ?? 0);
    for (const value of schema.enum ?? []) drawing.weight += String(value).length + 3;
    const inner = depth > 0 || drawing.detail.required ? depth : -1;
    if (types?.includes('array')) {
      // Some clients refuse an array that has no `items`.
      const again = drawing.within.has(shape.items) || depth < 0;
      schema.items = again ? {} : this.#inside(shape.items, drawing, () => this.#child(shape.items, inner, drawing));
    }
    const { choices } = shape;
    if (choices && !drawing.within.has(choices) && depth >= 0) {
      const drawn = this.#inside(choices, drawing, () => choices.map((node) => this.#child(node, inner, drawing)));
      // Always `anyOf`: vendors' choices overlap, and more so once their detail is cut.
      const distinct = [...new Map(drawn.map((choice) => [JSON.stringify(choice), choice])).values()];
      if (drawn.every((choice) => choice.type || choice.enum || choice.anyOf || choice.properties)) {
        schema.anyOf = shape.nullable ? [...distinct, { type: 'null' }] : distinct;
      }
    }
    return schema;
  }

  #drawFields(schema: Schema, shape: Shape, depth: number, drawing: Drawing): void {
    const { properties, keywords } = shape;
    if (drawing.within.has(properties)) {
      schema.description = 'Same fields as the object that holds it.';
      return;
    }
    const fields = this.#shapes.writable(shape);
    const required = fields.map(([name]) => name).filter((name) => this.#shapes.requires(shape, name));
    const isDrawn = (name: string) => depth > 0 || (drawing.detail.required && required.includes(name));
    const undrawn = fields.map(([name]) => name).filter((name) => !isDrawn(name));
    if (undrawn.length > 0) schema.description = listed(undrawn.length < fields.length ? 'Also:' : 'Fields:', undrawn);
    this.#inside(properties, drawing, () => {
      for (const [name, node] of fields.filter(([name]) => isDrawn(name))) {
        drawing.weight += name.length + 4;
        schema.properties ??= {};
        schema.properties[name] = this.#child(node, Math.max(depth - 1, 0), drawing);
      }
      if (required.length > 0 && schema.properties) schema.required = required;
      const others = keywords.additionalProperties;
      if (depth <= 0 || keywords.patternProperties || shape.choices) return;
      if (others === false && fields.length > 0) schema.additionalProperties = false;
      else if (isObject(others) && Object.keys(others).length > 0) {
        schema.additionalProperties = this.#child(others, Math.min(depth - 1, 2), drawing);
      }
    });
  }

  #inside<T>(part: unknown, { within }: Drawing, draw: () => T): T {
    if (part) within.add(part);
    const drawn = draw();
    within.delete(part);
    return drawn;
  }
}
