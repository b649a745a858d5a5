import { isDeepStrictEqual } from 'node:util';
import { own } from '../calls/json.ts';
import type { Operation, Schema } from './operation.ts';

type Outline = Pick<Operation, 'key' | 'summary'> & { operationId?: string | null };

const only = <T>(matches: T[]) => (matches.length === 1 ? matches[0] : undefined);
const blank = (key: string) => key.replace(/\{[^{}]*\}/g, '{}');
const methodOf = (key: string) => key.split(' ')[0];

/**
 * The operation of a new spec that the spec itself says is this one: by its id, else by its place. Where the vendor
 * gives no ids, the one with the very same summary. Anything less would be a guess.
 */
export function successorOf<T extends Outline>(before: Outline, operations: T[]): T | undefined {
  const where = (test: (operation: T) => boolean) => only(operations.filter(test));
  const inPlace = where(({ key }) => key === before.key) ?? where(({ key }) => blank(key) === blank(before.key));
  if (before.operationId) {
    const sameKind = (key: string) => key.includes('/') || key === before.key;
    return where(({ key, operationId }) => operationId === before.operationId && sameKind(key)) ?? inPlace;
  }
  if (inPlace || !before.summary) return inPlace;
  return where(({ key, summary }) => summary === before.summary && methodOf(key) === methodOf(before.key));
}

/** A schema without its prose. A field may itself be named `description`, but is then an object. */
const rulesOf = (schema: Schema): unknown =>
  JSON.parse(
    JSON.stringify(schema, (key, value) => (key === 'description' && typeof value === 'string' ? undefined : value)),
  );

const placeOf = ({ key, plan }: Operation) =>
  plan.kind === 'http' ? `${plan.method} ${plan.origin ?? ''}${plan.base}${plan.path}` : `${key} at ${plan.base}`;

/** What a caller of a tool would notice between two versions of its operation, in words. Rewording is no change. */
export function changesBetween(before: Operation, after: Operation): string[] {
  const changes: string[] = [];
  if (placeOf(before) !== placeOf(after)) changes.push(`It moved from ${placeOf(before)} to ${placeOf(after)}.`);
  const [old, now] = [before.inputSchema, after.inputSchema];
  for (const name of new Set([...Object.keys(old.properties), ...Object.keys(now.properties)])) {
    const [was, is] = [own(old.properties, name), own(now.properties, name)];
    const need = now.required?.includes(name) ? 'required' : 'optional';
    if (!is) changes.push(`The input ${name} is gone.`);
    else if (!was) changes.push(`The input ${name} is new, and ${need}.`);
    else if (Boolean(old.required?.includes(name)) !== (need === 'required'))
      changes.push(`The input ${name} is now ${need}.`);
    else if (!isDeepStrictEqual(rulesOf(was), rulesOf(is))) changes.push(`The input ${name} takes other values.`);
  }
  if (changes.length === 0 && !isDeepStrictEqual(before.plan, after.plan)) {
    changes.push(after.plan.kind === 'graphql' ? 'It returns other fields.' : 'Its request is written differently.');
  }
  return changes;
}
