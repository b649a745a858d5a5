import { limits } from '../../../proto/limits.ts';
import type { IndexedOperation, SearchIndex } from './build.ts';
import { splitKey } from './profile.ts';
import { wordsOf } from './words.ts';

/** Cuts a path before each separator, so that the pieces join to a prefix: `/chat`, `.postMessage`. */
const piecesOf = ({ key }: IndexedOperation): string[] => splitKey(key).path.match(/[/.]?(?:\{[^{}]*\}|[^/.])+/g) ?? [];

/** The word of its own name that says what an operation is about. */
function subjectOf({ key, resource, verbs }: IndexedOperation): string {
  const stem = resource.find((noun) => !verbs.includes(noun)) ?? resource[0];
  return wordsOf(splitKey(key).path).findLast((word) => word.stem === stem)?.text ?? 'other';
}
const stemOf = (text: string) => wordsOf(text)[0]?.stem;

const counted = (name: string, { length }: unknown[]) => (length > 1 ? `${name}(${length})` : name);

interface Line {
  prefix: string;
  parts: [name: string, operations: IndexedOperation[]][];
}

/** Divides by the next piece of the path, and again wherever a part is too long to list. */
function byPath(operations: IndexedOperation[], depth: number, longest: number): Line[] {
  const prefix = (operations[0] ? piecesOf(operations[0]) : []).slice(0, depth).join('');
  const parts = [...Map.groupBy(operations, (operation) => piecesOf(operation)[depth] ?? '')];
  const isLong = ([name, part]: Line['parts'][number]) => name !== '' && part.length > longest;
  const here = parts.filter((part) => !isLong(part));
  const below = parts.filter(isLong).flatMap(([, part]) => byPath(part, depth + 1, longest));
  return here.length > 0 ? [{ prefix, parts: here }, ...below] : below;
}

/** For GraphQL, and APIs whose paths are one long name each. */
function bySubject(operations: IndexedOperation[]): Line[] {
  const groups = Map.groupBy(operations, (operation) => stemOf(subjectOf(operation)));
  const parts = [...groups.values()].map((part): Line['parts'][number] => [part[0] ? subjectOf(part[0]) : '', part]);
  return [{ prefix: 'about:', parts }];
}

function render(lines: Line[], least = 1): string {
  const shown = lines.map(({ prefix, parts }) => ({ prefix, parts: parts.filter(([, part]) => part.length >= least) }));
  const sample = shown.find(({ prefix, parts }) => prefix && parts.some(([name]) => name)) ?? shown[0];
  return [
    `To list a part's operations, give the line's prefix and the part as the goal: "${sample?.prefix ?? ''}${sample?.parts.find(([name]) => name)?.[0] ?? ''}". Words after that search within it.`,
    ...shown
      .filter(({ parts }) => parts.length > 0)
      .map(({ prefix, parts }) => {
        const names = parts.map(([name, part]) => counted(name || 'itself', part)).join(' ');
        return prefix ? `${prefix} + ${names}` : names;
      }),
    ...(least > 1 ? [`Parts of fewer than ${least} operations are left out.`] : []),
  ].join('\n');
}

/** A few kilobytes of text that show how the API is laid out, and how to list a part of it through `search`. */
export function outline({ operations }: SearchIndex): string {
  const { outlineLength, listed } = limits.search;
  const whole = operations.map(({ id, key, summary }) => `${id ?? key} ${summary.slice(0, 60)}`.trim()).join('\n');
  if (whole.length <= outlineLength / 2) return whole;

  const nested = operations.every(({ key }) => splitKey(key).path.startsWith('/'));
  const layouts = nested ? [byPath(operations, 0, listed / 2), byPath(operations, 0, listed)] : [];
  const fitting = layouts.map((lines) => render(lines)).find((text) => text.length <= outlineLength);
  if (fitting) return fitting;

  const flat = operations.filter((operation) => piecesOf(operation).length <= 2).length > operations.length / 2;
  const lines =
    flat || !nested ? bySubject(operations) : byPath(operations, 0, Math.max(listed, operations.length / 20));
  for (let least = 1; ; least = Math.ceil(least * 1.5)) {
    const text = render(lines, least);
    if (text.length <= outlineLength) return text;
  }
}

export const comparablePath = (path: string) =>
  path
    .toLowerCase()
    .replace(/\{[^{}]*\}|(?<=\/):\w+/g, '{}')
    .replace(/\/+$/, '');

/** The operations that a path prefix, `about:word` or `tag:name` stands for, shortest path first. */
export function partOf({ operations }: SearchIndex, name: string): IndexedOperation[] {
  const [, kind, label = ''] = /^(about|tag):\s*(.+)$/i.exec(name.toLowerCase()) ?? [];
  if (kind === 'tag') return operations.filter(({ tags }) => tags.some((tag) => tag.toLowerCase() === label));
  if (kind === 'about') return operations.filter((operation) => stemOf(subjectOf(operation)) === stemOf(label));
  if (!name.startsWith('/')) return [];
  const given = name.replace(/\/*(\(\d+\))?$/, '');
  const having = (spell: (path: string) => string, method: 'startsWith' | 'includes') => {
    const endings = [...'/.:#'].map((separator) => spell(given) + separator);
    return operations.filter(({ key }) => {
      const path = `${spell(splitKey(key).path)}/`;
      return endings.some((ending) => path[method](ending));
    });
  };
  // As the outline spells it; then in other letter case or with other parameter names; then without its line's prefix.
  const found = [
    having(String, 'startsWith'),
    having(comparablePath, 'startsWith'),
    having(comparablePath, 'includes'),
  ];
  return found.find(({ length }) => length > 0)?.sort((a, b) => piecesOf(a).length - piecesOf(b).length) ?? [];
}
