import { afterAll, afterEach, expect, inject, test } from 'vitest';
import { limits } from '../../proto/limits.ts';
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
} from '../support/browser.ts';
import { adminOf, agentWith, allow, newPerson, signIn } from '../support/callers.ts';
import { startModel } from '../support/model.ts';
import { startNotes, withNotes } from '../support/notes-vendor.ts';

const graft = inject('graft');
const browser = await startBrowser();
afterAll(browser.stop);
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));

const dialog = (page) => page.getByRole('dialog');
const tab = (page, name) => page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();

async function newToken(page) {
  const token = await block(page, /^Token/);
  const shown = await dialog(page).innerText();
  await press(page, 'I have copied the token');
  return { ...agentWith(graft, token), shown };
}

test('a person connects an API, gives it a spec, adds a tool by hand, retires it and removes it all', async () => {
  const [vendor, person] = await Promise.all([startNotes(), newPerson(graft)]);
  const page = await browser.open(graft, person);
  await page.goto('/connections');
  await press(page, 'GitHub');
  await see(page, 'sent only to api.github.com');
  await page.getByLabel('Preset').selectOption('Another API');
  await fill(page, { Vendor: 'My Notes', 'Base URL': vendor.url, Secret: 'first secret' });
  await press(page, 'Connect');
  await see(page.getByRole('alert'), 'An admin can allow');
  expect(await accessibilityFaults(page)).toEqual([]);
  await allow(graft, vendor.url);
  await press(page, 'Connect');
  await page.getByRole('heading', { name: 'my-notes' }).waitFor();
  await see(page, /\d+ operations in Notes/);

  const agent = await person.newAgent();
  await see(page, 'No agent can use this connection yet');
  await press(page, 'Add an agent');
  await page.getByRole('option', { name: 'Test agent' }).waitFor({ state: 'attached' });
  await press(page, 'Add to its scope');
  await see(page.getByRole('table', { name: 'Agents' }), 'Test agent');
  expect((await agent.call('find_tool')).connections).toMatchObject([{ vendor: 'my-notes' }]);

  await press(page, 'Replace secret');
  await fill(page, { Secret: 'second secret' });
  await press(page, 'Save secret');
  await see(page, 'Secret replaced');
  await press(page, 'Test connection');
  await see(page, 'answered GET /');
  // A new secret has the spec read again, and its operations leave the page meanwhile.
  await expect.poll(() => person.call('GET /connections')).toMatchObject({ items: [{ spec: { state: 'ready' } }] });
  await page.reload();
  await press(page.getByRole('row', { name: /GET \/labels/ }), 'Add tool');
  await press(page, 'Build tool');
  await see(section(page, 'Result'), 'Called');
  expect(vendor.received).toMatchObject([{ headers: { authorization: 'Bearer second secret' } }]);
  await page.goBack();

  const paths = { '/mirror': { get: { operationId: markup, summary: markup, responses: {} } } };
  const spec = JSON.stringify({ openapi: '3.0.3', info: { title: 'Uploaded', version: '1' }, paths }, null, 1);
  const buffer = Buffer.from(`\ufeff${spec.replaceAll('\n', '\r\n')}`);
  await press(page, 'Upload a spec');
  await page.getByLabel('File').setInputFiles({ name: 'spec.json', mimeType: 'application/json', buffer });
  await press(page, 'Use this spec');
  await see(page.getByRole('table', { name: 'Operations' }), markup);
  await press(page, 'Reclassify');
  await dialog(page).getByLabel('Effect').selectOption('write');
  await press(page, 'Save');
  await see(page, 'set by you');
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, 'Add tool');
  await fill(page, { 'Example input': '{oops' });
  await press(page, 'Build tool');
  await see(page, 'This is not JSON');
  await fill(page, { 'Example input': '{}' });
  await press(page, 'Build tool');
  await see(section(page, 'Result'), 'Dry run');

  await page.getByRole('link', { name: 'my-notes', exact: true }).click();
  await page.getByRole('table', { name: 'Tools' }).getByRole('row', { name: markup }).getByRole('link').click();
  await press(page, 'Retire tool');
  await see(page, 'This tool is retired');
  await see(page, markup);
  expect(await page.locator('main img').count()).toBe(0);
  await page.getByRole('link', { name: 'my-notes', exact: true }).click();
  await press(page, 'Remove connection');
  await press(dialog(page), 'Remove connection');
  await see(page, 'No connections yet');
});

test("a tool's page shows what a new version changed, rolls back, and offers an agent from past the first page", async () => {
  const { person, acquire, connectionId } = await withNotes(graft, { agent: { name: 'The oldest' } });
  await acquire({ operation: 'listNotes' });
  const paths = { '/notes': { get: { operationId: 'listNotes', summary: 'Newest first', responses: {} } } };
  const text = JSON.stringify({ openapi: '3.0.3', info: { title: 'Notes', version: '2' }, paths });
  await person.call(`PUT /connections/${connectionId}/spec`, { text });
  await acquire({ operation: 'listNotes', rebuild: true });
  const [{ id: toolId }] = (await person.call('GET /toolbox')).items;
  const page = await browser.open(graft, person, { colorScheme: 'dark' });
  await page.goto(`/tools/${toolId}`);
  await see(page.getByRole('figure', { name: /^Difference from version 1/ }), /^\+.*Newest first/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, 'Roll back');
  await see(page, 'Agents now get version 1');
  expect((await person.call(`GET /toolbox/${toolId}`)).version).toBe(1);

  await Promise.all(Array.from({ length: limits.request.pageSize }, () => person.newAgent({ scope: [connectionId] })));
  await press(page, 'Promote');
  await dialog(page).getByLabel('Agent').selectOption({ label: 'The oldest' });
  await press(dialog(page), 'Promote');
  await see(page, "It is in that agent's tool list");
});

test('a token from Settings has only what was ticked, and Connect Claude Code replaces its own', async () => {
  const page = await browser.open(graft, await newPerson(graft));
  await page.goto('/settings');
  await press(page, 'New token');
  await fill(page, { Name: 'dashboard' });
  await press(page, 'Create token');
  const reader = await newToken(page);
  expect(reader.shown).toContain(`"Authorization": "Bearer ${reader.token}"`);
  expect((await reader.rest.send('GET /tools/search')).body.error).toBe('missing_permission');
  await page.reload();
  await see(page.getByRole('table', { name: 'Tokens' }), `…${reader.token.slice(-4)}`);
  await see(page.getByRole('table', { name: 'Recent calls' }), 'missing_permission');
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, 'Revoke');
  await press(dialog(page), 'Revoke');
  await see(page, 'Token revoked');
  expect((await reader.rest.send('GET /tools/search')).status).toBe(401);

  await page.getByRole('link', { name: 'Agents' }).click();
  const connect = async () => {
    await press(page, 'Connect Claude Code');
    await press(page, 'Make token');
    return newToken(page);
  };
  const [first, second] = [await connect(), await connect()];
  expect(second.shown).toContain(`claude mcp add --transport http`);
  expect((await first.rest.send('GET /tools/search')).status).toBe(401);
  expect((await second.rest.send('GET /tools/search')).status).toBe(200);
});

test('a person sets a model key and a webhook, changes their password and signs out', async () => {
  const [person, model, hook] = await Promise.all([newPerson(graft), startModel(() => ''), startNotes()]);
  await Promise.all([allow(graft, model.settings.baseUrl), allow(graft, hook.url)]);
  const other = await signIn(graft, person);
  const page = await browser.open(graft, person);
  await page.goto('/settings/model');
  await fill(page, { 'API key': model.settings.key, 'Base URL': model.settings.baseUrl });
  await press(page, 'Test and save');
  await see(page, 'on your own key');
  await model.stop();
  expect(await page.getByLabel('API key').inputValue()).toBe('');

  await tab(page, 'Webhook');
  await fill(page, { 'Webhook URL': `${hook.url}/mirror` });
  await press(page, 'Test and save');
  await see(page, `Messages go to ${new URL(hook.url).host}`);
  expect(hook.writes()).toHaveLength(1);

  await tab(page, 'Account');
  await fill(page, { 'Current password': person.password, 'New password': 'another password' });
  await page.context().setOffline(true);
  await press(page, 'Change password');
  await see(page, 'What you entered is still here');
  await page.context().setOffline(false);
  await press(page, 'Change password');
  await see(page, 'Password changed');
  expect((await other.send('GET /agents')).status).toBe(401);
  expect(await accessibilityFaults(page)).toEqual([]);

  expect((await page.goto('/settings/network')).status()).toBe(403);
  expect((await page.request.get('/temporal/')).status()).toBe(403);
  await press(page, 'Sign out');
  await page.waitForURL('/sign-in');
  await page.goto('/temporal/');
  expect(page.url()).toBe(`${graft.url}/sign-in?next=%2Ftemporal%2F`);
});

test("an admin allows a host on the form that it was refused on, sets a plan and reads a job in Temporal's UI", async () => {
  const [vendor, admin, person] = await Promise.all([startNotes(), adminOf(graft), newPerson(graft)]);
  const { host } = new URL(vendor.url);
  const page = await browser.open(graft);
  await page.goto('/connections');
  await signInOn(page, admin);
  await press(page, 'New connection');
  await page.getByLabel('Auth scheme').selectOption('none');
  await fill(page, { Vendor: 'private notes', 'Base URL': vendor.url });
  await press(page, 'Connect');
  await page.getByLabel(`Allow ${host}`).check();
  await press(page, 'Connect');
  await press(page.getByRole('row', { name: /GET \/labels/ }), 'Add tool');
  await press(page, 'Build tool');
  await see(page, 'Succeeded');
  await page.goto(await page.getByRole('link', { name: 'Open in Temporal' }).getAttribute('href'));
  await see(page, 'Completed');
  await page.goto('about:blank');
  const ended = await page.request.post('/temporal/api/v1/namespaces/default/workflows/none/terminate');
  expect(await ended.json()).toMatchObject({ error: 'forbidden', message: expect.stringContaining('only reads') });
  // Those are the UI's own.
  browser.faults.length = 0;

  await page.goto('/settings/network');
  await page.getByRole('table', { name: 'Allowed hosts' }).waitFor();
  expect((await admin.call('GET /settings')).allowedHosts).toContain(host);
  expect(await accessibilityFaults(page)).toEqual([]);

  await tab(page, 'Persons');
  await page.getByRole('button', { name: 'Set plan', disabled: false }).first().waitFor();
  await page.getByRole('searchbox').fill(person.email);
  await page.waitForURL(/query=/);
  const row = page.getByRole('row', { name: person.email });
  await press(row, 'Set plan');
  await dialog(page).getByLabel('Plan', { exact: true }).selectOption('free');
  await fill(page, { 'Monthly syncs': '7' });
  await press(page, 'Save plan');
  await see(page, 'Plan saved');
  await row.getByRole('cell', { name: 'Free', exact: true }).waitFor();
  expect((await person.call('GET /model')).plan).toMatchObject({ plan: 'free', monthlySyncs: 7 });
  await press(row, 'Disable');
  await see(row, 'Disabled');
  expect((await person.send('GET /agents')).status).toBe(401);
  expect(await accessibilityFaults(page)).toEqual([]);
});
