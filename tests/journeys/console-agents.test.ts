import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, expect, inject, test } from 'vitest';
import {
  accessibilityFaults,
  block,
  fill,
  markup,
  press,
  section,
  see,
  signInOn,
  startBrowser,
  tabToAndEnter,
} from '../support/browser.ts';
import { agentWith, newPerson } from '../support/callers.ts';
import { withVendor } from '../support/connected.ts';
import { sql } from '../support/graft.ts';
import { acquired, withNotes } from '../support/notes-vendor.ts';
import { openapi, replies } from '../support/vendor.ts';

const graft = inject('graft');
const browser = await startBrowser();
afterAll(browser.stop);
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));

test('by keyboard alone, a new person signs up, makes an agent and copies a token that works', async () => {
  const page = await browser.open(graft);
  await page.goto('/');
  expect(await accessibilityFaults(page)).toEqual([]);
  await tabToAndEnter(page, 'Create an account');
  await page.getByLabel('Name').and(page.locator(':focus')).waitFor();
  for (const text of ['Ada', `${randomUUID()}@example.com`]) {
    await page.keyboard.type(text);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.type('short\n');
  await see(page, 'Use at least 8 characters.');
  await page.keyboard.type(' but longer now\n');

  await page.waitForURL('/agents');
  await tabToAndEnter(page, 'New agent');
  expect(await page.getByLabel('Working-set cap').inputValue()).toBe('20');
  expect(await page.getByLabel('Idle window (days)').inputValue()).toBe('21');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.type(`${markup}\n`);

  await see(page, 'This token is shown once');
  const token = await block(page, /^Token/);
  expect(await block(page, 'MCP server URL')).toBe(`${graft.url}/mcp`);
  expect(await block(page, '~/.hermes/.env')).toBe(`GRAFT_TOKEN=${token}`);
  expect(await block(page, '~/.hermes/config.yaml')).toMatch(/^mcp_servers:\n {2}graft:\n {4}url: /);
  await page.getByRole('radio', { name: 'Hermes' }).press('ArrowRight');
  const openClaw = JSON.parse(await block(page, '~/.openclaw/openclaw.json')).mcp.servers.graft;
  expect(openClaw).toMatchObject({ url: `${graft.url}/mcp`, transport: 'streamable-http' });
  await page.keyboard.press('ArrowRight');
  const config = await block(page, 'MCP config');
  expect([Object.keys(JSON.parse(config)), config.includes(token)]).toEqual([['mcpServers'], false]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await tabToAndEnter(page, 'I have copied the token');

  await page.getByRole('link', { name: markup }).waitFor();
  await page.locator('dialog').waitFor({ state: 'detached' });
  expect(await page.content()).not.toContain(token);
  expect(await page.evaluate(() => document.activeElement.textContent)).toBe('New agent');
  const tools = await agentWith(graft, token).toolNames();
  expect([tools.includes('acquire'), tools.includes('track_change')]).toEqual([true, false]);
});

test('on a phone, a handoff link leads through sign-in to a write, which shows as text and is allowed once', async () => {
  const { person, agent, vendor, acquire } = await withNotes(graft);
  await acquire({ operation: 'createNote' });
  const title = `${markup}\u202e`;
  const { url } = await agent.call('notes__create_note', { title });
  const page = await browser.open(graft, undefined, { viewport: { width: 390, height: 800 }, colorScheme: 'dark' });
  await page.goto(url);
  await fill(page, { Email: person.email, Password: 'not the password' });
  await press(page, 'Sign in');
  await page.getByRole('alert').waitFor();
  await signInOn(page, person);

  expect(page.url()).toBe(url);
  expect(await block(page, 'The exact request')).toContain(`{"title":"${markup}\\u{202e}"}`);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(await accessibilityFaults(page)).toEqual([]);
  await tabToAndEnter(page, 'Allow once');
  await see(page, 'This action has been answered: Allow once.');
  await agent.call('notes__create_note', { title });
  expect(vendor.writes()).toHaveLength(1);
});

test('sign-in never returns to another site, and no other site can post a form or frame a page', async () => {
  const { cookie } = await newPerson(graft);
  const send = (path, init = {}) =>
    fetch(graft.url + path, { redirect: 'manual', ...init, headers: { cookie, ...init.headers } });
  for (const next of ['https://example.com', '//example.com', '/\\example.com', '/.//example.com', '/\t/example.com']) {
    expect((await send(`/sign-in?${new URLSearchParams({ next })}`)).headers.get('location')).toBe('/agents');
  }
  const body = new URLSearchParams({ intent: 'create', name: 'Planted' });
  for (const headers of [{ origin: 'https://example.com' }, { 'sec-fetch-site': 'same-site' }]) {
    expect((await send('/agents', { method: 'POST', body, headers })).ok).toBe(false);
  }
  const page = await send('/agents');
  expect(await page.text()).not.toContain('Planted');
  expect(page.headers.get('content-security-policy')).toMatch(
    /script-src 'self' 'nonce-[^']+';.*frame-ancestors 'none'/,
  );
  expect(page.headers.get('cache-control')).toBe('no-store');
});

test('actions arrive with no reload, and one that was answered elsewhere or expired says so', async () => {
  const { person, agent, vendor } = await withNotes(graft);
  const propose = (name) =>
    agent.call('request_connection', { vendor: name, baseUrl: `${vendor.url}/${name}`, scheme: 'bearer' });
  const page = await browser.open(graft, person);
  await page.goto('/actions');
  await see(page, 'Nothing waits for you');
  const [typed, elsewhere, old] = [await propose('one'), await propose('two'), await propose('three')];
  await page.getByRole('link', { name: 'Pending actions 3' }).waitFor();

  const card = page.getByRole('article', { name: 'Connect one' });
  await fill(card, { Secret: 'a secret typed here' });
  await press(card, 'Connect');
  await card.waitFor({ state: 'detached' });
  expect(await agent.call('action_status', { actionId: typed.actionId })).toMatchObject({ status: 'allowed' });

  await page.goto(elsewhere.url);
  await person.answer(elsewhere.actionId, 'deny');
  await see(page, 'This action has been answered: Deny.');
  await sql(graft, `update action set expires_at = now() - interval '1 second' where id = $1`, [old.actionId]);
  await page.goto(old.url);
  await see(page, 'This action expired');

  const stranger = await browser.open(graft, await newPerson(graft));
  expect((await stranger.goto(old.url)).status()).toBe(404);
});

test("an agent's page shows its records, and its scope, approvals and token end from the next call", async () => {
  const { person, agent, acquire } = await withNotes(graft);
  await acquire({ operation: 'createNote' });
  const create = () => agent.tool('notes__create_note', { title: 'Milk' });
  await person.answer((await create()).actionId, 'allow');
  const page = await browser.open(graft, person);
  await page.goto('/agents');
  await press(page, 'Edit');
  await fill(page, { Name: 'ops OpenClaw', 'Working-set cap': '5' });
  await press(page, 'Save');
  await page.getByRole('link', { name: 'ops OpenClaw' }).click();

  await see(section(page, 'Working set'), '1 of at most 5');
  await see(section(page, 'Working set').getByRole('row', { name: /notes__create_note/ }), 'Write');
  await see(section(page, 'History'), 'Promoted');
  await see(section(page, 'Recent calls'), 'notes__create_note');
  await see(section(page, 'Jobs'), 'Succeeded');
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, 'Connect a harness');
  expect(await block(page, '~/.hermes/.env')).toBe('GRAFT_TOKEN=YOUR_TOKEN');
  await page.keyboard.press('Escape');

  await tabToAndEnter(page, 'Demote');
  await see(section(page, 'History'), 'Demoted');
  expect(await agent.toolNames()).not.toContain('notes__create_note');
  await press(page, 'Promote a tool');
  await page.getByRole('option', { name: 'notes__create_note' }).waitFor({ state: 'attached' });
  await tabToAndEnter(page, 'Promote');
  await see(section(page, 'Working set').getByRole('row', { name: /notes__create_note/ }), 'You');
  expect(await agent.toolNames()).toContain('notes__create_note');

  await press(section(page, 'Approvals').getByRole('row', { name: /POST \/notes/ }), 'Withdraw');
  await see(page, 'Approval withdrawn');
  expect((await create()).status).toBe('awaiting_approval');
  await section(page, 'Scope').getByLabel('notes').uncheck();
  await tabToAndEnter(page, 'Save scope');
  await see(page, 'Scope saved');
  expect((await create()).error).toBe('out_of_scope');
  await tabToAndEnter(page, 'Revoke token');
  await tabToAndEnter(page, 'Revoke token');
  await see(page, 'This agent can no longer call Graft');
  expect((await agent.rest.send('GET /tools/search')).status).toBe(401);
});

test('a job shows its steps live, and can be cancelled', async () => {
  const { person, agent, connectionId } = await withNotes(graft);
  const start = (operation) => agent.call('acquire', { connectionId, goal: markup, operation });
  const [cancelled, finished] = [await start('listLabels'), await start('listNotes')];
  const page = await browser.open(graft, person);
  await page.goto(`/jobs/${cancelled.jobId}`);
  await page.getByRole('heading', { name: markup }).waitFor();
  await press(page, 'Cancel job');
  await page.getByText('Cancelled', { exact: true }).waitFor();

  await page.goto(`/jobs/${finished.jobId}`);
  await see(page, 'Awaiting approval');
  await person.answer(finished.actionId);
  await see(section(page, 'Result'), 'notes__list_notes');
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("markup in a vendor's reply shows as text on the job that it failed", async () => {
  const { person, agent, connectionId } = await withVendor(graft, {
    '/openapi.json': () => openapi({ '/page': { get: { responses: {} } } }),
    '/page': replies(400, { message: markup }),
  });
  const { jobId } = await acquired(person, agent, { connectionId, goal: 'read the page', operation: 'GET /page' });
  const page = await browser.open(graft, person);
  await page.goto(`/jobs/${jobId}`);
  await see(page, markup);
  expect(await page.locator('main img').count()).toBe(0);
});
