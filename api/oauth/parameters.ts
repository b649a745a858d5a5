import { type Permission, permissions } from '../../proto/capability.ts';
import { isLocalhost } from '../../proto/environment.ts';
import { environment, graftUrl, isLocalInstall } from '../platform/environment.ts';

/** The one audience of Graft's tokens. */
export const mcpUrl = `${environment.GRAFT_URL}/mcp`;

/**
 * Clients spell the MCP URL with a trailing slash, a query or another name of localhost, or give the origin.
 * Any other stays, to be refused.
 */
function canonical(resource: string): string {
  const url = URL.parse(resource);
  if (url && isLocalInstall && isLocalhost(url.hostname)) url.hostname = graftUrl.hostname;
  return url?.origin === environment.GRAFT_URL && /^(\/mcp)?\/*$/.test(url.pathname) ? mcpUrl : resource;
}

const resourcesIn = (given: string[]) => [...new Set(given.filter(Boolean).map(canonical))];

/** The permissions that a scope names; all of them, if it names none. */
export function permissionsIn(scope: string): Permission[] {
  const words = scope.split(/[\s,]+/);
  const named = permissions.filter((permission) => words.includes(permission));
  return named.length > 0 ? named : [...permissions];
}

const passed = /^(client_id|redirect_uri|response_type|state|code_challenge(_method)?)$/;

/** An authorization request without what belongs to OpenID Connect or to other servers' scopes. */
export function tidyAuthorization(query: URLSearchParams): URLSearchParams {
  const tidy = new URLSearchParams([...query].filter(([name]) => passed.test(name)));
  tidy.set('scope', permissionsIn(query.getAll('scope').join(' ')).join(' '));
  if (query.get('prompt') === 'none') tidy.set('prompt', 'none');
  for (const resource of resourcesIn(query.getAll('resource'))) tidy.append('resource', resource);
  return tidy;
}

/** A token request without its scope: clients repeat what they first asked for, which may be more than they got. */
export function tidyTokenRequest({ scope: _, resource, ...rest }: Record<string, string | string[]> = {}) {
  const resources = resourcesIn([resource ?? []].flat());
  return { ...rest, resource: resources.length > 1 ? resources : resources[0] };
}
