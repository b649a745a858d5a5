import { OVERRIDE_HEADERS } from '../../core/calls/classify.ts';
import type { Credential } from '../../core/calls/request.ts';
import { Refusal } from '../../proto/errors.ts';
import { invalidField } from '../platform/input.ts';
import type { ConnectionSettings } from './entities.ts';

export const isOauth = ({ scheme }: ConnectionSettings): boolean =>
  scheme === 'oauth_client' || scheme === 'oauth_code';
const tokenUrlOf = (settings: ConnectionSettings) => (isOauth(settings) ? settings.tokenUrl : undefined);

/** An agent may propose an OAuth connection without its client's id, but none is stored without it. */
export function complete(settings: ConnectionSettings): ConnectionSettings {
  if (isOauth(settings) && !settings.clientId) throw invalidField('clientId', 'Enter the client id from the vendor.');
  return checked(settings);
}

/** A key that is copied from a page can bring along a curly quote or an invisible space, which no header can hold. */
export function checkSecret({ scheme }: ConnectionSettings, secret = ''): void {
  const stray = scheme === 'bearer' || scheme === 'header' ? secret.search(/[^ -\xff]/) : -1;
  if (stray < 0) return;
  throw invalidField(
    'secret',
    `Character ${stray + 1} cannot go in a header, and may be invisible. Copy the secret again.`,
  );
}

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
  if (isOauth(settings) && !settings.tokenUrl) throw invalidField('tokenUrl', "Enter the vendor's token address.");
  if (settings.scheme === 'oauth_code' && !settings.authorizeUrl) {
    throw invalidField('authorizeUrl', "Enter the address of the vendor's consent page.");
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
  // Constants join a request after it is classified, so this one would turn every read into a write that never asks.
  const override = Object.keys(settings.headers ?? {}).find((name) => OVERRIDE_HEADERS.includes(name.toLowerCase()));
  if (override) throw invalidField('headers', `${override} changes what every request does. Send it from a module.`);
  const hosts = [...new Set(settings.hosts)].filter((host) => host !== base.host);
  return { ...settings, baseUrl: base.origin + base.pathname.replace(/\/+$/, ''), hosts };
}

/** Every host that is called with the credential. */
export const hostsOf = ({ baseUrl, hosts = [] }: ConnectionSettings): string[] => [new URL(baseUrl).host, ...hosts];

/** Those, and an OAuth client's token endpoint. */
export function secretHostsOf(settings: ConnectionSettings): string[] {
  const tokenUrl = tokenUrlOf(settings);
  return [...new Set([...hostsOf(settings), ...(tokenUrl ? [new URL(tokenUrl).host] : [])])];
}

/** Every address that the guard has to admit. */
export function addressesOf(settings: ConnectionSettings): string[] {
  const { protocol } = new URL(settings.baseUrl);
  const pages = [settings.specUrl, settings.docsUrl, tokenUrlOf(settings)].filter((url) => url !== undefined);
  return [...hostsOf(settings).map((host) => `${protocol}//${host}`), ...pages];
}

/** Where the secret goes, and in what. Whoever changes this has to know the secret. */
export function destinationOf(settings: ConnectionSettings): string {
  const { baseUrl, scheme, headerName, queryName } = settings;
  const way = [scheme, headerName, queryName, tokenUrlOf(settings)];
  return JSON.stringify([new URL(baseUrl).protocol, hostsOf(settings).sort(), ...way]);
}

export function credentialOf(vendor: string, settings: ConnectionSettings, secret: string | undefined): Credential {
  const { scheme, headerName = '', prefix, queryName = '', username = '' } = settings;
  if (scheme === 'none') return { scheme };
  // Its access token takes this place as each request leaves.
  if (isOauth(settings)) return { scheme: 'bearer', secret: '' };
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
