import type { Effect } from '../../proto/capability.ts';
import { prefixFor, segmentsOf } from './address.ts';

export { resolveUrl } from './address.ts';

/** What the classifier needs of an operation. */
export interface Route {
  key: string;
  effect: Effect;
  /** Its plan's `base`. */
  base: string;
}

interface Template {
  route: Route;
  /** For each segment, its literal pieces between parameters. */
  segments: string[][];
  literals: number;
}

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Servers differ on case, escapes, doubled slashes and `;parameters`, so none of these hides a path. */
const normalSegments = (path: string) =>
  segmentsOf(path).map((segment) => decoded(segment.replace(/;.*/, '')).toLowerCase());

function fits(pieces: string[], segment: string): boolean {
  const [first = '', ...rest] = pieces;
  const last = rest.pop();
  if (last === undefined) return segment === first;
  let at = first.length;
  for (const piece of rest) {
    const found = segment.indexOf(piece, at + 1);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return segment.startsWith(first) && segment.endsWith(last) && at < segment.length - last.length;
}

/** A spec's operations, to be found by the path of a request that no compiled tool made. */
export class Routes {
  readonly #byLength = new Map<number, Template[]>();
  readonly #graphqlPaths = new Set<string>();

  constructor(baseUrl: string, routes: Iterable<Route>) {
    const base = new URL(baseUrl);
    for (const route of routes) {
      const path = route.key.slice(route.key.indexOf(' ') + 1).replace(/[?#].*/s, '');
      if (!path.startsWith('/')) {
        this.#graphqlPaths.add(normalSegments(route.base).join('/'));
        continue;
      }
      const segments = normalSegments(prefixFor(base, route.base, path) + path).map((part) => part.split(/\{[^{}]*\}/));
      const peers = this.#byLength.get(segments.length) ?? [];
      peers.push({ route, segments, literals: segments.flat().join('').length });
      this.#byLength.set(segments.length, peers);
    }
  }

  /** The operations, of any method, on the most literal template that a path fits. */
  at(path: string): Route[] {
    const segments = normalSegments(path);
    const fitting = (this.#byLength.get(segments.length) ?? []).filter((template) =>
      template.segments.every((pieces, index) => fits(pieces, segments[index] ?? '')),
    );
    const most = Math.max(...fitting.map(({ literals }) => literals));
    return fitting.filter(({ literals }) => literals === most).map(({ route }) => route);
  }

  isGraphql(path: string): boolean {
    return this.#graphqlPaths.has(normalSegments(path).join('/'));
  }
}
