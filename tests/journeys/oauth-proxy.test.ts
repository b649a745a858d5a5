// A second API process on the shared database, with a public name of its own, behind a proxy that ends TLS.

import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { request as forward } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { Agent, setGlobalDispatcher } from 'undici';
import { afterAll, expect, inject, test } from 'vitest';
import { limits } from '../../proto/limits.ts';
import { press, see, signInOn, startBrowser } from '../support/browser.ts';
import { newPerson, signIn } from '../support/callers.ts';
import { running, sql, startGraft } from '../support/graft.ts';
import { onLoopback } from '../support/loopback.ts';
import { browserOf, CHAT_REDIRECT, clientAt, LOOPBACK_REDIRECT, newClient } from '../support/oauth.ts';
import { officialClient } from '../support/oauth-clients.ts';
import { selfSigned, serve } from '../support/servers.ts';

const shared = inject('graft');
const pem = selfSigned('graft.localhost');
const caFile = join(shared.dataDir, 'documents-ca.pem');
const lookup = (_name, _options, found) => found(null, [{ address: '127.0.0.1', family: 4 }]);
setGlobalDispatcher(new Agent({ connect: { ca: pem, lookup } }));

async function overTls(listener, key = pem) {
  const { port, close } = await onLoopback(createServer({ key, cert: key }, listener));
  afterAll(close);
  return port;
}

let caller = '203.0.113.1';
const proxyPort = await overTls((request, response) => {
  const headers = {
    ...request.headers,
    'x-forwarded-for': [request.headers['x-forwarded-for'] ?? [], caller].flat().join(),
    'x-forwarded-proto': 'https',
  };
  const options = { host: '127.0.0.1', port: api.settings.GRAFT_PORT, method: request.method, path: request.url };
  const onward = forward({ ...options, headers }, (reply) =>
    pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {}),
  );
  pipeline(request, onward, () => {});
  onward.on('error', () => response.destroy());
});

const documents = {};
const documentsPem = selfSigned();
writeFileSync(caFile, documentsPem);
const documentsHost = `localhost:${await overTls(({ url }, reply) => reply.end(JSON.stringify(documents[url])), documentsPem)}`;

const graft = { url: `https://graft.localhost:${proxyPort}` };
const { databaseUrl, temporalAddress } = running(shared);
const api = await startGraft({
  only: 'api',
  env: {
    ...{ GRAFT_URL: graft.url, DATABASE_URL: databaseUrl, TEMPORAL_ADDRESS: temporalAddress },
    GRAFT_SECRET_KEY: readFileSync(join(shared.dataDir, 'secret.key'), 'utf8'),
    ...{ GRAFT_ALLOW_HOSTS: documentsHost, NODE_EXTRA_CA_CERTS: caFile, GRAFT_CHAT_HOSTS: 'https://Chat.example.com/' },
  },
});
afterAll(() => api.stop());
const person = await signIn(graft, await newPerson(shared));

test('a client signs in and calls a tool through the proxy, and every cookie is Secure', async ({ onTestFinished }) => {
  const browser = await startBrowser();
  onTestFinished(browser.stop);
  const { held, connected } = await officialClient('1.x', `${graft.url}/mcp`, 'Far away');
  const page = await browser.open(graft, undefined, { ignoreHTTPSErrors: true });
  await page.goto(held.signInAt.href);
  await signInOn(page, person);
  await see(page, 'Connect Far away to Graft');
  expect(new Set((await page.context().cookies()).map(({ secure }) => secure))).toEqual(new Set([true]));
  await press(page, 'Connect');
  const { structuredContent } = await (await connected()).callTool({ name: 'find_tool', arguments: {} });
  expect(structuredContent).toMatchObject({ tools: [] });
  expect(browser.faults).toEqual([]);
});

test('a client that is known by its metadata document proves itself with its key', async () => {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const client_id = `https://${documentsHost}/client.json`;
  documents['/keys.json'] = { keys: [await exportJWK(publicKey)] };
  documents['/client.json'] = {
    ...{ client_id, client_name: 'By document', redirect_uris: [LOOPBACK_REDIRECT], scope: 'unheard-of' },
    ...{ token_endpoint_auth_method: 'private_key_jwt', jwks_uri: `https://${documentsHost}/keys.json` },
  };
  const signed = async (key = privateKey, lasting = '1m') => ({
    client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
    client_assertion: await new SignJWT({ iss: client_id, sub: client_id, aud: graft.url, jti: randomUUID() })
      .setProtectedHeader({ alg: 'RS256' })
      .setExpirationTime(lasting)
      .sign(key),
  });
  const client = clientAt(graft, documents['/client.json']);
  const once = await signed();
  const { refresh_token } = await client.connect(person, { trading: once });
  for (const proof of [{}, once, await signed((await generateKeyPair('RS256')).privateKey)]) {
    expect(await client.renew(refresh_token, proof)).toMatchObject({ body: { error: 'invalid_client' } });
  }
  const lasting = await client.renew(refresh_token, await signed(privateKey, '1y'));
  expect(lasting.body.error_description).toContain('too far ahead');
  expect(await client.renew(refresh_token, await signed())).toMatchObject({ status: 200 });
});

test('a metadata document on a private host that is not allowed is never fetched', async () => {
  const server = await serve(undefined, documentsPem);
  const client = clientAt(graft, { client_id: `${server.url}/client.json`, redirect_uris: [LOOPBACK_REDIRECT] });
  expect(await browserOf(graft, person)(client.authorizationUrl())).toMatchObject({ status: 400 });
  expect(server.connections).toBe(0);
});

test('GRAFT_CHAT_HOSTS replaces the trusted hosts, and another process takes the tokens', async () => {
  for (const [address, trusted] of [
    ['https://chat.example.com/back', true],
    [CHAT_REDIRECT, false],
  ]) {
    const { access_token } = await (await newClient(graft, { redirect_uris: [address] })).connect(person);
    const rows = await sql(shared, "select trusted from token where hash = encode(sha256($1), 'hex')", [access_token]);
    expect(rows).toEqual([{ trusted }]);
    const there = await fetch(`${shared.url}/api/v1/tools/search`, {
      headers: { authorization: `Bearer ${access_token}` },
    });
    expect(there.status).toBe(200);
  }
});

test('registrations are limited for each caller behind the proxy, whatever address it claims', async () => {
  const register = (claimed) =>
    fetch(`${graft.url}/oauth/register`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-forwarded-for': claimed },
      body: JSON.stringify({ redirect_uris: [LOOPBACK_REDIRECT] }),
    });
  caller = '203.0.113.2';
  expect((await register('198.51.100.1')).status).toBe(201);
  await sql(shared, 'update rate set count = $1 where key = $2', [
    limits.oauth.registrationsPerAddress,
    `registrations:${caller}`,
  ]);
  const refused = await register('198.51.100.2');
  expect([refused.status, refused.headers.has('retry-after')]).toEqual([429, true]);
  caller = '203.0.113.3';
  expect((await register('198.51.100.2')).status).toBe(201);
});
