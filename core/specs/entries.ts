import type { Field } from './schemas.ts';
import type { SearchEntry, SearchField } from './search/entry.ts';
import type { Shape, Shapes } from './shapes.ts';
import { textIn } from './text.ts';

const MOST = 100;

/** What a list holds, or the shape itself. */
const element = (shapes: Shapes, shape: Shape) => (shape.items ? shapes.of(shape.items) : shape);

/** Its own fields and those of its choices. */
const fieldsIn = (shapes: Shapes, shape: Shape) =>
  [shape, ...(shape.choices ?? []).slice(0, 10).map((choice) => shapes.of(choice))]
    .flatMap((one) => shapes.writable(one))
    .slice(0, MOST);

export function searchField(
  shapes: Shapes,
  { name, node, description }: Pick<Field, 'name' | 'node' | 'description'>,
): SearchField {
  const shape = shapes.of(node);
  const values = element(shapes, shape)
    .enum?.slice(0, MOST)
    .filter((value) => typeof value === 'string');
  return { name, description: textIn(description || shape.keywords.description), values };
}

/** A body's fields, two levels down. */
export function searchBody(shapes: Shapes, node: unknown): SearchField[] {
  const below = (parent: unknown, prefix: string) =>
    fieldsIn(shapes, element(shapes, shapes.of(parent))).map(([name, child]) => ({ name: prefix + name, node: child }));
  const top = below(node, '');
  const nested = top.values().flatMap((field) => below(field.node, `${field.name}.`));
  return [...top, ...nested.take(MOST)].map((field) => searchField(shapes, field));
}

export function searchReply(shapes: Shapes, node: unknown): Pick<SearchEntry, 'reply' | 'returnsList'> {
  const shape = shapes.of(node);
  const item = element(shapes, shape);
  const names = [shape.name, item.name, ...Object.keys(item.properties ?? {}).slice(0, MOST)];
  return { reply: [...new Set(names.filter((name) => name !== undefined))], returnsList: shape.items !== undefined };
}
