import { setMaxListeners } from 'node:events';
import { isRefusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { segmentsOf } from '../calls/address.ts';
import { GRAPHQL_PATH } from '../calls/graphql.ts';
import { type Fetched, fetchText, isBusy, isHtml, type Send, tooBusy, unreadable } from './document.ts';
import { hintsAtGraphql, introspect, type Source, sourceOf, unlessRefused } from './source.ts';

/** Where vendors and their frameworks put a spec. The first few find most, and spare the vendor the rest. */
const LIKELY = ['openapi.json', 'swagger.json', 'openapi.yaml', 'swagger.v1.json'];
const OTHERS = `api/v1/swagger.json v3/api-docs swagger/v1/swagger.json api/openapi.json api/swagger.json openapi.yml
  swagger.yaml api-docs v2/api-docs api-json docs-json api/schema/ swagger/doc.json api/v1/openapi.json v1/openapi.json
  docs/openapi.json api-docs.json openapi q/openapi documentation/json .well-known/openapi.json spec.json`.split(/\s+/);
const PAGES = ['docs', 'swagger', 'api/docs'];
const GRAPHQL = ['graphql', 'api/graphql', 'v1/graphql'];

const AT_ONCE = 8;
/** How long a find waits for a likelier address that is still answering. */
const GRACE_MS = 500;
const SPEC_LINK = /["']([^"'\s<>]{0,200}(?:openapi|swagger|api-docs|spec)[\w./-]{0,60}(?:\.json|\.ya?ml))["']/gi;

type Guess = (signal: AbortSignal) => Promise<Source | undefined>;

/** The earliest guess that is right. Guesses run a few at a time, and the rest are dropped once one is found. */
async function firstOf(guesses: Guess[]): Promise<Source | undefined> {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const found: (Source | undefined)[] = [];
  const queue = guesses.entries();
  let grace: NodeJS.Timeout | undefined;
  const work = async () => {
    for (const [index, guess] of queue) {
      if (grace) return;
      found[index] = await guess(stop.signal).catch((error: unknown) => {
        if (stop.signal.aborted) return undefined;
        throw error;
      });
      if (!found[index]) continue;
      grace ??= setTimeout(() => stop.abort(), GRACE_MS);
      if (Object.keys(found.slice(0, index)).length === index) stop.abort();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work)).finally(() => clearTimeout(grace));
  return found.find(Boolean);
}

/** Finds a spec from a base URL alone. Only GETs are sent, and an introspection query to where GraphQL is served. */
export async function discover(baseUrl: string, send: Send): Promise<Source> {
  const base = new URL(baseUrl);
  const segments = segmentsOf(base.pathname);
  const folders = [
    ...new Set([segments, segments.slice(0, -1), segments.slice(0, -2), []].map((some) => ['', ...some, ''].join('/'))),
  ];
  const below = (names: string[], within = folders) =>
    [...new Set(within.flatMap((folder) => names.map((name) => folder + name)))].map(
      (path) => new URL(base.origin + path),
    );
  const ends = [...new Set([folders[0] ?? '/', '/'])];
  const statuses = new Set<number>();
  const faults: Error[] = [];
  const note = (fault: Error) => void faults.push(fault);
  const pages: Fetched[] = [];
  let baseHints = false;

  const at =
    (url: URL): Guess =>
    async (signal) => {
      const fetched = await unlessRefused(fetchText(send, url, { signal, timeoutMs: limits.specs.probeMs }), note);
      if (!fetched) return undefined;
      statuses.add(fetched.status);
      if (url === base) baseHints = hintsAtGraphql(fetched) && !isHtml(fetched.text);
      if (fetched.status !== 200) return undefined;
      if (isHtml(fetched.text)) return void pages.push(fetched);
      if (!/openapi|swagger/.test(fetched.text)) return undefined;
      return unlessRefused(sourceOf(fetched, url.href));
    };
  const graphqlAt =
    (url: URL): Guess =>
    (signal) =>
      unlessRefused(introspect(send, url, signal), note);
  /** Swagger UI and Redoc pages name the file that they show. */
  const linked = () => {
    const links = pages.flatMap(({ text, url }) =>
      [...text.slice(0, 200_000).matchAll(SPEC_LINK)].map(([, link = '']) => URL.parse(link, url.href)),
    );
    return links.filter((url): url is URL => url?.origin === base.origin).slice(0, AT_ONCE);
  };

  if (GRAPHQL_PATH.test(base.pathname)) return introspect(send, base);
  for (const wave of [
    () => [...below(LIKELY), base].map(at),
    () => below([...OTHERS, ...PAGES], ends).map(at),
    () => [...linked().map(at), ...[...(baseHints ? [base] : []), ...below(GRAPHQL, ends)].map(graphqlAt)],
  ]) {
    const source = await firstOf(wave());
    if (source) return source;
    // Nothing answered at all: the fault is the address's, not a missing spec.
    if (statuses.size === 0 && faults[0]) throw faults[0];
    if (statuses.size === 1 && statuses.has(429)) break;
  }
  const busy = [...statuses].filter(isBusy);
  if (busy[0] && busy.length === statuses.size) throw tooBusy(base, busy[0]);
  const refused = faults.find((fault) => isRefusal(fault) && fault.details.isGraphql);
  if (refused) throw refused;
  const locked =
    statuses.has(401) || statuses.has(403) ? ' Some addresses refused the credential, so check the secret too.' : '';
  const later = busy[0] ? ` Some addresses answered ${busy[0]}, so a later try may find one.` : '';
  throw unreadable(
    `No OpenAPI spec or GraphQL endpoint was found at ${base.origin}${base.pathname}. The person can give the connection a spec's address, its text, or docs.${locked}${later}`,
    { missing: true },
  );
}
