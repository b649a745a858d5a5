import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { onLoopback } from './loopback.ts';

export const CLIENT = { clientId: 'graft-client', secret: 'client-secret_0123456789' };
const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

/**
 * A vendor behind a real OAuth server, whose user consents to everything. Its refresh tokens work once, and
 * using one twice ends the grant. `/api/…` echoes a valid token and answers 401 to any other.
 */
export async function startOauthVendor(redirectUri: string) {
  const server = createServer();
  const { host, close } = await onLoopback(server);
  const url = `http://${host}`;
  const provider = new Provider(url, {
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.secret,
        redirect_uris: [redirectUri],
        grant_types: ['authorization_code', 'refresh_token', 'client_credentials'],
      },
    ],
    jwks: { keys: [key] },
    cookies: { keys: ['vendor'] },
    features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    pkce: { required: () => true },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    ttl: Object.fromEntries(
      'AccessToken ClientCredentials RefreshToken IdToken Grant Interaction Session'.split(' ').map((of) => [of, 3600]),
    ),
  });
  const grants: string[] = [];
  const calls: string[] = [];
  const valid = new Set<string>();
  const grantIds: string[] = [];
  provider.on('grant.success', ({ oidc, body }) => {
    grants.push(oidc.params.grant_type);
    valid.add(body.access_token);
  });

  const authorize = provider.callback();
  server.on('request', async (request, response) => {
    if (request.url.startsWith('/interaction')) {
      const grant = new provider.Grant({ accountId: 'ann', clientId: CLIENT.clientId });
      grant.addOIDCScope('openid');
      const grantId = await grant.save();
      grantIds.push(grantId);
      return provider.interactionFinished(request, response, { login: { accountId: 'ann' }, consent: { grantId } });
    }
    if (!request.url.startsWith('/api/')) return authorize(request, response);
    const token = request.headers.authorization?.replace('Bearer ', '');
    if (valid.has(token)) calls.push(`${request.method} ${request.url}`);
    response.writeHead(valid.has(token) ? 200 : 401, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ token }));
  });

  return {
    url,
    host,
    /** The type of each grant that succeeded. */
    grants,
    /** Each API request that was accepted. */
    calls,
    expireAccessTokens: () => valid.clear(),
    async revokeConsent() {
      valid.clear();
      for (const id of grantIds) await (await provider.Grant.find(id))?.destroy();
    },
    /** Goes through the consent as a browser would, and gives the address that the vendor returns to. */
    async consent(address: string): Promise<URL> {
      const cookies: string[] = [];
      let at = new URL(address);
      while (at.host === host) {
        const reply = await fetch(at, { redirect: 'manual', headers: { cookie: cookies.join('; ') } });
        if (!reply.headers.has('location')) throw new Error(await reply.text());
        cookies.unshift(...reply.headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
        at = new URL(reply.headers.get('location'), at);
      }
      return at;
    },
    stop: close,
  };
}
