import { limits } from '../../../proto/limits.ts';
import type { IndexedOperation, SearchIndex } from './build.ts';
import { isClear } from './clear.ts';
import type { SearchResult } from './entry.ts';
import { readGoal } from './goal.ts';
import { comparablePath, partOf } from './outline.ts';
import { splitKey } from './profile.ts';
import { rank, shortlist } from './rank.ts';
import { weights } from './weights.ts';

export { buildIndex, type SearchIndex } from './build.ts';
export type { SearchEntry, SearchResult } from './entry.ts';
export { outline } from './outline.ts';

const resultOf = (operations: IndexedOperation[], clear: boolean): SearchResult => ({
  candidates: operations.map(({ id, key, summary }) => ({ operation: id ?? key, summary })),
  clear,
});

/** The operations that a query names outright. Letter case and parameters' names count only to break a tie. */
function namedBy({ operations }: SearchIndex, query: string): IndexedOperation[] {
  const exact = operations.filter(({ id, key, operationId }) => [id, key, operationId].includes(query));
  if (exact.length > 0 || !/^\S+( \/\S*)?$/.test(query)) return exact;
  const wanted = comparablePath(query);
  return operations.filter(({ id, key, operationId }) =>
    [id, key, operationId].some((name) => name && comparablePath(name) === wanted),
  );
}

/**
 * Ranks operations for a goal in everyday words, an operationId or `METHOD /path`. A part that the outline shows
 * is listed whole, so that answer can be longer than `count`.
 */
export function search(index: SearchIndex, text: string, count: number = limits.search.candidates): SearchResult {
  const query = text.slice(0, limits.search.goalLength).normalize('NFKC').trim().replace(/\s+/g, ' ');
  const named = query ? namedBy(index, query) : [];
  if (named.length > 0) return resultOf(named.slice(0, count), named.length === 1);

  const whole = partOf(index, splitKey(query).path.replace(' + ', ''));
  if (whole.length > 0) return resultOf(whole.slice(0, limits.search.listed), false);

  const [prefix = '', ...rest] = query.split(' ');
  const part = new Set(partOf(index, prefix));
  const goal = readGoal(part.size > 0 ? rest.join(' ') : query);
  const all = rank(index, goal);
  const most = all.reduce((top, { words }) => Math.max(top, words), 0);
  // An API's operation can be the one with no word in common, so those fill the list. Such a tool is only noise.
  const ranked = all.filter(({ operation, words }) =>
    part.size > 0
      ? part.has(operation)
      : most > 0 && (operation.id === undefined || words > most * weights.leastForTool),
  );
  const clear = text.length <= limits.search.goalLength && isClear(index, goal, ranked);
  return resultOf(shortlist(index, ranked, count), clear);
}
