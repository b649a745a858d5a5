import type { Effect } from '../../proto/capability.ts';
import { prefixFor, segmentsOf } from './address.ts';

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
  readonly #serverPaths = new Set<string>();
  readonly #base: URL;

  constructor(baseUrl: string, routes: Iterable<Route>) {
    const base = new URL(baseUrl);
    this.#base = base;
    for (const route of routes) {
      const path = route.key.slice(route.key.indexOf(' ') + 1).replace(/[?#].*/s, '');
      if (!path.startsWith('/')) {
        this.#graphqlPaths.add(normalSegments(route.base).join('/'));
        continue;
      }
      this.#serverPaths.add(route.base);
      const segments = normalSegments(prefixFor(base, route.base, path) + path).map((part) => part.split(/\{[^{}]*\}/));
      const peers = this.#byLength.get(segments.length) ?? [];
      peers.push({ route, segments, literals: segments.flat().join('').length });
      this.#byLength.set(segments.length, peers);
    }
  }

  /** The operations, of any method or of one, on the most literal template that a path fits. */
  at(path: string, method?: string): Route[] {
    const segments = normalSegments(path);
    const fitting = (this.#byLength.get(segments.length) ?? []).filter(
      (template) =>
        (!method || template.route.key.startsWith(`${method} `)) &&
        template.segments.every((pieces, index) => fits(pieces, segments[index] ?? '')),
    );
    const most = Math.max(...fitting.map(({ literals }) => literals));
    return fitting.filter(({ literals }) => literals === most).map(({ route }) => route);
  }

  /** A path as the spec writes it, `/alerts`, reaches `/api/v2/alerts` also when the base URL lacks the server's path. */
  placed(url: URL): URL {
    const { origin, pathname, search } = url;
    const typed = this.#base.href.replace(/\/$/, '');
    if (!url.href.startsWith(`${typed}/`) || this.at(pathname).length > 0) return url;
    const path = (origin + pathname).slice(typed.length);
    for (const serverPath of this.#serverPaths) {
      const full = prefixFor(this.#base, serverPath, path) + path;
      // A template that opens with a parameter would fit `/metrics` too.
      if (this.at(full).some(({ key }) => !key.includes(' /{'))) return new URL(origin + full + search);
    }
    return url;
  }

  isGraphql(path: string): boolean {
    return this.#graphqlPaths.has(normalSegments(path).join('/'));
  }
}
