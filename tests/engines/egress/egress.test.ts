import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Egress } from '../../../core/egress/egress.ts';
import { selfSigned, serve } from '../../support/servers.ts';

const allowing = (allowedHosts: string[], more = {}) => new Egress({ allowedHosts, ownPorts: [], ...more });
const get = (egress: Egress, url: string, more = {}) => egress.send({ method: 'GET', url: new URL(url), ...more });

test.each(['127.0.0.1', 'localhost', 'LOCALHOST', '2130706433', '0x7f.1', '0177.0.0.1', '127.1', '[::ffff:127.0.0.1]'])(
  'a server on this machine is not reached as %s',
  async (name) => {
    const server = await serve();
    const url = `http://${name}:${server.port}`;
    await expect(get(allowing([]), url)).rejects.toMatchObject({ code: 'address_refused' });
    await expect(allowing([]).fetch(url)).rejects.toMatchObject({ code: 'address_refused' });
    expect(server.connections).toBe(0);
  },
);

test('the entry that a refusal names opens that address, unless the port is one of its own', async () => {
  const { url, port } = await serve();
  const { allowHost } = await get(allowing([]), url).catch((refusal) => refusal.details);
  expect(String((await get(allowing([allowHost]), url)).body)).toBe('hello');
  await expect(get(allowing([allowHost], { ownPorts: [port] }), url)).rejects.toThrow("Graft's own ports");
});

test('send follows no redirect, and fetch follows only those that the guard admits', async () => {
  const inner = await serve();
  const outer = await serve((_request, reply) => reply.writeHead(302, { location: inner.url }).end());
  expect(await get(allowing([outer.host, inner.host]), outer.url)).toMatchObject({ status: 302 });
  await expect(allowing([outer.host]).fetch(outer.url)).rejects.toMatchObject({ details: { allowHost: inner.host } });
  expect(inner.connections).toBe(0);
  expect(await (await allowing([outer.host, inner.host]).fetch(outer.url)).text()).toBe('hello');
});

test('a private CA is trusted once it is added, and only for the name on the certificate', async () => {
  const ca = selfSigned();
  const { url, host, port } = await serve(undefined, ca);
  await expect(get(allowing([host]), url)).rejects.toMatchObject({ code: 'unreachable', details: { unsent: true } });
  expect(await get(allowing([host], { ca }), url)).toMatchObject({ status: 200 });
  const byNumber = `127.0.0.1:${port}`;
  await expect(get(allowing([byNumber], { ca }), `https://${byNumber}`)).rejects.toThrow('altnames');
});

test('a reply is refused past its limit, before or after it is decompressed', async () => {
  const big = Buffer.alloc(100_000);
  const { url, host } = await serve((request, reply) => {
    if (request.url === '/gzip') reply.setHeader('content-encoding', 'gzip').end(gzipSync(big));
    else reply.end(big);
  });
  for (const address of [url, `${url}/gzip`]) {
    await expect(get(allowing([host]), address, { maxBytes: 99_999 })).rejects.toMatchObject({ code: 'too_large' });
    expect((await get(allowing([host]), address, { maxBytes: 100_000 })).body.equals(big)).toBe(true);
  }
});

test('a reply that never ends is given up at its time limit, or when cancelled', async () => {
  const { url, host } = await serve((_request, reply) => reply.write('.'));
  await expect(get(allowing([host]), url, { timeoutMs: 50 })).rejects.toMatchObject({ code: 'timeout' });
  const signal = AbortSignal.timeout(50);
  await expect(get(allowing([host]), url, { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('a request whose connection breaks is not sent again, and is not called unsent', async () => {
  const server = await serve((request) => request.socket.destroy());
  const refusal = await get(allowing([server.host]), server.url, { method: 'POST' }).catch((error) => error);
  expect([refusal.code, refusal.details.unsent, server.connections]).toEqual(['unreachable', undefined, 1]);
});
