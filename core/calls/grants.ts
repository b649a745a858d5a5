import type { ClientAuth, Configuration } from 'openid-client';
import { isRefusal, messageOf, Refusal } from '../../proto/errors.ts';
import { limits, second } from '../../proto/limits.ts';
import { boundedFetch } from '../egress/bounded-fetch.ts';
import type { Egress } from '../egress/egress.ts';
import { isObject, tryJson } from './json.ts';
import { Mask } from './mask.ts';

/** Graft as an OAuth client of a vendor. */
export interface OauthClient {
  clientId: string;
  /** A public client has none. */
  secret?: string;
  tokenUrl: string;
  /** Separated by spaces. */
  scopes?: string;
}

export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** A little before the access token expires. Unset if the vendor names no lifetime. */
  renewAt?: number;
  /** Whether the vendor wanted the client's secret in a header rather than in the body. */
  basic: boolean;
}

export const isDue = ({ renewAt }: Tokens): boolean => renewAt !== undefined && renewAt <= Date.now();

const library = () => import('openid-client');

/** Where to send the person, and what to keep until they return. Parameters already in `authorizeUrl` stay. */
export async function beginConsent(client: OauthClient, authorizeUrl: string, redirectUri: string) {
  const { randomState, randomPKCECodeVerifier, calculatePKCECodeChallenge } = await library();
  const [state, verifier] = [randomState(), randomPKCECodeVerifier()];
  const url = new URL(authorizeUrl);
  const parameters = {
    response_type: 'code',
    client_id: client.clientId,
    redirect_uri: redirectUri,
    code_challenge: await calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
    state,
    ...scopeOf(client),
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  return { url: url.href, state, verifier };
}

export function redeemCode(egress: Egress, client: OauthClient, code: string, verifier: string, redirectUri: string) {
  return grant(egress, client, 'authorization_code', { code, code_verifier: verifier, redirect_uri: redirectUri });
}

export function clientTokens(egress: Egress, client: OauthClient, last?: Tokens): Promise<Tokens> {
  return grant(egress, client, 'client_credentials', scopeOf(client), last?.basic);
}

export async function renewTokens(egress: Egress, client: OauthClient, last: Tokens): Promise<Tokens> {
  if (!last.refreshToken) throw dead('The access token has expired, and the vendor gave no refresh token.');
  const tokens = await grant(egress, client, 'refresh_token', { refresh_token: last.refreshToken }, last.basic);
  return { ...tokens, refreshToken: tokens.refreshToken ?? last.refreshToken };
}

const scopeOf = ({ scopes }: OauthClient): Record<string, string> => (scopes ? { scope: scopes } : {});

/** Only the person can mend this; any other failure may pass. */
const dead = (message: string) => new Refusal('credential_missing', message);

/** Vendors do not say where they want the client's secret, so the first grant tries the body and then a header. */
async function grant(
  egress: Egress,
  client: OauthClient,
  type: string,
  parameters: Record<string, string>,
  basic?: boolean,
): Promise<Tokens> {
  const { genericGrantRequest, ResponseBodyError } = await library();
  try {
    const config = await configurationOf(egress, client, basic ?? false);
    const { access_token, refresh_token, expires_in } = await genericGrantRequest(config, type, parameters);
    const lifeMs = expires_in && expires_in * second;
    const renewAt = lifeMs ? Date.now() + lifeMs - Math.min(lifeMs / 10, limits.connections.renewEarlyMs) : undefined;
    return { accessToken: access_token, refreshToken: refresh_token, renewAt, basic: basic ?? false };
  } catch (error) {
    if (error instanceof Error && isRefusal(error.cause)) throw error.cause;
    const { host } = new URL(client.tokenUrl);
    const mask = new Mask(
      [client.secret, parameters.refresh_token, parameters.code].filter((one) => one !== undefined),
    );
    if (!(error instanceof ResponseBodyError)) {
      const said = mask.text(messageOf(error));
      throw new Refusal(
        'vendor_error',
        `${host} gave no token (${said}). Check the token address, or try again later.`,
      );
    }
    if (basic === undefined && client.secret && error.error !== 'invalid_grant') {
      return grant(egress, client, type, parameters, true);
    }
    const said = mask.text([error.error, error.error_description].filter(Boolean).join(': ')).slice(0, 300);
    throw dead(`${host} refused the credential (${said}).`);
  }
}

async function configurationOf(egress: Egress, client: OauthClient, basic: boolean): Promise<Configuration> {
  const oauth = await library();
  const { clientId, secret, tokenUrl } = client;
  // The library's own Basic also escapes "-" and "_", which many vendors do not undo.
  const inHeader: ClientAuth = (_server, _client, _body, headers) =>
    headers.set(
      'authorization',
      `Basic ${btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(secret ?? '')}`)}`,
    );
  const server = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
  const config = new oauth.Configuration(server, clientId, secret || undefined, basic ? inHeader : undefined);
  const fetch = boundedFetch(egress, { timeoutMs: limits.connections.tokenMs, maxBytes: limits.request.textLength });
  config[oauth.customFetch] = async (url, options) => standardReply(await fetch(url, options as RequestInit));
  // The guard decides on plain http.
  oauth.allowInsecureRequests(config);
  return config;
}

/**
 * Vendors send errors under 200, token types of their own, nulls, and ID tokens that Graft has no use for and no
 * issuer to check against. The library refuses all of these.
 */
async function standardReply(reply: Response): Promise<Response> {
  const { status } = reply;
  const parsed = tryJson(await reply.text());
  const body = isObject(parsed) ? parsed : {};
  const { access_token, refresh_token, expires_in, error, error_description } = body;
  if (reply.ok && access_token) {
    const optional = { refresh_token: refresh_token || undefined, expires_in: expires_in || undefined };
    return Response.json({ access_token, token_type: 'bearer', ...optional });
  }
  const passing = status === 429 || status >= 500 || error === 'temporarily_unavailable' || error === 'server_error';
  if (passing || (!error && status !== 401)) throw new Refusal('vendor_error', noToken(status), { status });
  return Response.json(
    { error: typeof error === 'string' ? error : 'invalid_client', error_description },
    { status: 400 },
  );
}

const noToken = (status: number) =>
  `The vendor's token endpoint answered ${status} with no token. Try again later, or check the token address.`;
