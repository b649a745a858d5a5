// The limits that a caller meets at a door. Those of the sandbox, the jail, replies and specs are tried with their engines.
import { availableParallelism } from 'node:os';
import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { limits } from '../../proto/limits.ts';
import { adminOf } from '../support/callers.ts';
import { eventually } from '../support/eventually.ts';
import { forkOwner, plainFork, usePlainHost } from '../support/forks.ts';
import { sql } from '../support/graft.ts';
import { withNotes } from '../support/notes-vendor.ts';

const graft = inject('graft');
const host = usePlainHost(graft);
const { request, persons, agents, connections, copies, jobs, results } = limits;

const text = (length) => 'a'.repeat(length);
const list = (length, item) => Array.from({ length }, (_, at) => item(at));
const record = (size) => Object.fromEntries(list(size, (at) => [`a${at}`, 'b']));
const nested = (depth) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`);

let notes;
beforeAll(async () => {
  notes = await withNotes(graft);
});

describe('a field is taken at its limit, and refused past it with the limit named', () => {
  // The limit is judged before the id, so input within it gets as far as "no such thing".
  const id = crypto.randomUUID();
  const person = (route, field, make) => (size) => notes.person.send(route, { [field]: make(size) });
  const agent = (route, field, make) => (size) => notes.agent.rest.send(route, { [field]: make(size) });
  const [ofAgent, ofConnection, ofCopy] = ['agents', 'connections', 'copies'].map((kind) => `PATCH /${kind}/${id}`);
  const [ofJob, ofTool] = [`POST /jobs/${id}/continue`, 'POST /tools/notes/absent/run'];

  test.for([
    ['request.bytes', request.bytes, person(ofAgent, 'x', (size) => text(size - '{"x":""}'.length)), 2],
    ['request.depth', request.depth, person(ofAgent, 'x', (depth) => nested(depth - 1)), 20],
    ['request.entries', request.entries, person(ofAgent, 'permissions', (size) => list(size, () => 'read')), 20],
    ['request.entries', request.entries, agent(ofTool, 'input', record), 20],
    ['request.values', request.values, person(ofAgent, 'x', (size) => [[Array(size - 4).fill(0)]]), 20],
    ['request.textLength', request.textLength, agent(ofJob, 'module', text), 20],
    ['agents.workingSetCapMax', agents.workingSetCapMax, person(ofAgent, 'workingSetCap', Number)],
    ['agents.idleDaysMax', agents.idleDaysMax, person(ofAgent, 'idleDays', Number)],
    ['connections.hosts', connections.hosts, person(ofConnection, 'hosts', (size) => list(size, (at) => `a${at}`))],
    ['connections.headers', connections.headers, person(ofConnection, 'headers', record)],
    ['connections.secretLength', connections.secretLength, person(ofConnection, 'secret', text)],
    [
      'calls.toolNameLength',
      limits.calls.toolNameLength,
      (size) => notes.agent.rest.send(`POST /tools/a/${text(size)}/run`),
    ],
    ['results.paths', results.paths, agent(ofTool, 'select', (size) => list(size, String))],
    ['results.pathLength', results.pathLength, agent(ofTool, 'select', text)],
    ['jobs.goalLength', jobs.goalLength, agent(ofJob, 'goal', text)],
    ['copies.settingLength', copies.settingLength, person(ofCopy, 'base', text)],
    ['copies.commandLength', copies.commandLength, person(ofCopy, 'testCommand', text)],
    ['copies.testVariables', copies.testVariables, person(ofCopy, 'testEnv', record)],
  ])('%s', async ([, limit, send, far = 100]) => {
    expect((await send(limit)).body.error).toBe('not_found');
    for (const size of [limit + 1, limit * far]) {
      const { error, message } = (await send(size)).body;
      expect([error, message]).toEqual([
        expect.stringMatching(/invalid_input|too_large/),
        expect.stringContaining(`${limit}`),
      ]);
    }
  });

  test('a password, at both ends', async () => {
    const change = async (length) =>
      (await notes.person.send('POST /password', { current: 'not the password', password: text(length) })).body.fields;
    const { passwordMin, passwordMax } = persons;
    const faults = await Promise.all([passwordMin - 1, passwordMin, passwordMax, passwordMax + 1].map(change));
    expect(faults.flatMap(Object.keys)).toEqual(['password', 'current', 'current', 'password']);
  });

  test('a refusal does not repeat a huge input', async () => {
    const replies = await Promise.all([
      notes.agent.rest.send('POST /connection-requests', { [text(1e6)]: 1 }),
      (await adminOf(graft)).send('POST /allowed-hosts', { host: text(1e6) }),
    ]);
    for (const { body } of replies)
      expect([body.error, JSON.stringify(body).length < 2000]).toEqual(['invalid_input', true]);
  });
});

describe('of calls that race for the last place under a cap, one gets it', () => {
  /** Repeats the newest row that an owner has in a table until there are `total`, varying the columns that must. */
  const fill = (table, owner, ownerId, total, varied = '') =>
    sql(
      graft,
      `with own as (select * from "${table}" where ${owner} = $1)
       insert into "${table}"
       select (jsonb_populate_record(null::"${table}", row || jsonb_build_object('id', gen_random_uuid() ${varied}))).*
       from (select to_jsonb(own) as row from own limit 1) first, generate_series(1, $2 - (select count(*) from own)) n`,
      [ownerId, total],
    );

  async function race(make, filling) {
    expect((await make(0)).status).toBe(200);
    await filling();
    const replies = await Promise.all([1, 2, 3].map(make));
    expect(replies.map(({ body }) => body.error).sort()).toEqual(['limit_reached', 'limit_reached', undefined]);
  }

  test('agents', async () => {
    const { person } = await forkOwner(graft);
    await race(
      () => person.send('POST /agents', { name: 'One more' }),
      () => fill('agent', 'person_id', person.id, agents.perPerson - 1, ", 'token_hash', gen_random_uuid()"),
    );
  });

  test('git hosts', async () => {
    const { person } = await forkOwner(graft);
    await race(
      (n) => person.send('POST /git-hosts', { forge: 'plain', baseUrl: `${host.url}/${n}` }),
      () => fill('git_host', 'person_id', person.id, copies.gitHosts - 1, ", 'base_url', n"),
    );
  });

  test('copies', async () => {
    const { person } = await forkOwner(graft, { forge: 'plain', baseUrl: host.url });
    await race(
      () => person.send('POST /copies', { repo: plainFork(host).repo }),
      () => fill('copy', 'person_id', person.id, copies.perPerson - 1, ", 'repo_key', n, 'paused', true"),
    );
  });

  test('connections', async () => {
    const { person, vendor } = await withNotes(graft);
    await race(
      () => person.send('POST /connections', { vendor: 'more', baseUrl: vendor.url, scheme: 'none' }),
      () => fill('connection', 'person_id', person.id, connections.perPerson - 1, ", 'vendor', n"),
    );
  });

  test("an agent's open actions", async () => {
    const { person, agent, vendor } = await withNotes(graft);
    await race(
      (n) =>
        agent.rest.send('POST /connection-requests', {
          vendor: `v${n}`,
          baseUrl: `${vendor.url}/${n}`,
          scheme: 'none',
        }),
      () => fill('action', 'agent_id', agent.id, limits.actions.openPerAgent - 1, ", 'subject', n, 'settled', true"),
    );
    await person.call(`DELETE /agents/${agent.id}`);
  });

  test("an agent's open jobs", async () => {
    const { person, agent, connectionId } = await withNotes(graft);
    await race(
      (n) => agent.rest.send('POST /jobs', { connectionId, goal: `goal ${n}` }),
      () => fill('job', 'agent_id', agent.id, jobs.openPerAgent - 1),
    );
    await person.call(`DELETE /connections/${connectionId}`);
  });
});

test('the fields of a form', async () => {
  const post = async (size) =>
    (await fetch(`${graft.url}/sign-in`, { method: 'POST', body: new URLSearchParams(record(size)) })).status;
  expect(await Promise.all([request.entries, request.entries + 1].map(post))).toEqual([400, 413]);
});

test("an agent's streams", async () => {
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const headers = { authorization: `Bearer ${notes.agent.token}` };
  const open = () => fetch(`${graft.url}/mcp`, { headers, signal: closing.signal });
  const streams = await Promise.all(list(agents.streams + 3, open));
  expect(streams.filter(({ ok }) => ok)).toHaveLength(agents.streams);
});

test("one person's endless tests leave slots for another's sync, and their own go on in turn", async () => {
  async function track({ person }, testCommand) {
    const fork = plainFork(host);
    fork.change('Add a note of ours', { 'NOTE.md': 'Ours.\n' });
    fork.push();
    fork.release('v2.0.0', { 'README.md': 'Retries requests.\n' });
    const reply = person.call('POST /copies', { repo: fork.repo, testCommand });
    // The reply is held while the sync waits for a slot.
    const listed = eventually(async () => {
      const { copies } = await person.call('GET /copies');
      return copies.find(({ repo, lastSync }) => repo === fork.repo && lastSync)?.id;
    });
    return Promise.race([reply.then(({ copyId }) => copyId), listed]);
  }
  const [greedy, other] = await Promise.all(list(2, () => forkOwner(graft, { forge: 'plain', baseUrl: host.url })));
  const slots = Math.max(availableParallelism(), limits.worker.slots);
  const endless = await Promise.all(list(slots, () => track(greedy, 'sleep 3600')));
  const testing = async () =>
    (await greedy.person.call('GET /copies')).copies.filter(({ lastSync }) => lastSync.summary.includes('sleep 3600'));
  await expect
    .poll(testing, { timeout: 60_000, interval: 200 })
    .toHaveLength(Math.floor(slots * limits.worker.personShare));

  const queued = await track(greedy, 'true');
  expect(await other.settled(await track(other, 'true'))).toMatchObject({ state: 'moved' });
  const summary = async () => (await greedy.agent.call('status', { copyId: queued, waitSeconds: 0 })).syncs[0].summary;
  await expect.poll(summary).toContain('Waiting for your other syncs');
  await Promise.all(endless.map((copyId) => greedy.person.call(`DELETE /copies/${copyId}`)));
  expect(await greedy.settled(queued)).toMatchObject({ state: 'moved' });
});
