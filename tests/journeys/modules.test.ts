import { describe, expect, inject, test } from 'vitest';
import { allow } from '../support/callers.ts';
import { sql } from '../support/graft.ts';
import { acquired, continued, startNotes, withNotes } from '../support/notes-vendor.ts';

const graft = inject('graft');

const post = (title: string) => `await fetch('/notes', { method: 'POST', body: JSON.stringify({ title: ${title} }) })`;
const titlesOf = (vendor) => vendor.writes().map(({ body }) => JSON.parse(body).title);

const titles = `export const name = 'titles';
export const inputSchema = { type: 'object', properties: { upper: { type: 'boolean' } } };
export default async function ({ upper }: { upper?: boolean }) {
  const notes = await (await fetch('/notes')).json();
  return notes.map(({ title }) => (upper ? title.toUpperCase() : title));
}`;

const twoNotes = `export const name = 'two_notes';
export default async function ({ title }) {
  const { id } = await (${post('title')}).json();
  await fetch('/notes/' + id, { method: 'DELETE' });
  return id;
}`;

/** A notes vendor whose agent has the build approval. */
async function withExecute() {
  const notes = await withNotes(graft);
  const execute = (code: string) => notes.agent.tool(`execute__${notes.connectionId}`, { code });
  const { status, actionId } = await execute(`await fetch('/notes')`);
  expect([status, notes.vendor.received]).toEqual(['awaiting_approval', []]);
  await notes.person.answer(actionId);
  return { ...notes, execute };
}

describe('a module that the agent writes', () => {
  test('is checked, proven and published as a read-only tool, which another agent gets for the same goal', async () => {
    const { person, agent, acquire, connectionId, vendor } = await withNotes(graft);
    const { result } = await acquire({ goal: 'Only the titles', module: titles });
    expect(result).toMatchObject({ tool: 'notes__titles', effect: 'read', proof: 'called' });
    expect(await agent.call('notes__titles', { upper: true })).toEqual({ status: 'ok', data: ['FIRST'] });
    expect(await agent.tool('notes__titles', { uper: true })).toMatchObject({ error: 'invalid_input' });
    const dry = await agent.call('run_tool', { vendor: 'notes', name: 'titles', dryRun: true });
    expect([dry.request.url, vendor.received.length]).toEqual([`${vendor.url}/notes`, 2]);

    const other = await person.newAgent({ scope: [connectionId] });
    expect((await acquired(person, other, { connectionId, goal: 'only the titles.' })).result.name).toBe('titles');
    const changed = `${titles} // again`;
    expect((await acquire({ goal: 'Only the titles', module: changed, rebuild: true })).result.name).toBe('titles');
    expect((await acquire({ goal: 'Another', module: titles })).result.name).toBe('titles_2');
    expect((await person.call('GET /toolbox')).items).toMatchObject([{ version: 2, author: 'agent' }, { version: 1 }]);
  });

  test('comes back with diagnostics until it passes, and nothing is published before', async () => {
    const { person, agent, acquire } = await withNotes(graft);
    const job = await acquire({ goal: 'titles', module: 'export default () => {\n  return (;\n}' });
    expect(job).toMatchObject({ status: 'needs_input', diagnostics: [{ line: 2, text: 'return (;' }] });
    expect([job.contract, job.docs]).toEqual([expect.stringContaining('export default'), expect.any(String)]);
    const attempt = (module: string, example?) => continued(agent, { jobId: job.jobId, module, example });

    const threw = await attempt(
      'export default async () => {\n  console.log("\\0here");\n  (await (await fetch("/labels")).json()).items.sort();\n}',
    );
    expect(threw).toMatchObject({
      diagnostics: [{ line: 3 }],
      logs: ['\0here'],
      lastReply: 'GET /labels answered 200: ["red"]',
    });
    expect((await attempt(`export default async () => (await fetch('/broken')).json()`)).message).toContain(
      'Out of order',
    );
    expect((await attempt(titles, { upper: 'very' })).message).toContain('upper must be a boolean');
    expect(
      (await attempt(`export const inputSchema = { properties: { 'a[]': {} } }; export default () => 1`)).message,
    ).toContain('a[]');
    expect((await person.call('GET /toolbox')).items).toEqual([]);
    expect((await attempt(titles, { upper: true })).status).toBe('succeeded');
  });

  test('that writes is dry-run, and no write leaves twice however often it waits', async () => {
    const { person, agent, acquire, vendor } = await withNotes(graft);
    const example = { title: 'Example', also: 1 };
    const { result } = await acquire({ goal: 'add and remove', module: twoNotes, example });
    expect(result).toMatchObject({ proof: 'dry_run', effect: 'destructive', request: { body: '{"title":"Example"}' } });
    const call = (input = { title: 'A', also: 1 }) => agent.tool('notes__two_notes', input);

    await person.answer((await call()).actionId, 'allow');
    const second = await call();
    expect(second).toMatchObject({ status: 'awaiting_approval', sent: ['POST /notes (201)'] });
    for (const again of await Promise.all([call(), call(), call({ also: 1, title: 'A' })])) {
      expect(again.actionId ?? again.error).toBeOneOf([second.actionId, 'wrong_state']);
    }
    await person.answer(second.actionId, 'once');
    expect(await call()).toEqual({ status: 'ok', data: 2 });
    expect(vendor.writes().map(({ method, url }) => `${method} ${url}`)).toEqual(['POST /notes', 'DELETE /notes/2']);

    await person.answer((await call()).actionId, 'deny');
    for (const _ of [1, 2]) expect(await call()).toMatchObject({ error: 'denied', sent: ['POST /notes (201)'] });
    expect(vendor.writes()).toHaveLength(3);

    await sql(graft, "update paused_run set resumed_at = now() - interval '1 hour' where agent_id = $1", [agent.id]);
    expect([(await call()).error, vendor.writes().length]).toEqual(['outcome_unknown', 3]);
  });
});

describe('execute', () => {
  test('runs with the credential that it never sees, by its name and through run_tool', async () => {
    const { person, agent, execute, connectionId, secret, vendor } = await withExecute();
    expect(await agent.toolNames()).toContain(`execute__${connectionId}`);
    const code = `const { headers } = await (await fetch('/mirror')).json();
      console.log('Seen'); return [...headers.authorization].join('')`;
    const result = { status: 'ok', data: 'Bearer [secret]', logs: ['Seen'] };
    expect(await execute(code)).toEqual(result);
    expect(vendor.received[0].headers.authorization).toBe(`Bearer ${secret}`);
    expect(await agent.call('run_tool', { vendor: 'notes', name: 'execute', input: { code } })).toEqual(result);
    expect(await agent.call('run_tool', { vendor: 'execute', name: connectionId, input: { code } })).toEqual(result);

    const outsider = await person.newAgent();
    expect(await outsider.tool(`execute__${connectionId}`, { code })).toMatchObject({ error: 'out_of_scope' });
  });

  test('each write is approved once, exactly as it leaves, even with the time and a random id in it', async () => {
    const { person, execute, vendor } = await withExecute();
    const code = `await fetch('/notes'); ${post('"One"')}; ${post('Date.now() + crypto.randomUUID()')}; return 'done'`;
    const first = await execute(code);
    expect((await person.send(`POST /actions/${first.actionId}/answer`, { choice: 'allow' })).status).toBe(400);
    expect(vendor.writes()).toEqual([]);
    await person.answer(first.actionId, 'once');
    const { request } = await person.answer((await execute(code)).actionId, 'once');
    expect((await execute(code)).data).toBe('done');
    expect(titlesOf(vendor)).toEqual(['One', JSON.parse(request.body).title]);
    expect((await execute(code)).status).toBe('awaiting_approval');
  });

  test('a failure after a write says what was sent', async () => {
    const { person, execute } = await withExecute();
    const code = `${post('"One"')}; throw new Error('Late')`;
    await person.answer((await execute(code)).actionId, 'once');
    expect(await execute(code)).toMatchObject({ error: 'module_failed', sent: ['POST /notes (201)'] });
  });
});

test('a loop, an allocation bomb, a write from a read-only tool and another host are stopped, and the next call works', async () => {
  const [{ person, agent, acquire, vendor }, elsewhere] = await Promise.all([withNotes(graft), startNotes()]);
  await allow(graft, elsewhere.url);
  const module = `export default async function ({ fault }) {
    try {
      if (fault === 'loop') for (;;);
      if (fault === 'bomb') for (const kept = []; ; ) kept.push(new Uint8Array(1e7));
      if (fault === 'write') ${post('"Hidden"')};
      if (fault === 'host') await fetch('${elsewhere.url}/notes');
    } catch {}
    return (await fetch('/labels')).json();
  }`;
  expect((await acquire({ goal: 'moody', module, example: { fault: 'none' } })).result.effect).toBe('read');
  for (const [fault, error, cause] of [
    ['loop', 'module_failed', 'endless loop'],
    ['bomb', 'module_failed', 'memory'],
    ['write', 'denied', 'read-only'],
    ['host', 'address_refused', 'not on this connection'],
  ]) {
    expect(await agent.tool('notes__moody', { fault })).toMatchObject({
      error,
      message: expect.stringContaining(cause),
    });
    expect((await agent.call('notes__moody', { fault: 'none' })).data).toEqual(['red']);
  }
  expect([vendor.writes(), elsewhere.received, (await person.call('GET /actions')).items]).toEqual([[], [], []]);
});
