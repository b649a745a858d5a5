import type { z } from 'zod';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';

const { entries, faultLength } = limits.request;

const isCrowded = (value: unknown) =>
  typeof value === 'object' && value !== null && (Array.isArray(value) ? value : Object.keys(value)).length > entries;

/** Before a schema sees them, since it would describe the fault of each of millions of entries. */
function refuseCrowds(input: unknown): void {
  const field = isCrowded(input) ? 'input' : Object.entries(input ?? {}).find(([, value]) => isCrowded(value))?.[0];
  if (field !== undefined) throw invalidField(clipped(field), `It has over ${entries} entries. Send fewer.`);
}

const clipped = (text: string) => (text.length > faultLength ? `${text.slice(0, faultLength).toWellFormed()}…` : text);

/** Parses what a caller sent. The refusal's `fields` maps each field at fault to its message, for forms. */
export function parseInput<S extends z.ZodType>(schema: S, input: unknown): z.output<S> {
  refuseCrowds(input);
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 10).map((issue) => ({
    field: String(issue.path[0] ?? 'input'),
    message: clipped(issue.message)
      .replace(/^Invalid input: expected (\w+), received undefined$/, 'Required ($1)')
      .replace(/(?<![.?])$/, '.'),
  }));
  throw new Refusal('invalid_input', faults.map(({ field, message }) => `${field}: ${message}`).join(' '), {
    fields: Object.fromEntries(faults.map(({ field, message }) => [field, message])),
  });
}

export const invalidField = (field: string, message: string): Refusal =>
  new Refusal('invalid_input', `${field}: ${message}`, { fields: { [field]: message } });

/** The same words whether it does not exist or is another person's. */
export function notFound(what: string, next = 'Check the id.'): never {
  throw new Refusal('not_found', `There is no such ${what}. ${next}`);
}
