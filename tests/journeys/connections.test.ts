import { describe, expect, inject, test } from 'vitest';
import { adminOf, allow, newPerson } from '../support/callers.ts';
import { withVendor } from '../support/connected.ts';
import { running, withTemporal } from '../support/graft.ts';
import { startNotes, withNotes } from '../support/notes-vendor.ts';
import { openapi } from '../support/vendor.ts';

const graft = inject('graft');

describe('secrets', () => {
  test.each([
    [{ scheme: 'bearer' }, ({ headers }) => headers.authorization.replace('Bearer ', '')],
    [
      { scheme: 'header', headerName: 'X-Key', prefix: 'Token' },
      ({ headers }) => headers['x-key'].replace('Token ', ''),
    ],
    [{ scheme: 'query', queryName: 'key' }, ({ url }) => new URLSearchParams(url.split('?')[1]).get('key')],
    [{ scheme: 'basic', username: 'ann' }, ({ headers }) => atob(headers.authorization.slice(6)).replace('ann:', '')],
  ])('%o sends the secret, and a vendor that echoes it gives it to no agent', async (scheme, secretIn) => {
    const connection = { ...scheme, headers: { 'X-Version': '2' } };
    const { agent, acquire, vendor, secret } = await withNotes(graft, { connection });
    await acquire({ operation: 'mirror' });
    const { data } = await agent.call('notes__mirror');
    expect([secretIn(vendor.received.at(-1)), data.headers['x-version']]).toEqual([secret, '2']);
    for (const form of [secret, encodeURIComponent(secret), btoa(`ann:${secret}`)]) {
      expect(JSON.stringify(data)).not.toContain(form);
    }
  });

  test('request_credential replaces the secret from the next call', async () => {
    const { person, agent, acquire, vendor, connectionId } = await withNotes(graft);
    await acquire({ operation: 'listNotes' });
    await agent.call('notes__list_notes');
    const { actionId } = await agent.call('request_credential', { connectionId });
    await expect(person.answer(actionId)).rejects.toThrow(/Enter the secret/);
    await expect(person.answer(actionId, 'allow', { secret: 'key\u200b' })).rejects.toThrow(/Character 4 cannot/);
    await person.answer(actionId, 'allow', { secret: ' a-new-secret\r\n' });
    await agent.call('notes__list_notes');
    expect(vendor.received.at(-1).headers.authorization).toBe('Bearer a-new-secret');
  });

  test('other hosts need the secret again', async () => {
    const { person, connectionId } = await withNotes(graft);
    const other = await startNotes();
    await allow(graft, other.url);
    for (const change of [{ baseUrl: other.url }, { hosts: [new URL(other.url).host] }]) {
      const { body } = await person.send(`PATCH /connections/${connectionId}`, change);
      expect(body.fields.secret).toContain(new URL(other.url).host);
    }
    const moved = await person.call(`PATCH /connections/${connectionId}`, {
      baseUrl: `${other.url}/`,
      secret: 'again',
    });
    expect(moved).toMatchObject({ baseUrl: other.url, hasSecret: true });
  });

  test('an agent cannot hand in a secret', async () => {
    const agent = await (await newPerson(graft)).newAgent();
    const fields = { vendor: 'notes', baseUrl: 'http://127.0.0.1:1', scheme: 'bearer' };
    expect(await agent.tool('request_connection', { ...fields, secret: 'x' })).toMatchObject({
      error: 'invalid_input',
    });
    const asHeader = await agent.tool('request_connection', { ...fields, headers: { Authorization: 'Bearer x' } });
    expect(asHeader.message).toContain('in the clear');
  });
});

describe('scope', () => {
  test('it holds from the next call, and another agent can ask for a connection that the person has', async () => {
    const { person, agent, acquire, connectionId, vendor } = await withNotes(graft);
    await acquire({ operation: 'listNotes' });
    await agent.call('notes__list_notes');
    await person.call(`PATCH /agents/${agent.id}`, { scope: [] });
    expect(await agent.tool('notes__list_notes')).toMatchObject({ error: 'out_of_scope' });
    expect(await agent.tool('acquire', { connectionId, goal: 'list notes' })).toMatchObject({ error: 'out_of_scope' });
    expect(await agent.toolNames()).not.toContain('notes__list_notes');

    const { actionId } = await agent.call('request_connection', {
      vendor: 'Notes',
      baseUrl: vendor.url,
      scheme: 'bearer',
    });
    expect((await person.answer(actionId)).kind).toBe('share_connection');
    expect(await agent.call('action_status', { actionId })).toMatchObject({ status: 'allowed', connectionId });
    expect((await agent.call('notes__list_notes')).status).toBe('ok');
  });

  test('a second connection of one vendor gets a number, and a removed one takes its tools along', async () => {
    const { person, agent, acquire, connectionId, vendor } = await withNotes(graft);
    await acquire({ operation: 'listNotes' });
    const second = await person.call('POST /connections', { vendor: ' NOTES ', baseUrl: vendor.url, scheme: 'none' });
    expect(second.vendor).toBe('notes-2');
    await person.call(`DELETE /connections/${connectionId}`);
    expect(await agent.tool('notes__list_notes')).toMatchObject({ error: 'not_found' });
    expect((await person.call(`GET /agents/${agent.id}`)).scope).toEqual([]);
  });
});

describe('private addresses', () => {
  test('one is refused until an admin allows it, which they can do on the action', async () => {
    const vendor = await startNotes();
    const fields = { vendor: 'notes', baseUrl: vendor.url, scheme: 'none' };
    const person = await newPerson(graft);
    const refused = await person.send('POST /connections', { ...fields, allowHost: true });
    expect(refused.body).toMatchObject({
      error: 'address_refused',
      message: expect.stringContaining('private address'),
    });

    const admin = await adminOf(graft);
    const { actionId } = await (await admin.newAgent()).call('request_connection', fields);
    await expect(admin.answer(actionId)).rejects.toThrow(/address_refused/);
    await admin.answer(actionId, 'allow', { allowHost: true });
    expect((await person.send('POST /connections', fields)).status).toBe(200);
  });

  test("Graft's own ports cannot be allowed", async () => {
    const admin = await adminOf(graft);
    const { databaseUrl, temporalAddress, temporalUiUrl } = running(graft);
    for (const address of [graft.url, databaseUrl, `http://${temporalAddress}`, temporalUiUrl]) {
      const baseUrl = `http://127.0.0.1:${new URL(address).port}`;
      const { body } = await admin.send('POST /connections', {
        vendor: 'own',
        baseUrl,
        scheme: 'none',
        allowHost: true,
      });
      expect(body.message).toContain("Graft's own ports");
    }
  });
});

test('removing a connection while its spec is read is no fault', async () => {
  const spec = Promise.withResolvers();
  const { person, vendor, connectionId } = await withVendor(graft, { '/openapi.json': () => spec.promise });
  await expect.poll(() => vendor.received.map(({ path }) => path)).toContain('/openapi.json');
  const { events } = await withTemporal(graft, async ({ workflow }) => {
    const { workflowId, runId } = await workflow.getHandle(`readSpec-${connectionId}`).describe();
    const reading = workflow.getHandle(workflowId, runId);
    await person.call(`DELETE /connections/${connectionId}`);
    spec.resolve(openapi({ '/items': { get: {} } }));
    await reading.result();
    return reading.fetchHistory();
  });
  expect(events.flatMap((event) => event.activityTaskStartedEventAttributes?.attempt ?? [])).toEqual([1]);
});

test("a person's webhook is told what waits, with the agent's words as text", async () => {
  const { person, agent, connectionId, vendor } = await withNotes(graft, { agent: { name: '<!channel>' } });
  await person.call('PUT /webhook', { url: `${vendor.url}/mirror`, format: 'slack' });
  const { url } = await agent.call('acquire', { connectionId, goal: 'list notes' });
  await expect.poll(() => vendor.writes()[1]?.body).toContain(`&lt;!channel&gt; asks: Build tools for notes <${url}|`);
});
