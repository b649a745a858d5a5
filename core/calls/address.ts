import { Refusal } from '../../proto/errors.ts';

export const segmentsOf = (path: string): string[] => path.split('/').filter(Boolean);

const pathOf = (segments: string[]) => segments.map((segment) => `/${segment}`).join('');
const isVersion = (segment = '') => /^v\d/i.test(segment);
const startsAt = (whole: string[], part: string[], at: number) =>
  part.every((segment, index) => whole[at + index]?.toLowerCase() === segment.toLowerCase());

/**
 * What goes before an operation's path. People type a base URL with the spec's server path, with a part of it or
 * with none, and behind a proxy with more in front; whichever it is, each segment appears once.
 */
export function prefixFor(baseUrl: URL, serverPath: string, path: string): string {
  const typed = segmentsOf(baseUrl.pathname.replace(/\/[^/]*\.(json|ya?ml|html)$/i, ''));
  const server = segmentsOf(serverPath);
  const full = [...server, ...segmentsOf(path)];
  for (let at = 0; at < typed.length; at++) {
    const overlaps = startsAt(full, typed.slice(at), 0);
    const holdsServer = server.length > 0 && startsAt(typed, server, at);
    if (overlaps || holdsServer) return pathOf([...typed.slice(0, at), ...server]);
  }
  // The person's /v2 stands in for the spec's /v1.
  if (isVersion(typed.at(-1)) && isVersion(server.at(-1))) return pathOf(typed);
  return pathOf([...typed, ...server]);
}

/** Where a path or a whole URL leads on a connection. */
export function resolveUrl(baseUrl: string, target: string, serverPath = ''): URL {
  const base = new URL(baseUrl);
  const path = target.startsWith('/') ? target : `/${target}`;
  const url = /^([a-z][a-z\d+.-]*:)?\/\//i.test(target)
    ? URL.parse(target, baseUrl)
    : URL.parse(base.origin + prefixFor(base, serverPath, path.replace(/[?#].*/s, '')) + path);
  if (url) return url;
  throw new Refusal('invalid_input', `"${target.slice(0, 200)}" is not an address. Give a path such as /items.`);
}

/** A connection's hosts: its base URL's and those that it lists. A listed host with no port has the usual one. */
export function isOwnHost(url: URL, base: URL, hosts: readonly string[] = []): boolean {
  if (url.host === base.host) return url.protocol === base.protocol || url.protocol === 'https:';
  const port = url.port || (url.protocol === 'https:' ? 443 : 80);
  return hosts.includes(url.host) || hosts.includes(`${url.hostname}:${port}`);
}
