import { createHmac, generateKeyPairSync } from 'node:crypto';
import Provider, { type Configuration, errors, interactionPolicy } from 'oidc-provider';
import { boundedFetch } from '../../core/egress/bounded-fetch.ts';
import { permissions } from '../../proto/capability.ts';
import { day, limits, second } from '../../proto/limits.ts';
import { newToken } from '../agents/tokens.ts';
import { interactionPath } from '../grants/authorizations.ts';
import { placeOf } from '../grants/clients.ts';
import type { OauthGrants } from '../grants/grants.ts';
import type { OauthRecords } from '../grants/records.ts';
import type { Settings } from '../persons/settings.ts';
import { environment } from '../platform/environment.ts';
import { asRefusal } from '../platform/faults.ts';
import type { Vault } from '../vault/vault.ts';
import { adapters } from './adapters.ts';
import { tidyMetadata } from './metadata.ts';
import { mcpUrl, tidyTokenRequest } from './parameters.ts';
import { problemText } from './problems.ts';

const { Prompt, Check } = interactionPolicy;
const { accessTokenMs, codeMs, consentMs, documentBytes, documentMs } = limits.oauth;
const off = { enabled: false };

/** A grant lasts as long as its agent, but the library wants a number. */
const forGood = (36_500 * day) / second;

/** OAuth 2.1 for one resource, without the OpenID Connect that the library would add. */
const protocol: Configuration = {
  routes: {
    authorization: '/oauth/authorize',
    token: '/oauth/token',
    registration: '/oauth/register',
    revocation: '/oauth/revoke',
    jwks: '/oauth/jwks',
  },
  responseTypes: ['code'],
  // The library wants a key for ID tokens. None is issued, so this one never signs and need not last.
  jwks: { keys: [generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' })] },
  pkce: { required: () => true },
  clientAuthMethods: ['none', 'client_secret_post', 'client_secret_basic', 'private_key_jwt'],
  clientDefaults: { id_token_signed_response_alg: 'EdDSA' },
  extraClientMetadata: { properties: ['graft'], validator: (_ctx, _key, _value, metadata) => tidyMetadata(metadata) },
  // No cookie counts at the token endpoint, so another origin gains nothing there.
  clientBasedCORS: () => true,
  findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  expiresWithSession: () => false,
  ttl: {
    AccessToken: accessTokenMs / second,
    AuthorizationCode: codeMs / second,
    RefreshToken: forGood,
    Interaction: consentMs / second,
    Session: 1,
  },
  interactions: {
    url: (_ctx, { uid }) => interactionPath(uid),
    policy: [
      new Prompt({ name: 'consent' }, new Check('always', 'a person has to consent', ({ oidc }) => !oidc.result)),
    ],
  },
  features: {
    devInteractions: off,
    dPoP: off,
    pushedAuthorizationRequests: off,
    rpInitiatedLogout: off,
    userinfo: off,
    registration: { enabled: true, issueRegistrationAccessToken: false },
    clientIdMetadataDocument: { enabled: true, ack: 'draft-03' },
    revocation: { enabled: true },
    resourceIndicators: {
      defaultResource: (_ctx, _client, oneOf) => oneOf ?? mcpUrl,
      useGrantedResource: () => true,
      getResourceServerInfo(_ctx, resource) {
        if (resource !== mcpUrl) throw new errors.InvalidTarget(`this server gives tokens for ${mcpUrl} alone`);
        return { scope: permissions.join(' '), accessTokenFormat: 'opaque' };
      },
    },
  },
  fetchResponseBodyLimits: { 'client_id metadata document': documentBytes },
  renderError(ctx, { error, error_description }) {
    ctx.type = 'text';
    ctx.body = problemText(error, error_description);
  },
};

/** Each refresh token follows from the last, so two windows that renew together get the same one and stay in step. */
function shapeTokens({ AccessToken, RefreshToken }: Provider, key: Buffer): void {
  Object.assign(AccessToken.prototype, { format: 'opaque', generateTokenId: newToken });
  Object.assign(RefreshToken.prototype, {
    generateTokenId() {
      const last = Provider.ctx?.oidc.entities.RotatedRefreshToken?.jti ?? newToken();
      return `graft_refresh_${createHmac('sha256', key).update(last).digest('base64url')}`;
    },
  });
}

/** The library has no hook between parsing a token request and judging it. */
function tidyTokenRequests({ OIDCContext }: Provider): void {
  Object.defineProperty(OIDCContext.prototype, 'body', {
    set(body) {
      Object.defineProperty(this, 'body', { value: this.route === 'token' ? tidyTokenRequest(body) : body });
    },
  });
}

/** Anyone can register a site, so sending it a bad request's error, unasked, would be an open redirect (RFC 9700, 4.11.2). */
function keepErrorsFromSites(provider: Provider): void {
  provider.use(async (ctx, next) => {
    await next();
    const target = ctx.oidc?.route === 'authorization' && URL.parse(ctx.response.get('location') ?? '');
    if (!target || target.origin === environment.GRAFT_URL || placeOf(target) !== 'site') return;
    const told = new URLSearchParams(target.hash.slice(1) || target.search);
    ctx.remove('location');
    ctx.status = 400;
    ctx.type = 'text';
    ctx.body = problemText(told.get('error') ?? 'invalid_request', told.get('error_description') ?? undefined);
  });
}

export function createProvider(records: OauthRecords, grants: OauthGrants, vault: Vault, settings: Settings): Provider {
  const provider = new Provider(environment.GRAFT_URL, {
    ...protocol,
    adapter: adapters(records, grants),
    cookies: {
      keys: [vault.keyFor('oauth cookies')],
      names: { session: 'graft_oauth', interaction: 'graft_consent', resume: 'graft_resume' },
      long: { path: '/oauth' },
    },
    // Metadata documents and key sets are at addresses that a stranger named.
    fetch: async (url) => {
      const guarded = boundedFetch(await settings.egress(), { timeoutMs: documentMs, maxBytes: documentBytes });
      return guarded(url, { headers: { accept: 'application/json' } });
    },
  });
  provider.proxy = true;
  shapeTokens(provider, vault.keyFor('refresh tokens'));
  tidyTokenRequests(provider);
  keepErrorsFromSites(provider);
  provider.use(async (ctx, next) => {
    await next();
    if (ctx.oidc?.route !== 'discovery' || ctx.method !== 'GET') return;
    Object.assign(ctx.body as object, { scopes_supported: permissions, response_modes_supported: ['query'] });
  });
  provider.on('server_error', (_ctx, error) => asRefusal(error));
  return provider;
}
