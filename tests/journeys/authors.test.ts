import { afterAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { limits } from '../../proto/limits.ts';
import { adminOf, allow, newPerson } from '../support/callers.ts';
import { giveModel } from '../support/connected.ts';
import { startGraft, withTemporal } from '../support/graft.ts';
import { MODEL_KEY, startModel, TOKENS } from '../support/model.ts';
import { acquired, continued, startNotes, withNotes } from '../support/notes-vendor.ts';
import { startPrometheus } from '../support/prometheus.ts';

const graft = inject('graft');
const fenced = (module: string) => `Here it is.\n\`\`\`ts\n${module}\n\`\`\``;
const labels = `export default async () => (await fetch('/labels')).json()`;

describe('Prometheus, which has prose docs only', async () => {
  const prometheus = await startPrometheus();
  afterAll(prometheus.stop);
  const goal = 'evaluate a PromQL query';
  const moduleFor = (path: string) => `export const name = 'query';
    export const inputSchema = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] };
    export const example = { query: 'vector(1)' };
    export default async function ({ query }: { query: string }) {
      const response = await fetch('${path}?' + new URLSearchParams({ query }));
      if (!response.ok) throw new Error(response.status + ' ' + (await response.text()));
      return (await response.json()).data.result.map(({ value }) => Number(value[1]));
    }`;
  const pathIn = (docs: string) => /GET (\S+)/.exec(docs.slice(docs.indexOf('# Queries')))[1];

  async function connected() {
    const { url: baseUrl, docsUrl } = prometheus;
    const [person] = await Promise.all([newPerson(graft), allow(graft, baseUrl), allow(graft, docsUrl)]);
    const fields = { vendor: 'prometheus', baseUrl, docsUrl, scheme: 'none' };
    const { id: connectionId } = await person.call('POST /connections', fields);
    const agent = await person.newAgent({ scope: [connectionId] });
    return { person, agent, acquire: () => acquired(person, agent, { connectionId, goal }) };
  }

  test('with no key, the agent is handed the docs and the contract, and its module becomes a tool', async () => {
    const { agent, acquire } = await connected();
    const { status, jobId, docs, contract } = await acquire();
    expect([status, contract]).toEqual(['needs_input', expect.stringContaining('export default')]);
    expect(docs).not.toContain('Unpack it');
    const { result } = await continued(agent, { jobId, module: moduleFor(pathIn(docs)) });
    expect(result).toMatchObject({ tool: 'prometheus__query', effect: 'read', proof: 'called' });
    expect((await agent.call('prometheus__query', { query: 'vector(6 * 7)' })).data).toEqual([42]);
    expect((await agent.tool('prometheus__query', { query: '(' })).message).toContain('parse error');
  });

  test("the model's bad first attempt and a 429 end in a working tool, each turn an activity whose spend is recorded", async () => {
    const { person, agent, acquire } = await connected();
    const { turns } = await giveModel(graft, person, ({ prompt }, turn) => {
      if (turn === 1) return { status: 429, retryAfter: '1' };
      return fenced(moduleFor(turn === 0 ? '/api/v2/query' : pathIn(prompt)));
    });
    const { result, jobId } = await acquire();
    expect(result).toMatchObject({ tool: 'prometheus__query', proof: 'called' });
    expect((await agent.call('prometheus__query', { query: 'vector(6 * 7)' })).data).toEqual([42]);
    expect(turns).toHaveLength(3);
    expect(turns[2].prompt).toMatch(/api\/v2\/query.*404/s);
    expect((await person.call('GET /toolbox')).items).toMatchObject([{ author: 'model', version: 1 }]);
    const { spend } = await person.call('GET /model');
    expect(spend).toMatchObject({ usedUsd: 0, inputTokens: 2 * TOKENS.input, outputTokens: 2 * TOKENS.output });
    expect(spend.ownKeyUsd).toBeGreaterThan(0);

    const { workflowId } = await person.call(`GET /job-records/${jobId}`);
    const { events } = await withTemporal(graft, ({ workflow }) => workflow.getHandle(workflowId).fetchHistory());
    const activities = events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
    expect(activities.slice(-4)).toEqual(['writeModule', 'proveModule', 'writeModule', 'proveModule']);
  });
});

describe('the model as chooser', () => {
  const goal = 'a note or labels';
  const numberOf = (prompt: string, operation: string) => new RegExp(`(\\d+)\\. ${operation}:`).exec(prompt)[1];

  test('picks a candidate, which the compiler builds', async () => {
    const { person, acquire } = await withNotes(graft);
    await giveModel(graft, person, ({ prompt }) => numberOf(prompt, 'GET /labels'));
    expect((await acquire({ goal })).result).toMatchObject({ operation: 'GET /labels', proof: 'called' });
  });

  test.each(['NONE', 'DELETE /everything', { status: 401 }, { status: 429, retryAfter: '3600' }])(
    'leaves the choice to the agent after %j',
    async (answer) => {
      const { person, acquire } = await withNotes(graft);
      const { turns } = await giveModel(graft, person, () => answer);
      expect(await acquire({ goal })).toMatchObject({ status: 'needs_input', candidates: expect.any(Array) });
      expect(turns).toHaveLength(1);
    },
  );

  test('that writes modules for another host has its attempts, sees no secret, and then hands over to the agent', async () => {
    const [{ person, agent, acquire, secret, vendor }, elsewhere] = await Promise.all([withNotes(graft), startNotes()]);
    await allow(graft, elsewhere.url);
    const attempts = [
      `export default async () => { throw new Error(await (await fetch('/mirror')).text()) }`,
      `export default () => ['red']`,
      `export default async () => (await fetch('${elsewhere.url}/labels')).json()`,
    ];
    const { turns } = await giveModel(graft, person, (_, turn) => (turn === 0 ? 'MODULE' : fenced(attempts[turn - 1])));
    const job = await acquire({ goal });
    expect(job).toMatchObject({ status: 'needs_input', module: attempts[2] });
    expect([job.message, turns.length]).toEqual([
      expect.stringContaining('not on this connection'),
      1 + limits.model.attempts,
    ]);
    expect(turns[1].prompt).toContain(`GET ${vendor.url}/notes/{id}`);
    expect([turns[2].prompt, turns[3].prompt]).toEqual([
      expect.stringContaining('[secret]'),
      expect.stringContaining('no request'),
    ]);
    expect([JSON.stringify(turns).includes(secret), elsewhere.received]).toEqual([false, []]);
    expect((await continued(agent, { jobId: job.jobId, module: labels })).status).toBe('succeeded');
  });
});

test("the operator's key serves a person up to their cap, not on the Free plan, and opens no address to them", async () => {
  const model = await startModel((_, turn) => (turn === 0 ? 'MODULE' : fenced(labels)));
  onTestFinished(model.stop);
  const env = {
    GRAFT_MODEL_PROVIDER: 'Anthropic',
    GRAFT_MODEL_KEY: MODEL_KEY,
    GRAFT_MODEL_URL: model.settings.baseUrl,
    GRAFT_MODEL_PRICE: '500, 0',
    GRAFT_MODEL_MONTHLY_USD: '1',
  };
  const own = await startGraft({ env });
  onTestFinished(own.stop);
  const { person, acquire } = await withNotes(own);
  expect((await acquire({ goal: 'a note or labels' })).status).toBe('succeeded');
  expect((await person.call('GET /model')).spend).toMatchObject({ usedUsd: 1, limitUsd: 1, ownKey: false });

  expect((await acquire({ goal: 'labels or a note' })).status).toBe('needs_input');
  await (await adminOf(own)).call(`PATCH /persons/${person.id}/plan`, { plan: 'free', monthlySpendUsd: 50 });
  expect((await acquire({ goal: 'labels or a note' })).status).toBe('needs_input');
  expect(model.turns).toHaveLength(2);
  expect((await person.send('PUT /model', model.settings)).body.error).toBe('address_refused');
});
