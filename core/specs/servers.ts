import { isOwnHost, segmentsOf } from '../calls/address.ts';
import type { JsonObject } from '../calls/json.ts';
import type { HttpPlan, SpecContext } from './operation.ts';
import { listIn, objectIn, textIn } from './text.ts';

export type Server = Pick<HttpPlan, 'base' | 'origin'>;

/** A server's path. A variable takes the value that the person typed in its place, else its default. */
function pathOf(server: JsonObject, typed: string[], specUrl: URL | undefined): string {
  const defaultOf = (name: string) => {
    const variable = objectIn(objectIn(server.variables)[name]);
    return String(variable.default ?? listIn(variable.enum)[0] ?? '');
  };
  const fill = (text: string) => text.replace(/\{([^{}]*)\}/g, (_match, name: string) => defaultOf(name));
  // A leading variable may hold the scheme and host, and some specs leave the scheme out.
  const url = textIn(server.url)
    .trim()
    .replace(/^\{[^{}]*\}/, fill);
  const path = url
    .replace(/^(([^/]*:)?\/\/|(?=[\w-]+(\.[\w-]+)*(\.[a-z]{2,}|:\d+)(\/|$)))[^/]*/i, '')
    .replace(/[?#].*/, '');
  const template = segmentsOf(path);
  const offset = typed.length - template.length;
  const typedOver =
    offset >= 0 && template.every((segment, index) => segment.includes('{') || segment === typed[offset + index]);
  const filled = typedOver ? `/${typed.slice(offset).join('/')}` : fill(path);
  const relative = url !== '' && path === url && !filled.startsWith('/');
  const resolved = URL.parse(
    relative ? filled : `/${segmentsOf(filled).join('/')}`,
    `http://spec${specUrl?.pathname ?? '/'}`,
  );
  return resolved?.pathname.replace(/\/$/, '') ?? '';
}

/** Of a spec's servers, the one that the connection means. Its host counts only if it is one of the connection's. */
export function serverOf(
  servers: unknown[],
  { baseUrl, hosts }: SpecContext,
  specUrl: URL | undefined,
  ofOperation = false,
): Server {
  const base = new URL(baseUrl);
  const typed = segmentsOf(base.pathname);
  const offers = servers.map(objectIn).map((server) => {
    const url = URL.parse(textIn(server.url));
    const path = pathOf(server, typed, specUrl?.host === base.host ? specUrl : undefined);
    const samePath = path !== '' && `/${typed.join('/')}`.endsWith(path);
    return { url, path, score: (samePath ? 2 : 0) + (url?.host === base.host ? 1 : 0) };
  });
  const [best] = offers.sort((a, b) => b.score - a.score);
  const elsewhere = ofOperation && best?.url && best.url.host !== base.host && isOwnHost(best.url, base, hosts);
  return { base: best?.path ?? '', ...(elsewhere && { origin: best.url?.origin }) };
}
