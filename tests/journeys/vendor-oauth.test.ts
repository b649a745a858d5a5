import { expect, inject, onTestFinished, test } from 'vitest';
import { fill, press, see, startBrowser } from '../support/browser.ts';
import { allow, newPerson } from '../support/callers.ts';
import { sql } from '../support/graft.ts';
import { acquired } from '../support/notes-vendor.ts';
import { CLIENT, startOauthVendor } from '../support/oauth-vendor.ts';
import { serve } from '../support/servers.ts';

const graft = inject('graft');

async function withVendor(scheme: string) {
  const [vendor, person] = await Promise.all([startOauthVendor(`${graft.url}/connections/callback`), newPerson(graft)]);
  onTestFinished(vendor.stop);
  await allow(graft, vendor.url);
  const signIn = scheme === 'oauth_code' && { authorizeUrl: `${vendor.url}/auth`, scopes: 'openid' };
  const fields = { vendor: 'crm', baseUrl: `${vendor.url}/api`, scheme, tokenUrl: `${vendor.url}/token`, ...signIn };
  return { vendor, person, fields };
}

/** An agent that may run code on the connection. */
async function executor(person, connectionId: string) {
  const agent = await person.newAgent({ scope: [connectionId] });
  const execute = (code = `return (await fetch('/me')).json()`) => agent.tool(`execute__${connectionId}`, { code });
  await person.answer((await execute()).actionId);
  return { agent, execute };
}

const masked = { status: 'ok', data: { token: '[secret]' } };

test('client credentials: the worker and the API share one token, and renew it once however many calls meet a 401', async () => {
  const { vendor, person, fields } = await withVendor('oauth_client');
  expect((await person.send('POST /connections', fields)).body.fields).toHaveProperty('clientId');
  const { id: connectionId } = await person.call('POST /connections', { ...fields, ...CLIENT });
  const { agent, execute } = await executor(person, connectionId);
  const prove = (goal: string) =>
    acquired(person, agent, {
      connectionId,
      goal,
      module: `export default async () => (await fetch('/${goal}')).json()`,
    });
  expect([(await prove('one')).status, await execute(), vendor.grants.length]).toEqual(['succeeded', masked, 1]);

  vendor.expireAccessTokens();
  const [job, ...calls] = await Promise.all([prove('two'), execute(), execute(), agent.tool('crm__one')]);
  expect([job.status, calls, vendor.grants.length]).toEqual(['succeeded', [masked, masked, masked], 2]);

  const write = `await fetch('/leads', { method: 'POST' })`;
  await person.answer((await execute(write)).actionId, 'once');
  vendor.expireAccessTokens();
  expect(await execute(write)).toMatchObject({ error: 'vendor_error', status: 401 });
  expect(vendor.calls).not.toContain('POST /api/leads');

  await person.call(`PATCH /connections/${connectionId}`, { secret: 'a-secret-that-was-withdrawn' });
  const waiting = await agent.call('crm__one');
  expect(waiting).toMatchObject({ status: 'awaiting_approval', message: expect.stringContaining('invalid_client') });
  await person.answer(waiting.actionId, 'allow', { secret: CLIENT.secret });
  expect(await agent.call('crm__one')).toEqual(masked);

  const moved = await person.send(`PATCH /connections/${connectionId}`, { tokenUrl: `${vendor.url}/other` });
  expect(moved.body.fields).toHaveProperty('secret');
});

test('authorization code: only the person who started it can finish it, and a dead grant waits for them', async () => {
  const { vendor, person, fields } = await withVendor('oauth_code');
  const { id, needsConsent } = await person.call('POST /connections', { ...fields, ...CLIENT });
  const { agent, execute } = await executor(person, id);
  const consent = async () =>
    Object.fromEntries(
      (await vendor.consent((await person.call(`POST /connections/${id}/consents`)).url)).searchParams,
    );
  const { actionId } = await execute();
  expect([needsConsent, (await person.call(`GET /actions/${actionId}`)).title]).toEqual([true, 'Sign in to crm']);

  const query = await consent();
  expect((await (await newPerson(graft)).send('POST /consents', query)).body.error).toBe('wrong_state');
  await person.call('POST /consents', query);
  expect((await person.send('POST /consents', query)).body.error).toBe('wrong_state');
  expect([(await agent.call('action_status', { actionId })).status, await execute()]).toEqual(['allowed', masked]);

  for (const _ of [1, 2]) {
    vendor.expireAccessTokens();
    expect(await Promise.all([execute(), execute(), execute()])).toEqual([masked, masked, masked]);
  }
  expect(vendor.grants).toEqual(['authorization_code', 'refresh_token', 'refresh_token']);
  const [{ tokens }] = await sql(graft, 'select tokens from vendor_grant where connection_id = $1', [id]);
  expect(tokens).not.toContain('accessToken');

  await vendor.revokeConsent();
  expect(await execute()).toMatchObject({
    status: 'awaiting_approval',
    message: expect.stringContaining('invalid_grant'),
  });
  expect((await person.call(`GET /connections/${id}`)).needsConsent).toBe(true);
  await person.call('POST /consents', await consent());
  expect(await execute()).toEqual(masked);
});

test('a vendor that passes the person on to another is not handed the code', async () => {
  const { vendor, person, fields } = await withVendor('oauth_code');
  const asked = [];
  const { url } = await serve((request, reply) => {
    asked.push(request.url);
    reply.writeHead(404).end();
  });
  await allow(graft, url);
  const addresses = { baseUrl: url, authorizeUrl: `${url}/auth`, tokenUrl: `${url}/token` };
  const { id } = await person.call('POST /connections', { ...fields, ...CLIENT, ...addresses });
  const passedOn = (await person.call(`POST /connections/${id}/consents`)).url.replace(url, vendor.url);
  const { body } = await person.send(
    'POST /consents',
    Object.fromEntries((await vendor.consent(passedOn)).searchParams),
  );
  expect(body).toMatchObject({ error: 'denied', message: expect.stringContaining(`came back from ${vendor.url}`) });
  expect(asked).not.toContain('/token');
});

test.for(['after', 'before'])(
  "a proposal leads through the vendor's consent and back, %s the page's script runs",
  async (when) => {
    const { vendor, person, fields } = await withVendor('oauth_code');
    const { url } = await (await person.newAgent()).call('request_connection', fields);
    const browser = await startBrowser();
    onTestFinished(browser.stop);
    const page = await browser.open(graft, person);
    if (when === 'before') await page.route('**/entry.client*', () => {});
    const loaded = when === 'before' ? { waitUntil: 'load' } : {};
    await page.goto(url, loaded);
    await see(page, `${graft.url}/connections/callback`);
    await fill(page, { 'Client id': CLIENT.clientId, 'Client secret': CLIENT.secret });
    await press(page, 'Connect');
    await see(page, 'Signed in');
    expect(vendor.grants).toEqual(['authorization_code']);

    await page.goto('/connections/callback?state=unknown&code=1', loaded);
    await see(page, 'This sign-in was not started by you');
    expect(browser.faults).toEqual([]);
  },
);
