import { expect, inject, test } from 'vitest';
import { withNotes } from '../support/notes-vendor.ts';

const graft = inject('graft');

async function withWriteTool() {
  const world = await withNotes(graft);
  await world.acquire({ operation: 'createNote' });
  return { ...world, create: (title) => world.agent.tool('notes__create_note', { title }) };
}

test('a write asks with its exact request, and is not sent meanwhile', async () => {
  const { person, agent, vendor, create, secret } = await withWriteTool();
  const asked = await create('Milk');
  expect(asked).toMatchObject({ status: 'awaiting_approval', url: `${graft.url}/actions/${asked.actionId}` });
  expect((await create('Milk')).actionId).toBe(asked.actionId);
  const action = await person.call(`GET /actions/${asked.actionId}`);
  expect(action.request).toMatchObject({ method: 'POST', url: `${vendor.url}/notes`, body: '{"title":"Milk"}' });
  expect(JSON.stringify(action)).not.toContain(secret);
  const held = agent.call('action_status', { actionId: asked.actionId });
  await person.answer(asked.actionId, 'once');
  expect(await held).toMatchObject({ status: 'allowed', choice: 'once' });
  expect(vendor.writes()).toEqual([]);
});

test('once sends that request alone, one time, however many calls race for it', async () => {
  const { person, vendor, create } = await withWriteTool();
  await person.answer((await create('Milk')).actionId, 'once');
  expect((await create('Eggs')).status).toBe('awaiting_approval');
  const results = await Promise.all(Array.from({ length: 12 }, () => create('Milk')));
  expect(results.filter(({ status }) => status === 'ok')).toHaveLength(1);
  expect(vendor.writes()).toMatchObject([{ body: '{"title":"Milk"}' }]);
});

test("allow stands for that agent and that tool's writes, until it is withdrawn", async () => {
  const { person, agent, create, acquire, connectionId } = await withWriteTool();
  await person.answer((await create('Milk')).actionId, 'allow');
  expect((await create('Eggs')).data).toMatchObject({ title: 'Eggs' });

  await acquire({ operation: 'deleteNote' });
  expect((await agent.call('notes__delete_note', { id: 1 })).status).toBe('awaiting_approval');
  const other = await person.newAgent({ scope: [connectionId] });
  expect((await other.call('notes__create_note', { title: 'Eggs' })).status).toBe('awaiting_approval');

  const { items } = await person.call(`GET /agents/${agent.id}/approvals`);
  await person.call(`DELETE /approvals/${items.find(({ subject }) => subject === 'POST /notes').id}`);
  expect((await create('Eggs')).status).toBe('awaiting_approval');
});

test('deny stands, and a dry run still shows the request', async () => {
  const { person, agent, vendor, create } = await withWriteTool();
  await person.answer((await create('Milk')).actionId, 'deny');
  expect(await create('Eggs')).toMatchObject({ error: 'denied' });
  const dry = await agent.call('run_tool', {
    vendor: 'notes',
    name: 'create_note',
    input: { title: 'Eggs' },
    dryRun: true,
  });
  expect(dry.request.body).toBe('{"title":"Eggs"}');
  expect(vendor.writes()).toEqual([]);
});

test('a write with no reply is not retried, and its outcome is unknown', async () => {
  const { person, agent, vendor, acquire } = await withNotes(graft);
  await acquire({ operation: 'swallow' });
  await person.answer((await agent.call('notes__swallow')).actionId);
  expect(await agent.tool('notes__swallow')).toMatchObject({ error: 'outcome_unknown' });
  expect(vendor.writes()).toHaveLength(1);
});

test("the person's reclassification changes the hints and the asking from the next call", async () => {
  const { person, agent, create, connectionId } = await withWriteTool();
  const hints = async () =>
    (await (await agent.client()).listTools()).tools.find(({ name }) => name === 'notes__create_note').annotations;
  const reclassify = (effect) =>
    person.call(`PUT /connections/${connectionId}/effects`, { operation: 'POST /notes', effect });
  await reclassify('read');
  expect([(await hints()).readOnlyHint, (await create('Milk')).status]).toEqual([true, 'ok']);
  await reclassify(null);
  expect([(await hints()).readOnlyHint, (await create('Milk')).status]).toEqual([false, 'awaiting_approval']);
});

test('every use is logged with its result, and without its arguments', async () => {
  const { person, agent, create } = await withWriteTool();
  await create('A private title');
  await agent.rest.send('POST /tools/notes/missing/run');
  const { items } = await person.call(`GET /uses?agentId=${agent.id}`);
  expect(items.slice(0, 2)).toMatchObject([
    { door: 'rest', action: 'notes__missing', result: 'not_found' },
    { door: 'mcp', action: 'notes__create_note', result: 'ok', token: expect.stringContaining(agent.token.slice(-4)) },
  ]);
  expect(JSON.stringify(items)).not.toContain('private title');
  expect((await person.call(`GET /agents/${agent.id}/calls`)).items.some(({ errors }) => errors === 1)).toBe(true);
});
