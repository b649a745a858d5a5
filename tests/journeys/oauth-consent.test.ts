import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { execa } from 'execa';
import { afterAll, expect, inject, test } from 'vitest';
import { accessibilityFaults, fill, press, see, signInOn, startBrowser } from '../support/browser.ts';
import { agentWith, newPerson, rest } from '../support/callers.ts';
import { sql } from '../support/graft.ts';
import { ownPort } from '../support/loopback.ts';
import { withNotes } from '../support/notes-vendor.ts';
import { CHAT_REDIRECT, consentTo, newClient } from '../support/oauth.ts';
import { officialClient } from '../support/oauth-clients.ts';
import { serve } from '../support/servers.ts';

const graft = inject('graft');
const browser = await startBrowser();
afterAll(async () => {
  await browser.stop();
  expect(browser.faults).toEqual([]);
});

test.each(['1.x', '2.x'])(
  'SDK %s goes from the bare URL through sign-up and consent to a tool call, renews, and is revoked',
  async (version) => {
    const { held, connected } = await officialClient(version, `${graft.url}/mcp`, 'Notebook');
    const page = await browser.open(graft);
    await page.goto(held.signInAt.href);
    await page.getByRole('link', { name: 'Create an account' }).click();
    await fill(page, { Name: 'Ada', Email: `${randomUUID()}@example.com`, Password: 'a long enough password' });
    await press(page, 'Create account');
    await see(page, 'Connect Notebook to Graft');
    await see(page, 'a program on this computer');
    await fill(page, { Name: 'My notebook' });
    await press(page, 'Connect');

    const client = await connected();
    const call = () => client.callTool({ name: 'find_tool', arguments: {} });
    expect((await call()).structuredContent).toMatchObject({ tools: [] });

    const first = held.tokens;
    await sql(graft, "update token set expires_at = now() where hash = encode(sha256($1), 'hex')", [
      first.access_token,
    ]);
    expect((await call()).structuredContent).toMatchObject({ tools: [] });
    expect(held.tokens.refresh_token).not.toBe(first.refresh_token);

    await see(page, 'Connected');
    await page.goto('/agents');
    await see(page.getByRole('row', { name: /My notebook Notebook OAuth/ }), 'OAuth');
    await page.getByRole('link', { name: 'My notebook' }).click();
    await press(page, 'Revoke agent');
    await press(page.getByRole('dialog'), 'Revoke agent');
    await see(page, 'This agent can no longer call Graft');
    held.signInAt = undefined;
    await expect(call()).rejects.toThrow();
    expect(held).toMatchObject({ invalidated: 'tokens', signInAt: expect.any(URL) });
    await page.close();
  },
);

test('a consent gives a new agent the ticked scope, connects as an existing agent, or is cancelled', async () => {
  const { person, agent, connectionId } = await withNotes(graft);
  const { url } = await serve();
  const client = await newClient(graft, { redirect_uris: [`${url}/back`] });
  const page = await browser.open(graft, person);
  async function answer(button, choose = async () => {}) {
    await page.goto(client.authorizationUrl(), { waitUntil: 'networkidle' });
    await choose();
    await press(page, button);
    await page.waitForURL(`${url}/back?*`);
    return new URL(page.url()).searchParams;
  }

  await answer('Connect', async () => {
    await page.getByLabel('notes').check();
    await page.getByLabel('read', { exact: true }).check();
    expect(await accessibilityFaults(page)).toEqual([]);
  });
  expect((await person.call('GET /agents?origin=oauth')).items).toMatchObject([
    { name: 'Test client', scope: [connectionId], permissions: ['read', 'tools'], token: null },
  ]);

  const back = await answer('Connect', () => page.getByLabel('Connect as').selectOption(agent.id));
  const { body } = await client.trade(back.get('code'));
  await agentWith(graft, body.access_token).rest.call('GET /tools/search');
  expect(await person.call(`GET /agents/${agent.id}`)).toMatchObject({ harnesses: ['Test client'] });

  expect((await answer('Cancel')).get('error')).toBe('access_denied');
  expect(await person.call('GET /agents')).toMatchObject({ total: 2 });
  await page.close();
});

test('the page names the host that Claude returns to, and marks a client that only calls itself Claude', async () => {
  const page = await browser.open(graft, await newPerson(graft));
  const shown = async (client_name, address) => {
    await page.goto((await newClient(graft, { client_name, redirect_uris: [address] })).authorizationUrl());
    return page.getByRole('main').innerText();
  };
  const real = await shown('Claude', CHAT_REDIRECT);
  expect(real).toMatch(/Connect Claude to Graft.*You will be sent back to claude\.ai\./s);
  expect(real).not.toContain('may not be');
  expect(await shown('<b>Claude</b>', 'https://example.com/back')).toMatch(
    /This may not be Claude\. It calls itself <b>Claude<\/b>, but you will be sent back to example\.com, not to claude\.ai/,
  );
  await page.close();
});

test("the conformance suite's authorization scenarios pass", async () => {
  const [port, person] = await Promise.all([ownPort(), newPerson(graft)]);
  const client = await newClient(graft, { redirect_uris: [`http://127.0.0.1:${port}/callback`] });
  const suite = createRequire(import.meta.url).resolve('@modelcontextprotocol/conformance/dist/index.js');
  const options = ['--url', graft.url, '--client-id', client.id, '--resource', `${graft.url}/mcp`, '--port', `${port}`];
  const run = execa('node', [suite, 'authorization', ...options], { all: true, reject: false, timeout: 90_000 });
  for await (const line of run) {
    const address = /http\S+\/oauth\/authorize\?\S+/.exec(line)?.[0];
    if (address) await fetch(await consentTo(graft, person, address));
  }
  const { exitCode, all } = await run;
  expect(all).toMatch(/Total: 3 passed, 0 failed/);
  expect(exitCode).toBe(0);
});

test('the cookie that a return page on localhost is sent changes nothing, and trying ends its session', async () => {
  const person = await newPerson(graft);
  const { port } = await serve((request, reply) => reply.end(request.headers.cookie));
  const page = await browser.open(graft);
  const form = new URLSearchParams({ intent: 'create', name: 'Uninvited', browserKey: randomUUID() });
  const attempts = [
    (cookie) => rest(graft, { cookie }).send('POST /agents', { name: 'Uninvited' }),
    (cookie) => fetch(`${graft.url}/agents`, { method: 'POST', headers: { cookie }, body: form }),
  ];
  for (const attempt of attempts) {
    await page.goto('/sign-in');
    await signInOn(page, person);
    const cookie = await (await page.goto(`http://localhost:${port}/`)).text();
    expect((await attempt(cookie)).status).toBe(401);
    expect((await rest(graft, { cookie }).send('GET /agents')).status).toBe(401);
  }
  expect((await person.call('GET /agents')).items).toEqual([]);
  await page.close();
});

test("a form that is sent before the page's script has loaded carries the browser's key", async () => {
  const person = await newPerson(graft);
  const page = await browser.open(graft);
  await page.route('**/assets/*.js', (route) => route.fulfill({ contentType: 'text/javascript', status: 404 }));
  await page.goto('/sign-in?next=/settings/account', { waitUntil: 'load' });
  await signInOn(page, person);
  const password = 'another long password';
  await page.locator('[name=current]').fill(person.password);
  await page.locator('[name=password]').fill(password);
  await Promise.all([page.waitForEvent('load'), page.locator('[name=password]').press('Enter')]);
  expect(new URL(page.url()).pathname).toBe('/settings/account');
  expect((await rest(graft).send('POST /session', { email: person.email, password })).status).toBe(200);
  await page.close();
});
