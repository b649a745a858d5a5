import { limits } from '../../../proto/limits.ts';
import type { SearchEntry, SearchResult } from './entry.ts';

export type { Candidate, SearchEntry, SearchField, SearchResult } from './entry.ts';

/** Plain JSON: store it as text, and keep the parsed object for as long as it is searched. */
export interface SearchIndex {
  operations: { operation: string; summary: string; names: string[]; words: string[] }[];
}

const words = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export function buildIndex(entries: SearchEntry[]): SearchIndex {
  return {
    operations: entries.map(({ key, id, operationId = '', summary = '' }) => ({
      operation: id ?? key,
      summary,
      names: [id ?? key, operationId],
      words: words(`${key} ${operationId} ${summary}`),
    })),
  };
}

/** Ranks operations for a goal, an operationId, `METHOD /path`, or a line of the outline. */
export function search(index: SearchIndex, goal: string, count: number = limits.search.candidates): SearchResult {
  const named = index.operations.filter(({ names }) => names.includes(goal));
  const asked = words(goal);
  const ranked = index.operations
    .map((entry) => ({ ...entry, score: asked.filter((word) => entry.words.includes(word)).length }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const found = named.length > 0 ? named : ranked.slice(0, count);
  return { candidates: found.map(({ operation, summary }) => ({ operation, summary })), clear: named.length === 1 };
}

/** A few kilobytes of text that show how the API is laid out, and how to list a part of it through `search`. */
export function outline(index: SearchIndex): string {
  return [...new Set(index.operations.map(({ operation }) => operation.split('/')[1] ?? operation))].join(' ');
}
