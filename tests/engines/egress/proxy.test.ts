import { text } from 'node:stream/consumers';
import { fetch, ProxyAgent } from 'undici';
import { expect, test } from 'vitest';
import { Egress } from '../../../core/egress/egress.ts';
import { openProxy } from '../../../core/egress/proxy.ts';
import { selfSigned, serve } from '../../support/servers.ts';

const ca = selfSigned();
const proxyFor = (...allowedHosts: string[]) => openProxy(new Egress({ allowedHosts, ownPorts: [] }));
const through = (uri: string, url: string, init = {}) =>
  fetch(url, { ...init, dispatcher: new ProxyAgent({ uri, proxyTunnel: false, requestTls: { ca } }) });
const schemes = [
  ['http', undefined],
  ['https', ca],
];

test.each(schemes)('an allowed %s host gets the request whole, without the password', async (_scheme, pem) => {
  const { url, host } = await serve(async (request, reply) => {
    reply.end(JSON.stringify([request.url, (await text(request)).length, request.headers['proxy-authorization']]));
  }, pem);
  await using proxy = await proxyFor(host);
  const reply = await through(proxy.url, `${url}/a%2Fb?c`, { method: 'POST', body: 'x'.repeat(3_000_000) });
  expect(await reply.json()).toEqual(['/a%2Fb?c', 3_000_000, null]);
  expect(proxy.refusal()).toBeUndefined();
});

test.each(schemes)('a refused %s host is not reached, and the refusal is remembered', async (_scheme, pem) => {
  const server = await serve(undefined, pem);
  await using proxy = await proxyFor();
  expect((await through(proxy.url, server.url).catch(() => undefined))?.ok).toBeFalsy();
  expect(proxy.refusal()).toMatchObject({ code: 'address_refused', details: { allowHost: server.host } });
  expect(server.connections).toBe(0);
});

test.each(schemes)('without the password, no %s request passes', async (_scheme, pem) => {
  const server = await serve(undefined, pem);
  await using proxy = await proxyFor(server.host);
  expect((await through(new URL(proxy.url).origin, server.url).catch(() => undefined))?.ok).toBeFalsy();
  expect(server.connections).toBe(0);
});

test.each(schemes)('closing ends an %s download under way', async (_scheme, pem) => {
  const { url, host } = await serve((_request, reply) => reply.write('.'), pem);
  const proxy = await proxyFor(host);
  const body = (await through(proxy.url, url)).text().catch((error) => error);
  await proxy.close();
  expect(await body).toBeInstanceOf(Error);
});
