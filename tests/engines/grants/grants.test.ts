import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { beginConsent, clientTokens, redeemCode, renewTokens } from '../../../core/calls/grants.ts';
import { Egress } from '../../../core/egress/egress.ts';
import { CLIENT, startOauthVendor } from '../../support/oauth-vendor.ts';
import { serve } from '../../support/servers.ts';

const REDIRECT = 'https://graft.example/callback';
const egressTo = (...allowedHosts: string[]) => new Egress({ allowedHosts, ownPorts: [] });

async function realVendor() {
  const vendor = await startOauthVendor(REDIRECT);
  onTestFinished(vendor.stop);
  return { vendor, egress: egressTo(vendor.host), client: { ...CLIENT, tokenUrl: `${vendor.url}/token` } };
}

/** A token endpoint that keeps to no standard. */
async function oddVendor(answer: (request) => [number, unknown, object?]) {
  const requests = [];
  const { host } = await serve(async (request, response) => {
    requests.push({ headers: request.headers, form: new URLSearchParams(await text(request)) });
    const [status, body, headers] = answer(requests.at(-1));
    response.writeHead(status, { ...headers }).end(JSON.stringify(body));
  });
  return { requests, egress: egressTo(host), client: { ...CLIENT, tokenUrl: `http://${host}/token` } };
}

test('client credentials give a token that is renewed before it expires', async () => {
  const { egress, client } = await realVendor();
  const { renewAt } = await clientTokens(egress, client);
  expect(renewAt).toBeGreaterThan(Date.now());
  expect(renewAt).toBeLessThan(Date.now() + 3_600_000 - 30_000);
  await expect(clientTokens(egress, { ...client, secret: 'wrong' })).rejects.toMatchObject({
    code: 'credential_missing',
  });
});

test('a code is redeemed with its verifier, and a refresh token renews until it is spent', async () => {
  const { vendor, egress, client } = await realVendor();
  const { url, state, verifier } = await beginConsent(
    { ...client, scopes: 'openid' },
    `${vendor.url}/auth?a=b`,
    REDIRECT,
  );
  expect(new URL(url).searchParams.get('a')).toBe('b');
  const back = (await vendor.consent(url)).searchParams;
  expect(back.get('state')).toBe(state);
  const first = await redeemCode(egress, client, back.get('code'), verifier, REDIRECT);
  const second = await renewTokens(egress, client, first);
  expect(second.refreshToken).not.toBe(first.refreshToken);
  await expect(renewTokens(egress, client, first)).rejects.toMatchObject({ code: 'credential_missing' });
});

test('a vendor that wants the secret in a header gets it there, and only there from then on', async () => {
  const basic = `Basic ${btoa(`${CLIENT.clientId}:${CLIENT.secret}`)}`;
  const { egress, client, requests } = await oddVendor(({ headers }) =>
    headers.authorization === basic ? [200, { access_token: 'a' }] : [401, '', { 'www-authenticate': 'Basic' }],
  );
  await clientTokens(egress, client, await clientTokens(egress, client));
  expect(requests.map(({ form }) => form.has('client_secret'))).toEqual([true, false, false]);
});

test('a reply with its own token type, nulls and no new refresh token is taken', async () => {
  const { egress, client } = await oddVendor(() => [
    201,
    { access_token: 'new', token_type: 'bot', refresh_token: null, expires_in: '600', scope: ['a'], id_token: 'x' },
  ]);
  const tokens = await renewTokens(egress, client, { accessToken: 'old', refreshToken: 'kept', basic: false });
  expect(tokens).toMatchObject({ accessToken: 'new', refreshToken: 'kept', renewAt: expect.any(Number) });
});

test.each([
  [200, { error: 'bad_secret', error_description: `Not ${CLIENT.secret}` }, 'credential_missing'],
  [429, { error: 'slow_down' }, 'vendor_error'],
  [503, 'Down', 'vendor_error'],
  [307, '', 'vendor_error'],
])('%s %j is %s, and quotes no secret', async (status, body, code) => {
  const { egress, client } = await oddVendor(() => [status, body, { location: '/elsewhere' }]);
  const failure = await clientTokens(egress, client).catch((error) => error);
  expect(failure.code).toBe(code);
  expect(failure.message).not.toContain(CLIENT.secret);
});

test('a token endpoint that no admin allowed gets nothing', async () => {
  const { client, requests } = await oddVendor(() => [200, { access_token: 'a' }]);
  await expect(clientTokens(egressTo(), client)).rejects.toMatchObject({ code: 'address_refused' });
  expect(requests).toEqual([]);
});
