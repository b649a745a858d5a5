import { request } from 'node:http';
import { describe, expect, inject, test } from 'vitest';
import { adminOf, newPerson, rest, signIn } from '../support/callers.ts';

const graft = inject('graft');

describe('signing in', () => {
  test('an email is the same in any case and with spaces around it', async () => {
    const person = await newPerson(graft);
    const again = await signIn(graft, { email: ` ${person.email.toUpperCase()} `, password: person.password });
    expect(again.id).toBe(person.id);
  });

  test('a short password and a taken email are refused by field', async () => {
    const { email } = await newPerson(graft);
    const short = await rest(graft).send('POST /persons', { name: 'A', email: 'a@example.com', password: 'short' });
    expect(short.body).toMatchObject({ error: 'invalid_input', fields: { password: 'Use at least 8 characters.' } });
    const taken = await rest(graft).send('POST /persons', { name: 'A', email, password: 'long enough' });
    expect(taken).toMatchObject({ status: 409, body: { error: 'already_exists' } });
  });

  test('guessing stops after ten tries, even in parallel', async () => {
    const { email } = await newPerson(graft);
    const guess = (n) => rest(graft).send('POST /session', { email, password: `guess ${n}` });
    const replies = await Promise.all(Array.from({ length: 14 }, (_, n) => guess(n)));
    expect(replies.filter(({ status }) => status === 401)).toHaveLength(10);
    const refused = replies.find(({ status }) => status === 429);
    expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
  });

  test('a new password ends the other sessions, and signing out ends this one', async () => {
    const person = await newPerson(graft);
    const other = await signIn(graft, person);
    expect((await person.call('GET /sessions')).items).toHaveLength(2);
    await person.call('POST /password', { current: person.password, password: 'another password' });
    expect((await other.send('GET /agents')).status).toBe(401);
    await person.call('DELETE /session');
    expect((await person.send('GET /agents')).status).toBe(401);
  });

  test("a disabled person's sessions and agents stop", async () => {
    const person = await newPerson(graft);
    const agent = await person.newAgent();
    await (await adminOf(graft)).call(`PATCH /persons/${person.id}`, { disabled: true });
    expect((await person.send('GET /agents')).status).toBe(401);
    await expect(agent.toolNames()).rejects.toThrow(/disabled/);
    await expect(signIn(graft, person)).rejects.toThrow(/disabled/);
  });
});

describe('the front door', () => {
  const statusWith = (headers) =>
    new Promise((resolve) => {
      request(`${graft.url}/api/v1/session`, { headers }, (reply) => resolve(reply.resume().statusCode)).end();
    });

  test('another host name and a tunnel are refused', async () => {
    expect(await statusWith({})).toBe(200);
    expect(await statusWith({ host: 'graft.example.com' })).toBe(421);
    const tunnelled = await rest(graft, { 'x-forwarded-for': '192.0.2.1' }).send('GET /session');
    expect(tunnelled.body.message).toContain('GRAFT_URL');
  });

  test.each([{ origin: 'http://localhost:1' }, { origin: 'null' }, { 'sec-fetch-site': 'same-site' }])(
    "another site's page cannot use the cookie: %o",
    async (headers) => {
      const { cookie } = await newPerson(graft);
      const reply = await rest(graft, { cookie, ...headers }).send('POST /agents', { name: 'Planted' });
      expect(reply).toMatchObject({ status: 403, body: { error: 'cross_site' } });
    },
  );

  const signInByForm = ({ email, password }, next, headers = {}) =>
    fetch(`${graft.url}/sign-in?${new URLSearchParams({ next })}`, {
      ...{ method: 'POST', redirect: 'manual', headers },
      body: new URLSearchParams({ intent: 'signIn', email, password }),
    });

  test("another site's form cannot sign a browser in", async () => {
    const reply = await signInByForm(await newPerson(graft), '/', { 'sec-fetch-site': 'cross-site' });
    expect([reply.status, reply.headers.getSetCookie()]).toEqual([403, []]);
  });

  test('signing in leads back to a page of this Graft, and never to another site', async () => {
    const person = await newPerson(graft);
    expect((await signInByForm(person, '/copies?page=2')).headers.get('location')).toBe('/copies?page=2');
    for (const start of ['https://', '//', '/\\', '/\t/', '/.//', '/a/..//', '/%2e//', ' //', 'javascript:', '']) {
      const address = `${graft.url}/sign-in?${new URLSearchParams({ next: `${start}other.example` })}`;
      const reply = await fetch(address, { redirect: 'manual', headers: { cookie: person.cookie } });
      expect(reply.headers.get('location'), start).toBe('/agents');
    }
  });

  test.each([
    ['broken JSON', '{"name": ', 400, /not valid JSON/],
    ['a list', '[]', 400, /JSON object/],
    ['a NUL', '{"name": "a\\u0000b"}', 400, /NUL/],
    ['deep nesting', `{"name": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 413, /nests deeper/],
    ['17 MB', `{"name": "${'a'.repeat(17 * 2 ** 20)}"}`, 413, /over the limit/],
    ['a BOM', '\uFEFF{"name": "Marked"}', 200, /Marked/],
  ])('a body with %s', async (_what, body, status, said) => {
    const { cookie } = await newPerson(graft);
    const reply = await fetch(`${graft.url}/api/v1/agents`, { method: 'POST', headers: { cookie }, body });
    expect([reply.status, await reply.text()]).toEqual([status, expect.stringMatching(said)]);
  });
});
