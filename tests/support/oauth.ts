import { createHash, randomBytes } from 'node:crypto';
import { agentWith } from './callers.ts';

/** Nothing is ever sent to either: the flow stops at the redirect and reads the code from it. */
export const CHAT_REDIRECT = 'https://claude.ai/api/mcp/auth_callback';
export const LOOPBACK_REDIRECT = 'http://127.0.0.1:4567/callback';

const answerOf = async (reply) => ({ status: reply.status, body: await reply.json().catch(() => undefined) });
const given = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined));

export const register = async (graft, metadata) =>
  answerOf(
    await fetch(`${graft.url}/oauth/register`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(metadata),
    }),
  );

/** A person's browser without the pages: it keeps cookies, and follows redirects as far as the console or the client. */
export function browserOf(graft, person = { cookie: '' }) {
  const cookies = new Map([person.cookie.split('=')]);
  return async function visit(address) {
    const url = new URL(address, graft.url);
    if (url.origin !== graft.url || !url.pathname.startsWith('/oauth/')) return { url };
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const reply = await fetch(url, { headers: { cookie }, redirect: 'manual' });
    for (const set of reply.headers.getSetCookie()) cookies.set(...set.split(';')[0].split('='));
    const text = await reply.text();
    return reply.headers.has('location') ? visit(reply.headers.get('location')) : { url, status: reply.status, text };
  };
}

/** Takes an authorization URL through the person's consent, and gives the address that the client is sent to. */
export async function consentTo(graft, person, address, settings = {}) {
  const visit = browserOf(graft, person);
  const { url, text } = await visit(address);
  const id = /^\/connect\/(.+)/.exec(url.pathname)?.[1];
  if (!id) throw new Error(`No consent was asked for: ${url} ${text ?? ''}`);
  return (await visit((await person.call(`POST /authorizations/${id}/allow`, settings)).url)).url;
}

/** A registered client's side of the protocol. A parameter that is given as undefined is left out. */
export function clientAt(graft, { client_id, client_secret = undefined, redirect_uris }) {
  const verifier = randomBytes(32).toString('base64url');
  const post = async (path, fields) =>
    answerOf(await fetch(graft.url + path, { method: 'POST', body: given({ client_id, client_secret, ...fields }) }));
  const authorizationUrl = (more = {}) =>
    `/oauth/authorize?${given({
      ...{ client_id, redirect_uri: redirect_uris[0], response_type: 'code', state: 'the state' },
      code_challenge: createHash('sha256').update(verifier).digest('base64url'),
      code_challenge_method: 'S256',
      ...more,
    })}`;
  const trade = (code, more = {}) =>
    post('/oauth/token', { grant_type: 'authorization_code', code, code_verifier: verifier, ...more });
  return {
    ...{ id: client_id, authorizationUrl, trade },
    renew: (refresh_token, more = {}) => post('/oauth/token', { grant_type: 'refresh_token', refresh_token, ...more }),
    revoke: (token) => post('/oauth/revoke', { token }),
    /** The whole flow, to the token endpoint's answer. */
    async connect(person, { settings = {}, asking = {}, trading = {} } = {}) {
      const back = await consentTo(graft, person, authorizationUrl(asking), settings);
      const { status, body } = await trade(back.searchParams.get('code'), trading);
      if (status !== 200) throw new Error(`No tokens after ${back}: ${JSON.stringify(body)}`);
      return body;
    },
  };
}

export async function newClient(graft, metadata = {}) {
  const usual = { client_name: 'Test client', redirect_uris: [LOOPBACK_REDIRECT], token_endpoint_auth_method: 'none' };
  const { status, body } = await register(graft, { ...usual, ...metadata });
  if (status !== 201) throw new Error(`Registration answered ${status}: ${JSON.stringify(body)}`);
  return clientAt(graft, body);
}

/**
 * As `person.newAgent`, but through OAuth. A trusted one returns to a chat host. The other settings are the consent's:
 * `agentId`, or `name`, `scope` and `permissions`.
 */
export async function oauthAgent(graft, person, { trusted = false, ...settings } = {}) {
  const client = await newClient(graft, trusted ? { client_name: 'Claude', redirect_uris: [CHAT_REDIRECT] } : {});
  const tokens = await client.connect(person, { settings });
  const id = settings.agentId ?? (await person.call('GET /agents?origin=oauth')).items[0].id;
  return { id, ...agentWith(graft, tokens.access_token), refreshToken: tokens.refresh_token, oauth: client };
}
