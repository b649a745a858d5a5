import { randomUUID } from 'node:crypto';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { queues } from '../../proto/workflows.ts';
import { adminOf, signIn } from '../support/callers.ts';
import { withVendor } from '../support/connected.ts';
import { sql, triggerSchedule, withTemporal } from '../support/graft.ts';
import { acquired, continued, withNotes } from '../support/notes-vendor.ts';
import { openapi, replies } from '../support/vendor.ts';

const graft = inject('graft');

describe('acquiring', () => {
  test('a read is proven for real, promoted, and callable by its name, by run_tool and by REST', async () => {
    const { agent, acquire, vendor, secret } = await withNotes(graft);
    const job = await acquire({ goal: 'list the notes' });
    expect(job.result).toMatchObject({ tool: 'notes__list_notes', operation: 'GET /notes', proof: 'called' });
    expect(vendor.received).toMatchObject([{ url: '/notes', headers: { authorization: `Bearer ${secret}` } }]);
    expect(await agent.toolNames()).toContain('notes__list_notes');
    const result = { status: 'ok', data: [{ id: 1, title: 'First' }] };
    expect(await agent.call('notes__list_notes')).toEqual(result);
    expect(await agent.call('run_tool', { vendor: 'notes', name: 'list_notes' })).toEqual(result);
    expect(await agent.rest.call('POST /tools/notes/list_notes/run')).toEqual(result);
  });

  test('a write is dry-run, and input that was not given leaves the proof at none', async () => {
    const { acquire, vendor } = await withNotes(graft);
    const write = await acquire({ operation: 'post /notes', example: { title: 'Draft' } });
    expect(write.result).toMatchObject({ proof: 'dry_run', request: { method: 'POST', body: '{"title":"Draft"}' } });
    expect((await acquire({ operation: 'getNote' })).result.proof).toBe('none');
    expect(vendor.received).toEqual([]);
  });

  test('a failed proof publishes nothing', async () => {
    const { agent, acquire } = await withNotes(graft);
    const job = await acquire({ operation: 'GET /broken' });
    expect(job).toMatchObject({
      status: 'failed',
      error: 'proof_failed',
      message: expect.stringContaining('Out of order'),
    });
    expect((await agent.call('find_tool')).tools).toEqual([]);
  });

  test("a vendor's failure is reported even if it holds a NUL and half a character", async () => {
    const routes = {
      '/items': replies(400, { message: 'Bad \0 byte \ud83d here' }),
      '/openapi.json': () => openapi({ '/items': { get: {} } }),
    };
    const { acquire } = await withVendor(graft, routes);
    await expect(acquire('GET /items')).rejects.toThrow(/byte.*here.*proof_failed/);
  });

  test('a spec whose second file is busy for a moment is read again, and whole', async () => {
    let asked = 0;
    const { acquire } = await withVendor(graft, {
      '/openapi.json': () => openapi({ '/items': { $ref: 'items.json' } }),
      '/items.json': (request, response) => (asked++ === 0 ? replies(503)(request, response) : { get: {} }),
      '/items': () => [],
    });
    expect([await acquire('GET /items'), asked]).toEqual(['acme__get_items', 2]);
  });

  test('an unclear goal and an example that does not fit each ask the agent', async () => {
    const { agent, acquire } = await withNotes(graft);
    const { jobId, status, outline } = await acquire({ goal: 'order a pizza' });
    expect([status, outline]).toEqual(['needs_input', expect.stringContaining('/notes')]);
    const unfit = await continued(agent, { jobId, operation: 'getNote', example: { id: 'one' } });
    expect(unfit).toMatchObject({ status: 'needs_input', inputSchema: { required: ['id'] } });
    const done = await continued(agent, { jobId, example: { id: 1 } });
    expect(done.result).toMatchObject({ name: 'get_note', proof: 'called' });
    expect(await agent.tool('acquire_continue', { jobId, goal: 'again' })).toMatchObject({ error: 'wrong_state' });
  });

  test('a tool in the toolbox is promoted for another agent, and rebuilt only when asked', async () => {
    const { person, acquire, vendor, connectionId } = await withNotes(graft);
    await acquire({ operation: 'listNotes' });
    const other = await person.newAgent({ scope: [connectionId] });
    await acquired(person, other, { connectionId, goal: 'list the notes' });
    expect([await other.toolNames(), vendor.received.length]).toEqual([
      expect.arrayContaining(['notes__list_notes']),
      1,
    ]);
    await acquire({ operation: 'listNotes', rebuild: true });
    expect((await person.call('GET /toolbox')).items).toMatchObject([{ version: 2 }]);
  });

  test('find_tool offers tools, operations and connections', async () => {
    const { agent, acquire, connectionId } = await withNotes(graft);
    await acquire({ operation: 'listNotes' });
    const found = await agent.call('find_tool', { query: 'list notes' });
    expect(found.tools[0]).toMatchObject({ tool: 'notes__list_notes', promoted: true, effect: 'read' });
    expect(found.operations[0]).toMatchObject({ operation: 'GET /notes', connectionId });
    expect(found.connections).toMatchObject([{ id: connectionId, vendor: 'notes' }]);
  });
});

describe('the build approval', () => {
  async function waitingJobs(count) {
    const world = await withNotes(graft);
    const start = (goal) => world.agent.call('acquire', { connectionId: world.connectionId, goal });
    const jobs = await Promise.all(['list the notes', 'list the labels'].slice(0, count).map(start));
    const statusOf = ({ jobId }) => world.agent.call('acquire_status', { jobId });
    return { ...world, jobs, job: jobs[0], statusOf };
  }

  test('two jobs wait on one action, and one answer moves both', async () => {
    const { person, jobs, statusOf } = await waitingJobs(2);
    expect((await person.call('GET /actions')).items).toMatchObject([{ id: jobs[1].actionId, kind: 'build' }]);
    await person.answer(jobs[0].actionId);
    expect(await Promise.all(jobs.map(statusOf))).toMatchObject([{ status: 'succeeded' }, { status: 'succeeded' }]);
  });

  test('the first answer wins, and a denial stands until it is withdrawn', async () => {
    const { person, agent, job, statusOf, connectionId } = await waitingJobs(1);
    await person.answer(job.actionId, 'deny');
    await expect(person.answer(job.actionId)).rejects.toThrow(/already answered/);
    expect(await statusOf(job)).toMatchObject({ status: 'failed', error: 'denied' });
    expect(await agent.tool('acquire', { connectionId, goal: 'list the notes' })).toMatchObject({ error: 'denied' });
    const [approval] = (await person.call(`GET /agents/${agent.id}/approvals`)).items;
    await person.call(`DELETE /approvals/${approval.id}`);
    expect((await agent.call('acquire', { connectionId, goal: 'list the notes' })).status).toBe('awaiting_approval');
  });

  test('once it is withdrawn, a job that is still open runs no more code', async () => {
    const { person, agent, acquire, vendor } = await withNotes(graft);
    const { jobId } = await acquire({ goal: 'titles', module: 'export default (' });
    const [approval] = (await person.call(`GET /agents/${agent.id}/approvals`)).items;
    await person.call(`DELETE /approvals/${approval.id}`);
    const module = `export default async () => (await fetch('/notes')).json()`;
    expect(await continued(agent, { jobId, module })).toMatchObject({
      status: 'failed',
      error: 'denied',
    });
    expect(vendor.received).toEqual([]);
  });

  test('an expired action takes no answer, and fails its job', async () => {
    const { person, job, statusOf } = await waitingJobs(1);
    await sql(graft, 'update action set expires_at = now() where id = $1', [job.actionId]);
    await expect(person.answer(job.actionId)).rejects.toThrow(/expired/);
    // In place of the timer, which the development server cannot skip.
    const wake = {
      taskQueue: 'graft',
      workflowId: `pendingAction-${job.actionId}`,
      args: [{ id: job.actionId }],
      signal: 'wake',
    };
    await withTemporal(graft, ({ workflow }) => workflow.signalWithStart('pendingAction', wake));
    expect(await statusOf(job)).toMatchObject({ status: 'failed', message: expect.stringContaining('expired') });
  });

  test("revoking cancels the agent's actions and jobs", async () => {
    const { person, agent, job } = await waitingJobs(1);
    await person.call(`DELETE /agents/${agent.id}`);
    expect((await person.call(`GET /actions/${job.actionId}`)).state).toBe('cancelled');
    expect(await person.call(`GET /job-records/${job.jobId}`)).toMatchObject({ status: 'failed', error: 'cancelled' });
  });

  test('disabling its person cancels a job, for good', async () => {
    const { person, job } = await waitingJobs(1);
    const admin = await adminOf(graft);
    for (const disabled of [true, false]) await admin.call(`PATCH /persons/${person.id}`, { disabled });
    const record = await (await signIn(graft, person)).call(`GET /job-records/${job.jobId}`);
    expect(record).toMatchObject({ status: 'failed', error: 'cancelled', message: 'Its person was disabled.' });
  });

  test('a job whose workflow an operator terminated is failed by reconcile', async () => {
    const { agent, job } = await waitingJobs(1);
    await expect
      .poll(() => withTemporal(graft, ({ workflow }) => workflow.getHandle(`acquire-${job.jobId}`).terminate()))
      .toBeDefined();
    const afterReconcile = async () => {
      await triggerSchedule(graft, 'reconcile');
      return agent.call('acquire_status', { jobId: job.jobId, waitSeconds: 2 });
    };
    await expect
      .poll(afterReconcile)
      .toMatchObject({ status: 'failed', message: expect.stringContaining('terminated') });
  });

  test('reconcile leaves a waiting job alone, and starts it again once Temporal has lost it', async () => {
    const { job } = await waitingJobs(1);
    const workflowId = `acquire-${job.jobId}`;
    // A workflow that is being deleted shows as terminated for a moment, and a reconcile then would fail its job.
    await withTemporal(graft, ({ schedule }) => schedule.getHandle('reconcile').pause());
    onTestFinished(() => withTemporal(graft, ({ schedule }) => schedule.getHandle('reconcile').unpause()));
    await withTemporal(graft, async ({ workflow, workflowService }) => {
      const reconcile = () => workflow.execute('reconcile', { taskQueue: queues.main, workflowId: randomUUID() });
      const listed = async () =>
        (await Array.fromAsync(workflow.list({ query: `WorkflowId = "${workflowId}"` }))).map(({ runId }) => runId);
      await expect.poll(listed).toHaveLength(1);
      const [lost] = await listed();
      const wakes = async () =>
        (await workflow.getHandle(workflowId).fetchHistory()).events.filter(
          (event) => event.workflowExecutionSignaledEventAttributes,
        ).length;
      const wakesInTwo = async () => {
        const before = await wakes();
        await reconcile().then(reconcile);
        return (await wakes()) - before;
      };
      await expect.poll(wakesInTwo).toBe(0);

      await workflowService.deleteWorkflowExecution({ namespace: 'default', workflowExecution: { workflowId } });
      await expect.poll(listed).not.toContain(lost);
      // Another workflow that starts at that moment can hide the loss from one reconcile.
      const afterReconcile = () => reconcile().then(() => workflow.getHandle(workflowId).describe());
      await expect.poll(afterReconcile).toMatchObject({ status: { name: 'RUNNING' } });
    });
  });
});

describe('the working set', () => {
  const vendorTools = async (agent) => (await agent.toolNames()).filter((name) => name.startsWith('notes__'));
  /** A use is written down after its reply. */
  async function use({ person, agent }, tool) {
    await agent.call(tool);
    const workingSet = async () => (await person.call(`GET /agents/${agent.id}/working-set`)).items;
    await expect.poll(workingSet).toContainEqual(expect.objectContaining({ tool, lastUsedAt: expect.any(String) }));
  }

  test('past the cap the least recently used tool is demoted, and run_tool still runs it', async () => {
    const { person, agent, acquire } = await withNotes(graft, { agent: { workingSetCap: 2 } });
    await acquire({ operation: 'listNotes' });
    await acquire({ operation: 'listLabels' });
    await use({ person, agent }, 'notes__list_notes');
    await acquire({ operation: 'mirror' });
    expect(await vendorTools(agent)).toEqual(['notes__list_notes', 'notes__mirror']);
    expect((await agent.call('run_tool', { vendor: 'notes', name: 'list_labels' })).data).toEqual(['red']);
    const { items } = await person.call(`GET /agents/${agent.id}/history`);
    expect(items).toContainEqual(
      expect.objectContaining({ tool: 'notes__list_labels', event: 'demoted', cause: 'cap' }),
    );
  });

  test('the sweep demotes a tool that went unused for the idle window, and one that a lowered cap leaves out', async () => {
    const { person, agent, acquire } = await withNotes(graft, { agent: { idleDays: 2 } });
    await acquire({ operation: 'listNotes' });
    await acquire({ operation: 'listLabels' });
    await use({ person, agent }, 'notes__list_labels');
    await sql(graft, "update promotion set promoted_at = now() - interval '3 days' where agent_id = $1", [agent.id]);
    await triggerSchedule(graft, 'sweep');
    await expect.poll(() => vendorTools(agent)).toEqual(['notes__list_labels']);

    await acquire({ operation: 'mirror' });
    await person.call(`PATCH /agents/${agent.id}`, { workingSetCap: 1 });
    await triggerSchedule(graft, 'sweep');
    await expect.poll(() => vendorTools(agent)).toEqual(['notes__mirror']);
    const { items } = await person.call(`GET /agents/${agent.id}/history`);
    expect(items.filter(({ event }) => event === 'demoted').map(({ cause }) => cause)).toEqual(['cap', 'idle']);
  });

  test('a retired tool leaves the list, and can be neither run nor acquired again', async () => {
    const { person, agent, acquire } = await withNotes(graft);
    await acquire({ operation: 'listNotes' });
    await agent.call('notes__list_notes');
    await person.call(`PATCH /toolbox/${(await person.call('GET /toolbox')).items[0].id}`, { retired: true });
    expect(await vendorTools(agent)).toEqual([]);
    expect((await agent.tool('notes__list_notes')).message).toContain('retired');
    expect((await acquire({ operation: 'listNotes', rebuild: true })).message).toContain('retired');
  });
});
