import { expect, inject, onTestFinished, test } from 'vitest';
import { adminOf, allow, newPerson } from '../support/callers.ts';
import { sql } from '../support/graft.ts';
import { MODEL_KEY, startModel } from '../support/model.ts';

const graft = inject('graft');

test("a person's own key is tried, kept encrypted, never shown, and can be removed", async () => {
  const model = await startModel(() => '');
  onTestFinished(model.stop);
  const [person, other] = await Promise.all([newPerson(graft), newPerson(graft)]);
  expect((await person.send('PUT /model', model.settings)).body.error).toBe('address_refused');
  await allow(graft, model.settings.baseUrl);
  const wrong = await person.send('PUT /model', { ...model.settings, key: 'sk-wrong' });
  expect(wrong.body).toMatchObject({ error: 'model_failed', message: expect.stringContaining('Check its key') });
  expect((await person.call('GET /model')).own).toBeNull();

  await person.call('PUT /model', { ...model.settings, key: ` ${MODEL_KEY}\n` });
  const view = await person.call('GET /model');
  expect(view).toMatchObject({ own: { provider: 'anthropic' }, spend: { ownKey: true, usedUsd: 0 } });
  const stored = await sql(graft, 'select * from own_model where person_id = $1', [person.id]);
  expect(stored).toHaveLength(1);
  expect(JSON.stringify([view, stored])).not.toContain(MODEL_KEY);
  expect((await other.call('GET /model')).own).toBeNull();

  await person.call('DELETE /model');
  expect((await person.call('GET /model')).own).toBeNull();
});

test('the admin sets a plan, one part at a time, and a person cannot', async () => {
  const [person, admin] = await Promise.all([newPerson(graft), adminOf(graft)]);
  const route = `/persons/${person.id}/plan`;
  expect(await admin.call(`GET ${route}`)).toMatchObject({ plan: 'premium', monthlySyncs: null, monthlySpendUsd: 20 });
  await admin.call(`PATCH ${route}`, { plan: 'free', monthlySyncs: 5 });
  await admin.call(`PATCH ${route}`, { monthlySpendUsd: 2.5 });
  expect((await person.call('GET /model')).plan).toEqual({ plan: 'free', monthlySyncs: 5, monthlySpendUsd: 2.5 });
  expect((await admin.call(`PATCH ${route}`, { monthlySyncs: null })).monthlySyncs).toBeNull();
  expect((await person.send(`PATCH ${route}`, { plan: 'premium' })).status).toBe(403);
});
