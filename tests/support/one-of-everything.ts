import { allow } from './callers.ts';
import { CAP_REASON, giteaFork } from './forks.ts';
import { acquired, startNotes } from './notes-vendor.ts';
import { browserOf, newClient } from './oauth.ts';

/**
 * A person who has one of each thing that a route can name. `ids` goes by the parameter's name, or for `id` by the
 * path segment before it. `marks` are texts that nobody else should ever be shown.
 */
export async function oneOfEverything(graft, gitea) {
  const [{ person, fork, settled, conflicts }, vendor] = await Promise.all([giteaFork(graft, gitea), startNotes()]);
  fork.change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
  fork.push();
  fork.release('v2.0.0', { 'retry.js': 'exports.cap = 120;\n' });
  const { copyId } = await person.call('POST /copies', {
    repo: fork.repo,
    testCommand: 'node test.js',
    resolver: 'agent',
  });

  await allow(graft, vendor.url);
  const { id: connectionId } = await person.call('POST /connections', {
    vendor: 'notes',
    baseUrl: vendor.url,
    scheme: 'bearer',
    secret: 'a secret of the notes',
  });
  const agent = await person.newAgent({ scope: [connectionId], permissions: ['tools', 'read', 'sync', 'resolve'] });
  await acquired(person, agent, { connectionId, goal: 'list the notes' });
  await acquired(person, agent, { connectionId, goal: 'create a note' });
  const { jobId } = await agent.call('acquire', { connectionId, goal: 'order a pizza' });
  const { actionId } = await agent.call('notes__create_note', { title: 'Waiting' });
  const { resultId } = await agent.call('run_tool', { vendor: 'notes', name: 'list_notes', select: ['absent'] });
  const { id: syncId } = await settled(copyId);
  const [{ id: conflictId }] = await conflicts(copyId);
  const consent = await browserOf(graft, person)((await newClient(graft)).authorizationUrl());

  const first = async (route) => (await person.call(route)).items[0].id;
  const toolId = await first('GET /toolbox');
  const ids = {
    ...{ persons: person.id, sessions: await first('GET /sessions'), agents: agent.id, agentId: agent.id },
    ...{ actions: actionId, actionId, approvals: await first(`GET /agents/${agent.id}/approvals`) },
    ...{ connections: connectionId, connectionId, toolbox: toolId, toolId, resultId, jobId, 'job-records': jobId },
    ...{ 'git-hosts': await first('GET /git-hosts'), copies: copyId, copyId, syncs: syncId },
    ...{ conflicts: conflictId, questions: conflictId, authorizations: consent.url.pathname.split('/').pop() },
  };
  const marks = [...Object.values(ids), person.email, fork.repo, vendor.url];
  return {
    person,
    agent,
    vendor,
    fork,
    settled,
    conflicts,
    marks,
    ids: { ...ids, vendor: 'notes', name: 'list_notes' },
  };
}
