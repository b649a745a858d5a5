// Every release opens what each earlier format stored. tests/formats/record.ts records a format.
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { describe, expect, onTestFinished, test } from 'vitest';
import { agentWith, signIn } from '../support/callers.ts';
import { graftWith } from '../support/command.ts';
import { outcomesOf } from '../support/forks.ts';
import { gitEnvironment, serveGit } from '../support/git-server.ts';
import { startGraft } from '../support/graft.ts';
import { startNotes } from '../support/notes-vendor.ts';
import { clientAt } from '../support/oauth.ts';
import { scratchFolder } from '../support/scratch.ts';

const root = join(import.meta.dirname, '../..');
const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const formats = globSync(join(root, 'tests/fixtures/format-*')).map((folder) => ({ name: basename(folder), folder }));
Runtime.install({ logger: new DefaultLogger('ERROR') });

describe.each(formats)('$name', ({ folder }) => {
  test('its workflows replay, open and ended', async () => {
    const files = globSync(join(folder, 'histories/*.json'));
    const histories = files.map((file) => ({ workflowId: basename(file), history: read(file) }));
    const workflowBundle = { codePath: join(root, 'dist/workflows.bundle.js') };
    const results = await Array.fromAsync(Worker.runReplayHistories({ workflowBundle }, histories));
    expect(results.filter(({ error }) => error)).toEqual([]);
    const replayed = results.map(({ workflowId }) => workflowId).join();
    for (const open of ['acquire', 'pendingAction', 'syncCopy']) expect(replayed).toContain(`${open}-running`);
  });

  test('its database opens whole, and what waited in it goes on', async () => {
    const { ports, tools, forks } = read(join(folder, 'facts.json'));
    const [repositories, data] = [scratchFolder(), scratchFolder()];
    for (const owner of ['ours', 'theirs']) {
      const clone = [
        'clone',
        '-q',
        '--bare',
        join(folder, `${owner}.bundle`),
        join(repositories, owner, 'waiting.git'),
      ];
      execFileSync('git', clone, { env: gitEnvironment });
    }
    const [vendor, host] = await Promise.all([startNotes(ports.vendor), serveGit(repositories, { port: ports.git })]);
    onTestFinished(host.close);
    const restore = graftWith({ PATH: process.env.PATH, GRAFT_DATA_DIR: data });
    expect(await restore('restore', join(folder, 'graft.backup'))).toMatchObject({ code: 0 });
    const graft = await startGraft({ folder: data, port: ports.graft });
    onTestFinished(() => graft.stop());
    const person = await signIn(graft, tools.person);
    const { agent, builder, revoked } = tools.tokens;
    const [caller, building, carrying] = [agent, builder, forks.token].map((token) => agentWith(graft, token));
    const run = (name, input = {}) => caller.call('run_tool', { vendor: 'notes', name, input });

    expect(await run('list_notes')).toMatchObject({ data: [{ title: 'First' }] });
    expect(vendor.received.at(-1).headers.authorization).toBe(`Bearer ${tools.secret}`);
    expect(await run('count_notes')).toMatchObject({ data: 1 });
    await expect(agentWith(graft, revoked).toolNames()).rejects.toThrow(/revoked/);
    const { body } = await clientAt(graft, { client_id: tools.grant.clientId }).renew(tools.grant.refreshToken);
    expect(await agentWith(graft, body.access_token).toolNames()).toContain('acquire');

    await person.answer(tools.writeActionId, 'once');
    expect(await run('create_note', { title: 'Waiting' })).toMatchObject({ data: { title: 'Waiting' } });
    await person.answer(tools.buildActionId);
    await expect
      .poll(() => building.call('acquire_status', { jobId: tools.jobId }))
      .toMatchObject({ status: 'succeeded' });

    const { copyId, resolution } = forks;
    const { conflicts } = await carrying.call('list_pending_conflicts', { copyId });
    await carrying.call('submit_resolution', { id: conflicts[0].id, content: resolution });
    const latest = async () => (await carrying.call('status', { copyId, waitSeconds: 20 })).syncs[0];
    await expect.poll(latest, { timeout: 60_000 }).toMatchObject({ state: 'moved' });
    expect(outcomesOf(await latest())).toEqual([
      'Add a note of ours: kept',
      'Say what it retries: dropped',
      'Pin the cap to 30 seconds: rewritten',
    ]);
  });
});
