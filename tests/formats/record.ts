// Records what this release stores, for later releases to open: node tests/formats/record.ts <format number>
// It writes a backup with work still waiting, the repositories that work needs, and a history of each workflow.
import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { allow } from '../support/callers.ts';
import { graftWith } from '../support/command.ts';
import { eventually } from '../support/eventually.ts';
import { divergeFrom, forkOwner, plainFork, RESOLVED } from '../support/forks.ts';
import { serveGit } from '../support/git-server.ts';
import { sql, startGraft, triggerSchedule, withTemporal } from '../support/graft.ts';
import { withNotes } from '../support/notes-vendor.ts';
import { oauthAgent } from '../support/oauth.ts';
import { scratchFolder } from '../support/scratch.ts';

/** Fixed, since the records name them, and below the ports that other tests are given. */
const ports = { graft: 9870, vendor: 9871, git: 9872 };
const folder = join(import.meta.dirname, '../fixtures', `format-${Number(process.argv[2])}`);
const module = `export const name = 'count_notes';
export const inputSchema = { type: 'object', properties: {} };
export default async () => (await (await fetch('/notes')).json()).length;`;

async function recordTools(graft) {
  const { person, agent, connectionId, secret, acquire } = await withNotes(graft, { port: ports.vendor });
  await acquire({ operation: 'listNotes' });
  await acquire({ operation: 'createNote' });
  await acquire({ goal: 'count the notes', module, example: {} });
  await acquire({ operation: 'broken' });
  await acquire({ goal: 'order a pizza' });
  const write = await agent.call('notes__create_note', { title: 'Waiting' });
  const builder = await person.newAgent({ name: 'Builder', scope: [connectionId] });
  const job = await builder.call('acquire', { connectionId, goal: 'labels', operation: 'listLabels' });
  const revoked = await person.newAgent({ name: 'Revoked' });
  await person.call(`DELETE /agents/${revoked.id}`);
  const { oauth, refreshToken } = await oauthAgent(graft, person);
  return {
    grant: { clientId: oauth.id, refreshToken },
    person: { email: person.email, password: person.password },
    tokens: { agent: agent.token, builder: builder.token, revoked: revoked.token },
    ...{ secret, writeActionId: write.actionId, buildActionId: job.actionId, jobId: job.jobId },
  };
}

async function recordForks(graft) {
  const root = scratchFolder();
  const { url } = await serveGit(root, { port: ports.git });
  await allow(graft, url);
  const { agent, settled, resolve } = await forkOwner(graft, { forge: 'plain', baseUrl: url });
  async function stuck(name) {
    const fork = plainFork({ url, root }, {}, name);
    divergeFrom(fork);
    const { copyId } = await agent.call('track_change', { repo: fork.repo });
    await settled(copyId);
    return { fork, copyId };
  }
  await resolve((await stuck('moved')).copyId, RESOLVED);
  const { fork, copyId } = await stuck('waiting');
  for (const [name, repository] of Object.entries({ ours: fork.pushTo.repo, theirs: fork.pushTo.upstream }))
    fork.git('-C', repository, 'bundle', 'create', '-q', join(folder, `${name}.bundle`), '--all');
  return { token: agent.token, copyId, resolution: RESOLVED };
}

/** One history for each way in which a workflow went, without the machine's name or its stack traces. */
async function recordHistories({ workflow }) {
  const shapes = new Set();
  for await (const { type, status, workflowId, runId } of workflow.list()) {
    const history = await workflow.getHandle(workflowId, runId).fetchHistory();
    const shape = `${type}-${status.name.toLowerCase()}-${history.events.length}`;
    // One that no worker has taken up yet has nothing to replay.
    if (shapes.has(shape) || history.events.length < 4) continue;
    shapes.add(shape);
    const anonymous = (key, value) =>
      key === 'stackTrace'
        ? undefined
        : typeof value === 'string'
          ? value.replaceAll(`@${hostname()}`, '@host')
          : value;
    const json = JSON.stringify(JSON.parse(historyToJSON(history)), anonymous);
    writeFileSync(join(folder, 'histories', `${shape}.json`), `${json}\n`);
  }
}

mkdirSync(folder);
mkdirSync(join(folder, 'histories'));
const graft = await startGraft({ port: ports.graft });
try {
  const facts = { ports, tools: await recordTools(graft), forks: await recordForks(graft) };
  writeFileSync(join(folder, 'facts.json'), `${JSON.stringify(facts, null, 2)}\n`);
  for (const name of ['sweep', 'watchUpstream']) await triggerSchedule(graft, name);
  await withTemporal(graft, async (client) => {
    await eventually(
      async () => (await client.workflow.count('WorkflowType = "sweep" and ExecutionStatus = "Completed"')).count > 0,
    );
    await recordHistories(client);
  });
  await sql(graft, "update action set expires_at = now() + interval '50 years' where state = 'open'");
  const { code, err } = await graftWith(graft.settings)('backup', join(folder, 'graft.backup'));
  if (code !== 0) throw new Error(err);
} finally {
  await graft.stop();
}
process.exit(0);
