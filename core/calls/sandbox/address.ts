/** A full URL, or a path below the base URL. The base's own path appears once, whether or not it is repeated. */
export function addressOf(reference: string, baseUrl: string): URL | null {
  if (/^([a-z][a-z\d+.-]*:)?\/\//i.test(reference)) return URL.parse(reference, baseUrl);
  const base = new URL(baseUrl);
  const prefix = base.pathname.replace(/\/$/, '');
  if (/^(\?|$)/.test(reference)) return URL.parse(reference, base.href);
  const path = reference.startsWith('/') ? reference : `/${reference}`;
  const repeated = path.startsWith(prefix) && /^([/?]|$)/.test(path.slice(prefix.length));
  return URL.parse(base.origin + (repeated ? '' : prefix) + path);
}
