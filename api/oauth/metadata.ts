import { type ClientMetadata, errors } from 'oidc-provider';
import { limits } from '../../proto/limits.ts';

const kept = /^(client_(id|secret)(_\w+)?|redirect_uris|token_endpoint_auth_\w+|jwks(_uri)?)$/;

/** Cuts a registration or a metadata document down to what Graft acts on, so that none is refused for the rest. */
export function tidyMetadata(metadata: ClientMetadata): void {
  const { client_name: name, redirect_uris: redirects } = metadata;
  // Otherwise anyone could have Graft send a GET to a plain http host that the admin allowed for its persons.
  if (metadata.jwks_uri && !/^https:/i.test(metadata.jwks_uri))
    throw new errors.InvalidClientMetadata('jwks_uri must be https');
  for (const field of Object.keys(metadata)) if (!kept.test(field)) delete metadata[field];
  const printable = typeof name === 'string' ? name.replace(/\s+/g, ' ').replace(/\p{C}/gu, '').trim() : '';
  const allHttps = Array.isArray(redirects) && redirects.every((uri) => /^https:/i.test(uri));
  Object.assign(metadata, {
    client_name: printable.slice(0, limits.oauth.nameLength).toWellFormed() || undefined,
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    // The rules for native clients allow an app's own scheme and any loopback port, and no other plain http.
    application_type: allHttps ? 'web' : 'native',
  });
}
