import { type EntitySchema, p } from '@mikro-orm/core';
import { limits } from '../../proto/limits.ts';

const tables: EntitySchema[] = [];

/** Adds an entity to those that the database opens with. */
export function table<S extends object>(schema: S): S {
  tables.push(schema as EntitySchema);
  return schema;
}
export const allTables = (): EntitySchema[] => tables;

export const idColumn = () => p.uuid().primary().defaultRaw('gen_random_uuid()');
export const nowColumn = () => p.datetime().defaultRaw('clock_timestamp()');

/** JSON kept as it was written. `jsonb` would reorder its keys, and refuses an escaped NUL. */
export const verbatimJson = <T>() => p.json<T>().columnType('json');

/** A vendor's or a spec's words without what PostgreSQL refuses: a NUL, and half a surrogate pair. */
export const storable = (text?: string | null) => text?.replaceAll('\0', '').toWellFormed();

/** Text that the vault sealed. Rotating the key finds these columns by their comment. */
export const sealedColumn = () => p.text().comment('sealed');

/** The id of the row that this one belongs to, and goes with. */
export const ownedBy = <T extends EntitySchema<never> | object>(owner: T, column: string) =>
  p
    .manyToOne(owner as unknown as EntitySchema<{ id: string }>)
    .mapToPk()
    .fieldName(column)
    .deleteRule('cascade');

/** Find options for one page of a list. */
export const onePage = (page: number) => ({
  limit: limits.request.pageSize,
  offset: (page - 1) * limits.request.pageSize,
});

/** Text as a LIKE pattern that matches it alone. */
export const literally = (text: string): string => text.replace(/[\\%_]/g, '\\$&');

/** Matches a column that has this text in it, in any case. */
export const containing = (text: string) => ({ $ilike: `%${literally(text)}%` });
