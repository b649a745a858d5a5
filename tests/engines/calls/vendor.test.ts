import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readReply } from '../../../core/calls/reply.ts';
import { openapi, replies } from '../../support/vendor.ts';
import { startRig } from '../specs/rig.ts';

const { server, elsewhere, line, toolsOf } = await startRig(({ url, headers }) => ({ url, headers }));
const secret = 'sk/wxyz+4567"89=é';
const request = (path, method = 'GET') => ({ method, url: new URL(path, server.url), headers: {} });

async function answerTo(handler, method = 'GET', access = {}) {
  server.routes['/x'] = handler;
  return readReply(await line(access).send(request('/x', method), method === 'GET' ? 'read' : 'write'));
}

test.each([
  [{ scheme: 'bearer', secret }, { headers: { authorization: `Bearer ${secret}` } }],
  [{ scheme: 'header', name: 'X-Key', prefix: 'token', secret }, { headers: { 'x-key': `token ${secret}` } }],
  [{ scheme: 'query', name: 'key', secret }, { url: `/echo?a=1,2&key=${encodeURIComponent(secret)}` }],
  [
    { scheme: 'basic', username: 'me', secret },
    { headers: { authorization: `Basic ${Buffer.from(`me:${secret}`).toString('base64')}` } },
  ],
  [
    { scheme: 'basic', username: '', secret: `${secret}:X` },
    { headers: { authorization: `Basic ${Buffer.from(`${secret}:X`).toString('base64')}` } },
  ],
])('%j reaches the vendor, and its echo is masked', async (credential, received) => {
  const { json } = readReply(await line({ credential }).send(request('/echo?a=1,2'), 'read'));
  expect(server.received.at(-1)).toMatchObject(received);
  expect(json).toContain('[secret]');
  expect(json).not.toContain('wxyz');
});

test('another host is refused, and a request cannot choose its Host header', async () => {
  await expect(line().send(request(elsewhere.url), 'read')).rejects.toMatchObject({ code: 'address_refused' });
  await line().send({ ...request('/'), headers: { host: 'other.example' } }, 'read');
  expect(server.received.at(-1).headers.host).toBe(server.host);
});

test('a read follows redirects, and the secret stays on its own hosts', async () => {
  const access = { credential: { scheme: 'query', name: 'key', secret }, headers: { 'x-tenant': 'a' } };
  await answerTo(replies(301, '', { location: '/moved' }), 'GET', access);
  expect(server.received.at(-1).query.get('key')).toBe(secret);
  await answerTo(({ url }, response) => void response.writeHead(302, { location: elsewhere.url + url }), 'GET', access);
  expect(elsewhere.received.at(-1).url).toBe('/x');
  expect(elsewhere.received.at(-1).headers['x-tenant']).toBeUndefined();
  const smuggled = replies(302, '', { location: `${elsewhere.url}/?other=${encodeURIComponent(secret)}` });
  await expect(answerTo(smuggled, 'GET', access)).rejects.toThrow('would take the secret');
  await expect(answerTo(replies(302, '', { location: '/x' }))).rejects.toThrow('keeps redirecting');
});

test("neither a spec's reference nor another host's redirect gets the secret for a GET that writes", async () => {
  const access = { credential: { scheme: 'bearer', secret } };
  const signed = (path) =>
    server.received
      .splice(0)
      .filter((got) => got.path === path)
      .map(({ headers }) => !!headers.authorization);
  const paths = { '/a': { get: {} }, '/b': { $ref: `${server.url}/chat.delete?id=1` } };
  await toolsOf(openapi(paths), access);
  expect(signed('/chat.delete')).toEqual([false]);
  for (const [path, withSecret] of [
    ['/sendMessage', false],
    ['/messages', true],
  ]) {
    elsewhere.routes['/back'] = replies(302, '', { location: server.url + path });
    await answerTo(replies(302, '', { location: `${elsewhere.url}/back` }), 'GET', access);
    expect(signed(path)).toEqual([withSecret]);
  }
});

test('a write is sent once: not after a redirect, and not after a lost reply', async () => {
  const before = server.received.length;
  await expect(answerTo(replies(307, '', { location: '/again' }), 'POST')).rejects.toThrow('never sent twice');
  await expect(answerTo((_request, response) => response.destroy(), 'POST')).rejects.toMatchObject({
    code: 'outcome_unknown',
  });
  expect(server.received.length - before).toBe(2);
});

test('a write that never left is not of unknown outcome', async () => {
  elsewhere.stop();
  const sent = line({ baseUrl: elsewhere.url });
  await expect
    .poll(() => sent.send(request(elsewhere.url, 'POST'), 'write').catch(({ code }) => code))
    .toBe('unreachable');
});

const bytes = Buffer.from([0x89, 0x50, 0, 0xff]);
test.each([
  ['no content', replies(204), null],
  ['an empty JSON body', replies(200, '', { 'content-type': 'application/json' }), null],
  ['text', replies(200, '42', { 'content-type': 'text/plain' }), '42'],
  ['XML', replies(200, '<a>é</a>', { 'content-type': 'application/xml' }), '<a>é</a>'],
  ['Latin-1', replies(200, Buffer.from('é', 'latin1'), { 'content-type': 'text/csv; charset=ISO-8859-1' }), 'é'],
  ['JSON with a BOM under another type', replies(200, '\uFEFF[1]', { 'content-type': 'text/html' }), [1]],
  ['gzip', replies(200, gzipSync('{"a":1}'), { 'content-encoding': 'gzip' }), { a: 1 }],
  [
    'bytes',
    replies(200, bytes, { 'content-type': 'image/png' }),
    { contentType: 'image/png', bytes: 4, base64: bytes.toString('base64') },
  ],
  [
    'a list of errors that is data',
    replies(200, { errors: [{ message: 'x' }], total: 1 }),
    { errors: [{ message: 'x' }], total: 1 },
  ],
])('a reply of %s is a success', async (_name, handler, data) => {
  expect((await answerTo(handler)).data).toEqual(data);
});

test.each([
  [replies(401, { message: 'Bad token' }), /401 Unauthorized: Bad token.*request_credential/, { status: 401 }],
  [
    replies(429, { error: { message: 'Slow down' } }, { 'retry-after': '7' }),
    /Slow down.*in 7 s/,
    { status: 429, retryAfter: 7 },
  ],
  [replies(500, '<html><title>Oops</title><body>…'), /500 Internal Server Error: Oops/, { status: 500 }],
  [replies(422, { message: 'Invalid', errors: [{ field: 'a' }] }), /Invalid/, { body: { errors: [{ field: 'a' }] } }],
  [replies(200, { ok: false, error: 'channel_not_found' }), /channel_not_found/, { status: 200 }],
  [replies(200, { errors: [{ message: 'No such field' }] }), /No such field/, { status: 200 }],
])("a failure carries the vendor's status and words (%#)", async (handler, message, details) => {
  await expect(answerTo(handler)).rejects.toMatchObject({
    code: 'vendor_error',
    message: expect.stringMatching(message),
    details,
  });
});
