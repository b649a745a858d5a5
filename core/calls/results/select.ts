import { isObject } from '../json.ts';

export interface Selected {
  data: unknown;
  /** Paths that the value does not have anywhere. */
  unmatched: string[];
}

interface Wanted {
  path: string;
  /** What is left of it at this depth. */
  rest: string;
}

/** `items[].id`, `items.*.id` and `.items.id` all mean `items.id`, as lists are passed through. */
const plain = (path: string) =>
  path
    .replace(/\[\*?\]|(^|\.)\*(?=\.|$)/g, '')
    .trim()
    .replace(/^\$?\./, '');

/** Keeps the named fields of a value, such as `user.login`, in each item of any list on the way. */
export function select(value: unknown, paths: readonly string[]): Selected {
  const unmatched = new Set(paths);
  const pick = (node: unknown, wanted: Wanted[]): unknown => {
    const isEmpty = node === null || (Array.isArray(node) && node.length === 0);
    for (const { path, rest } of wanted) if (rest === '' || isEmpty) unmatched.delete(path);
    if (wanted.some(({ rest }) => rest === '')) return node;
    if (Array.isArray(node)) return node.map((item) => pick(item, wanted));
    if (!isObject(node)) return node;
    // Going by the value's keys lets a key hold a dot.
    const entries = Object.keys(node).flatMap((key) => {
      const below = wanted
        .filter(({ rest }) => rest.startsWith(key) && (rest.length === key.length || rest[key.length] === '.'))
        .map(({ path, rest }) => ({ path, rest: rest.slice(key.length + 1) }));
      return below.length > 0 ? [[key, pick(node[key], below)]] : [];
    });
    return Object.fromEntries(entries);
  };
  const data = pick(
    value,
    paths.map((path) => ({ path, rest: plain(path) })),
  );
  return { data, unmatched: [...unmatched] };
}

/** The paths that could be selected, two levels down, going by each list's first item. */
export function fieldsOf(value: unknown, depth = 2): string[] {
  const [node] = [value].flat();
  if (!isObject(node) || depth === 0) return [];
  const keys = Object.keys(node).slice(0, 60);
  return [...keys, ...keys.flatMap((key) => fieldsOf(node[key], depth - 1).map((below) => `${key}.${below}`))].slice(
    0,
    60,
  );
}
