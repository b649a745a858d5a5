import type { Credential } from '../../core/calls/request.ts';
import { Refusal } from '../../proto/errors.ts';
import { invalidField } from '../platform/input.ts';
import type { ConnectionSettings } from './entities.ts';

/** Settings in their one form, with all that their scheme needs. */
export function checked(settings: ConnectionSettings): ConnectionSettings {
  const base = new URL(settings.baseUrl);
  if (base.search) throw invalidField('baseUrl', 'Leave the query out. A key there takes the scheme "query".');
  if (settings.scheme === 'header' && !settings.headerName) {
    throw invalidField('headerName', 'Name the header that carries the secret, such as X-API-Key.');
  }
  if (settings.scheme === 'query' && !settings.queryName) {
    throw invalidField('queryName', 'Name the query parameter that carries the secret, such as api_key.');
  }
  const secretHeader = Object.keys(settings.headers ?? {}).find((name) =>
    /^(authorization|cookie|(x-)?api-?key)$/i.test(name),
  );
  if (secretHeader) {
    throw invalidField(
      'headers',
      `Constant headers are stored in the clear. Send ${secretHeader} by the scheme "header".`,
    );
  }
  const hosts = [...new Set(settings.hosts)].filter((host) => host !== base.host);
  return { ...settings, baseUrl: base.origin + base.pathname.replace(/\/+$/, ''), hosts };
}

/** Every host that receives the secret. */
export const hostsOf = ({ baseUrl, hosts = [] }: ConnectionSettings): string[] => [new URL(baseUrl).host, ...hosts];

/** Every address that the guard has to admit. */
export function addressesOf(settings: ConnectionSettings): string[] {
  const { protocol } = new URL(settings.baseUrl);
  const pages = [settings.specUrl, settings.docsUrl].filter((url) => url !== undefined);
  return [...hostsOf(settings).map((host) => `${protocol}//${host}`), ...pages];
}

/** Where the secret goes, and in what. Whoever changes this has to know the secret. */
export function destinationOf(settings: ConnectionSettings): string {
  const { baseUrl, scheme, headerName, queryName } = settings;
  return JSON.stringify([new URL(baseUrl).protocol, hostsOf(settings).sort(), scheme, headerName, queryName]);
}

export function credentialOf(vendor: string, settings: ConnectionSettings, secret: string | undefined): Credential {
  const { scheme, headerName = '', prefix, queryName = '', username = '' } = settings;
  if (scheme === 'none') return { scheme };
  if (!secret) {
    const next = 'Call request_credential, or enter it under Connections.';
    throw new Refusal('credential_missing', `The connection ${vendor} has no secret yet. ${next}`);
  }
  if (scheme === 'header') return { scheme, name: headerName, prefix, secret };
  if (scheme === 'query') return { scheme, name: queryName, secret };
  if (scheme === 'basic') return { scheme, username, secret };
  // People paste a token with the word that the vendor's docs show before it.
  return { scheme: 'bearer', secret: secret.replace(/^bearer\s+/i, '') };
}
