import { afterAll, describe, expect, test, vi } from 'vitest';
import { Sandbox } from '../../../core/calls/sandbox/sandbox.ts';
import { Refusal } from '../../../proto/errors.ts';
import { limits } from '../../../proto/limits.ts';

const sandbox = new Sandbox();
afterAll(() => sandbox.close());

const baseUrl = 'https://vendor.example/api/v1';
const replyOf = (body, status = 200) => ({ status, headers: { 'x-total': '7' }, body: Buffer.from(body), at: 5000 });

async function run(source: string, options = {}, answer = () => replyOf('{"n":1}')) {
  const sent = [];
  const fetch = async (request) => {
    sent.push({ ...request, url: request.url.href });
    return answer(request);
  };
  const { json, logs } = await sandbox.run({ owner: 'ann', source, baseUrl, fetch, ...options });
  return { json, data: JSON.parse(json), logs, sent };
}
const failure = (source: string, options = {}) =>
  run(source, options).then(
    ({ json }) => expect.unreachable(json),
    (error) => error,
  );

describe('what an author would naturally write', () => {
  test.each([
    'export default async function (input: { a: number }): Promise<number> { return input.a + 1 }',
    'enum Step { One = 1 }\nexport default ({ a }) => a + Step.One',
    'export async function run(input) { return input.a + 1 }',
    'module.exports = async (input) => input.a + 1',
    'const reply = await fetch("/n"); return (await reply.json()).n + input.a // the sum',
    'async (input) => { return input.a + 1 }',
    'export default async (input, { fetch }) => (await (await fetch("/n")).json()).n + 1',
    'import type { X } from "x";\nconst input = 2; export default input',
    '\uFEFF```ts\r\nexport default () => 2\r\n```\r\n',
  ])('%j', async (source) => {
    expect((await run(source, { input: '{"a":1}' })).data).toBe(2);
  });

  test.each([
    ['"/items?a=1"', `${baseUrl}/items?a=1`],
    ['"items"', `${baseUrl}/items`],
    ['"/api/v1/items#top"', `${baseUrl}/items`],
    ['"/api/v10"', `${baseUrl}/api/v10`],
    ['"items:batch"', `${baseUrl}/items:batch`],
    ['""', baseUrl],
    ['baseUrl + "/items"', `${baseUrl}/items`],
    ['new URL("/items")', `${baseUrl}/items`],
    ['"https://files.example/x"', 'https://files.example/x'],
    ['"/q?" + new URLSearchParams({ q: "a b&é", none: undefined })', `${baseUrl}/q?q=a+b%26%C3%A9`],
  ])('fetch(%s)', async (address, url) => {
    expect((await run(`await fetch(${address})`)).sent).toMatchObject([{ method: 'GET', url }]);
  });

  test.each([
    ['JSON.stringify({ a: "é" })', '{"a":"é"}', 'application/json'],
    ['{ a: 1 }', '{"a":1}', 'application/json'],
    ['new URLSearchParams("a=1 2")', 'a=1+2', 'application/x-www-form-urlencoded'],
    ['new TextEncoder().encode("é")', Uint8Array.of(0xc3, 0xa9), 'application/octet-stream'],
  ])('a body of %s', async (given, body, type) => {
    const { sent } = await run(`await fetch("/x", { method: "post", headers: { Host: "b", A: 1 }, body: ${given} })`);
    expect(sent).toEqual([{ method: 'POST', url: `${baseUrl}/x`, headers: { a: '1', 'content-type': type }, body }]);
  });

  test('no result is silently empty', async () => {
    expect((await run('return new Map([["a", new Set([1])]])')).data).toEqual({ a: [1] });
    expect((await failure('return [1].map(async (n) => n)')).message).toContain('Promise.all');
    expect((await run('1 + 1')).logs).toEqual([expect.stringContaining('use `return`')]);
  });

  test('a form with parts', async () => {
    const { sent } = await run(
      `const body = new FormData(); body.append('a', 'é'); fetch('/', { method: 'PUT', body })`,
    );
    expect([...(await new Response(sent[0].body, sent[0]).formData())]).toEqual([['a', 'é']]);
  });

  test('a URL and its query stay in step', async () => {
    const body = `const url = new URL('https://a.example/p?b=1&c=2&b=3');
      url.searchParams.set('b', 'x y'); url.searchParams.append('d[]', 4); url.pathname += '/é';
      const first = url.href; url.search = '?z=1';
      return [first, [...url.searchParams], url.origin, url];`;
    expect((await run(body)).json).toBe(JSON.stringify(new Function(body)()));
  });

  test('a reply gives its status, headers, text and bytes', async () => {
    const source = `const r = await fetch('/x');
      return [r.ok, r.status, r.statusText, r.headers.get('X-Total'), await r.text(), [...await r.bytes()]]`;
    const { data } = await run(source, {}, () => replyOf('\0é', 404));
    expect(data).toEqual([false, 404, 'Not Found', '7', '\0é', [0, 0xc3, 0xa9]]);
  });

  test('a reply that is not JSON is quoted, at the line that read it', async () => {
    const fetch = async () => replyOf('<h1>Gone</h1>', 404);
    const { message } = await failure(`const reply = await fetch('/x');\nawait reply.json()`, { fetch });
    expect(message).toContain('Line 2: SyntaxError: The reply (404) is not JSON: "<h1>Gone</h1>"');
  });

  test('long integers keep their digits, in input, replies, requests and results', async () => {
    const source = `const { id } = await (await fetch('/x')).json();
      await fetch('/x/' + id, { method: 'POST', body: JSON.stringify(input) }); return { id }`;
    const id = '{"id":9007199254740993}';
    const { json, sent } = await run(source, { input: id }, () => replyOf(id));
    expect([json, sent[1].body, sent[1].url]).toEqual([id, id, `${baseUrl}/x/9007199254740993`]);
  });

  test('logs are kept, up to a limit', async () => {
    const { logs } = await run(
      'console.log("a", { b: 1 }); for (let i = 0; i < 2000; i++) console.error("0123456789")',
    );
    expect(logs[0]).toBe('a {"b":1}');
    expect(logs.at(-1)).toMatch(/cut/);
    expect(logs.join('').length).toBeLessThan(limits.sandbox.logLength + 100);
  });

  test('the same seed, start and replies give the same random values and times', async () => {
    const source = `const before = Date.now(); await fetch('/x'); await new Promise((wake) => setTimeout(wake, 5));
      return [before, +new Date(), Math.random(), crypto.randomUUID()]`;
    const [one, two, other] = await Promise.all(['a', 'a', 'b'].map((seed) => run(source, { seed, now: 1000 })));
    expect(one.data).toEqual([1000, 5005, expect.any(Number), expect.stringMatching(/^[\da-f-]{36}$/)]);
    expect(two.data).toEqual(one.data);
    expect(other.data[2]).not.toBe(one.data[2]);
  });
});

describe('the check', () => {
  const check = (source: string) => sandbox.check({ owner: 'ann', source, baseUrl });

  test('reads what a module says of itself, without calling it', async () => {
    const source = `export const name = 'up'; export const inputSchema = { properties: {} } as const;
      export default async function (input) { throw 1 }`;
    expect(await check(source)).toMatchObject({ name: 'up', inputSchema: { type: 'object' }, takesInput: true });
  });

  test.each([
    ['type A = 1;\n\nconst b = ;', 3, /SyntaxError/],
    ['export default async (input: A) => {\n  input.map((one) => {\n    return (;\n  });\n}', 3, /SyntaxError/],
    ['let a;\nlet a;', 2, /SyntaxError/],
    ['\nimport axios from "axios";\nexport default () => axios()', 2, /cannot import "axios"/],
    ['interface A {\n}\nconst key = process.env.KEY;', 3, /process.* is not defined/],
    ['export default () => 1;\nexport const inputSchema = { type: "string" }', 2, /type "object"/],
    ['const a = 1', undefined, /export default/],
    ['await fetch("/x")', undefined, /inside/],
  ])('%j fails at line %s', async (source, line, message) => {
    const { details } = await check(source).catch((error) => error);
    expect(details.diagnostics).toHaveLength(1);
    expect([details.diagnostics[0].line, details.diagnostics[0].message]).toEqual([
      line,
      expect.stringMatching(message),
    ]);
  });
});

describe('limits', () => {
  test.concurrent.each([
    ['an endless loop', 'for (;;) {}', /endless loop/],
    ['a loop inside a built-in', '/(a+)+$/.test("a".repeat(60) + "b")', /endless loop/],
    ['an allocation bomb', 'const a = []; for (;;) try { a.push(new Uint8Array(1e7)) } catch {}', /memory/],
    ['endless recursion', 'const f = () => f() + 1; f()', /stack overflow|too deeply/],
    ['a huge result', 'return "x".repeat(9e6)', /result is over/],
    ['endless requests', 'for (;;) try { await fetch("/x") } catch {}', /100 requests/],
    ['a promise that never settles', 'await new Promise(() => {})', /nothing will settle/],
    ['a header of two lines', 'await fetch("/x", { headers: { a: "1\\r\\nb: 2" } })', /one line/],
    ['a Response as the result', 'return fetch("/x")', /response.json/],
  ])('%s is stopped, and the next run works', async (owner, source, message) => {
    expect(await failure(source, { owner })).toMatchObject({
      code: 'module_failed',
      message: expect.stringMatching(message),
    });
    expect((await run('return 1', { owner })).data).toBe(1);
  });

  test.each([
    'try { await fetch("/no") } catch {} finally { await fetch("/after") } return 1',
    'fetch("/no").catch(() => fetch("/after")); return 1',
    'fetch("/no"); throw new Error("first")',
  ])("the host's refusal cannot be ignored: %s", async (source) => {
    const refusal = new Refusal('denied', 'No.');
    const fetch = vi.fn(() => Promise.reject(refusal));
    expect(await failure(source, { fetch })).toBe(refusal);
    expect(fetch).toHaveBeenCalledOnce();
  });

  test('a run leaves nothing for the next, and sees nothing of the process', async () => {
    await run('globalThis.kept = 1; Object.prototype.kept = 1; JSON.parse = null');
    const { data } = await run('return [typeof kept, typeof {}.kept, Function("return typeof process")()]');
    expect(data).toEqual(['undefined', 'undefined', 'undefined']);
  });

  test('an agent that fills its share does not hold up another', async () => {
    const vendor = Promise.withResolvers();
    const fetch = vi.fn(() => vendor.promise);
    const held = Array.from({ length: limits.sandbox.threads + 1 }, () => run('await fetch("/slow")', { fetch }));
    await expect.poll(() => fetch.mock.calls.length).toBe(limits.sandbox.threadsPerAgent);
    expect((await run('return 1', { owner: 'bob' })).data).toBe(1);
    expect(fetch).toHaveBeenCalledTimes(limits.sandbox.threadsPerAgent);
    vendor.resolve(replyOf(''));
    await Promise.all(held);
  });

  test('no thread runs before the first module, or once they are idle', async () => {
    const fresh = new Sandbox();
    expect(fresh.pool.size).toBe(0);
    const module = { owner: 'ann', source: 'export default () => 1', baseUrl };
    await fresh.check(module);
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    await fresh.check(module);
    expect(fresh.pool.size).toBe(1);
    vi.advanceTimersByTime(limits.sandbox.idleMs);
    vi.useRealTimers();
    expect(fresh.pool.size).toBe(0);
  });
});
