import { describe, expect, inject, test } from 'vitest';
import { adminOf } from '../support/callers.ts';
import { CAP_REASON, divergeFrom, forkOwner, outcomesOf, plainFork, RESOLVED, usePlainHost } from '../support/forks.ts';
import { sql, withTemporal } from '../support/graft.ts';

const graft = inject('graft');
const secret = 'the-token-of-the-host';
/** Runs as each request reaches the git host. */
let onRequest = (_url: string, _reply) => {};
const server = usePlainHost(graft, ({ url, headers }, reply) => {
  const known = atob(headers.authorization?.replace('Basic ', '') ?? '').endsWith(`:${secret}`);
  if (known) onRequest(url, reply);
  else reply.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  return reply.writableEnded;
});

const newOwner = () => forkOwner(graft, { forge: 'plain', baseUrl: `${server.url}/`, secret });

async function tracked(fork) {
  const owner = await newOwner();
  const { copyId } = await owner.person.call('POST /copies', {
    repo: fork.repo,
    testCommand: 'true',
    resolver: 'agent',
  });
  return { ...owner, copyId, first: await owner.settled(copyId) };
}

describe('track_change', () => {
  test('finds the same copy however it is typed, and starts no sync when no release is newer', async () => {
    const fork = plainFork(server);
    const { agent } = await newOwner();
    const { copyId, syncId } = await agent.call('track_change', { repo: fork.repo });
    expect(syncId).toBeUndefined();
    const path = new URL(fork.repo).pathname.slice(1);
    for (const repo of [path, ` ${fork.repo}/ `, `${fork.repo}.git`, `git@127.0.0.1:${path}.git`]) {
      expect(await agent.call('track_change', { repo })).toMatchObject({ copyId });
    }
    expect((await agent.call('list_copies')).copies).toMatchObject([
      { upstream: fork.upstream, branch: 'main', release: 'v1.0.0', tagPattern: 'v*', resolver: 'agent' },
    ]);
    expect((await agent.call('sync_status', { copyId })).syncs).toMatchObject([{ state: 'current' }]);
    expect(await agent.tool('track_change', { repo: path, range: '<2' })).toMatchObject({ error: 'forbidden' });
    expect(await (await newOwner()).agent.tool('status', { copyId })).toMatchObject({ error: 'not_found' });
  });

  test('refuses what is wrong or is not an agent’s to set, and keeps no copy', async () => {
    const fork = plainFork(server);
    const { repo } = fork;
    const ownCommit = fork.change('Ours', { 'NOTE.md': 'Ours.\n' });
    fork.push();
    const { agent } = await newOwner();
    for (const [input, error] of [
      [{ repo: '/srv/git/lib' }, 'invalid_input'],
      [{ repo: '--upload-pack=true' }, 'invalid_input'],
      [{ repo: `${repo}-missing` }, 'not_found'],
      [{ repo, branch: 'nope' }, 'invalid_input'],
      [{ repo, range: 'soon' }, 'invalid_input'],
      [{ repo, base: ownCommit }, 'invalid_input'],
      [{ repo, testCommand: 'true' }, 'forbidden'],
    ]) {
      expect(await agent.tool('track_change', input), JSON.stringify(input)).toMatchObject({ error });
    }
    expect((await agent.rest.send('POST /copies', { repo, resolver: 'model' })).status).toBe(403);
    expect((await agent.call('list_copies')).copies).toEqual([]);
  });

  test('asks the person for a missing git host, and then for an upstream that nothing vouches for', async () => {
    const fork = plainFork(server, { 'package.json': '{"scripts": {"test": "node test.js"}}\n' });
    const { person, agent, settled } = await forkOwner(graft);
    const request = { repo: fork.repo, upstream: fork.upstream };
    const forHost = await agent.call('track_change', request);
    expect(forHost.status).toBe('awaiting_approval');
    await person.answer(forHost.actionId, 'allow', { forge: 'plain', secret });
    expect((await agent.tool('track_change', { repo: fork.repo })).message).toContain('Give `upstream`');

    const { status, actionId, copyId } = await agent.call('track_change', request);
    expect(status).toBe('awaiting_approval');
    expect(await agent.call('track_change', request)).toMatchObject({ actionId, copyId });
    await person.answer(actionId);
    expect(await settled(copyId)).toMatchObject({ state: 'current', release: 'v1.0.0' });
    expect(JSON.stringify(await sql(graft, 'select * from git_host'))).not.toContain(secret);
  });

  test('stays and says why when the branch shares no history, until a base is named', async () => {
    const fork = plainFork(server);
    fork.git('checkout', '-q', '--orphan', 'vendored');
    fork.commit('Vendor the library');
    fork.on('fork', 'vendored').change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
    fork.push('--force');
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { person, copyId, first, settled } = await tracked(fork);
    expect(first).toMatchObject({ state: 'stayed', reason: 'no_base' });

    await person.call('POST /copies', { repo: fork.repo, base: 'v1.0.0' });
    const sync = await settled(copyId);
    fork.branches();
    expect([fork.read(sync, 'retry.js'), fork.read(sync, 'README.md')]).toEqual(['exports.cap = 30;\n', 'Two.\n']);
  });
});

describe('a sync', () => {
  test('carries what is pushed while it runs, and takes another name for a branch that is taken', async () => {
    const fork = plainFork(server);
    const { copyId, sync } = await tracked(fork);
    fork.git('push', '-q', fork.pushTo.repo, 'fork:refs/heads/graft/v2.0.0');
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    // Upstream's third request fetches the release, by when the branch has been read.
    let requests = 0;
    onRequest = (url) => {
      if (!url.includes('/theirs/') || ++requests !== 3) return;
      fork.change('A late change', { 'LATE.md': 'Late.\n' });
      fork.push();
    };
    const moved = await sync(copyId);
    expect([moved.branch, outcomesOf(moved)]).toEqual(['graft/v2.0.0-2', ['A late change: kept']]);
    expect(fork.branches()['graft/v2.0.0']).toBe(fork.id('v1.0.0'));
  });

  test('reuses a stored resolution, delivers a move once, and sees a branch that was merged by hand', async () => {
    const fork = plainFork(server);
    divergeFrom(fork);
    const { agent, copyId, sync, resolve } = await tracked(fork);
    await resolve(copyId, RESOLVED);
    expect(await sync(copyId)).toMatchObject({
      state: 'current',
      summary: expect.stringContaining('waits for review'),
    });

    fork.release('v2.1.0', { 'CHANGES.md': 'More.\n' });
    const next = await sync(copyId);
    expect(next).toMatchObject({ state: 'moved', branch: 'graft/v2.1.0' });
    fork.on('fork', fork.branches()[next.branch]).push();
    expect(await sync(copyId)).toMatchObject({ state: 'current', from: 'v2.1.0' });
    const { syncs } = await agent.call('status', { copyId });
    expect(syncs.flatMap(({ delivery }) => delivery ?? [])).toEqual(['merged', 'replaced']);
  });

  test('follows a branch that the person moved to a release themselves, and stays when its tag moves', async () => {
    const fork = plainFork(server);
    fork.change('Add a note', { 'NOTE.md': 'Ours.\n' });
    fork.push();
    const { copyId, sync } = await tracked(fork);
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    fork.on('fork').git('rebase', '-q', 'v2.0.0');
    fork.push('--force');
    expect(await sync(copyId)).toMatchObject({ state: 'current', from: 'v2.0.0' });

    fork.release('v3.0.0', { 'README.md': 'Three.\n' });
    fork.git('push', '-q', '--force', fork.pushTo.upstream, 'v3.0.0:refs/tags/v2.0.0');
    expect(await sync(copyId)).toMatchObject({ state: 'stayed', reason: 'tag_moved' });
  });

  test('stays when a release that it carried onto is tagged anew, until the person takes it', async () => {
    const fork = plainFork(server);
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { person, copyId, sync, settled } = await tracked(fork);
    const retagged = fork.on('upstream').commit('Slip something in', { 'EXTRA.md': 'Extra.\n' });
    fork.git('push', '-q', '--force', fork.pushTo.upstream, `${retagged}:refs/tags/v2.0.0`);
    for (const _time of ['first', 'second']) expect(await sync(copyId)).toMatchObject({ reason: 'tag_moved' });

    // The host lists its tags and then fails to send one, so the person's word must outlast a second try.
    let visits = 0;
    onRequest = (url, reply) => {
      if (url.startsWith(new URL(fork.upstream).pathname) && url.includes('/info/refs') && ++visits === 2)
        reply.writeHead(503).end();
    };
    await person.call(`POST /copies/${copyId}/syncs`);
    expect(await settled(copyId)).toMatchObject({ state: 'moved', branch: 'graft/v2.0.0-2' });
  });

  test('reports a merge that landed other files than were tested', async () => {
    const fork = plainFork(server);
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { agent, copyId, first, sync } = await tracked(fork);
    fork.branches();
    fork.on('fork').merge(first.commit, { 'README.md': 'Edited in the merge.\n' });
    fork.push();
    await sync(copyId);
    expect((await agent.call('status', { copyId })).syncs.at(-1)).toMatchObject({
      delivery: 'merged',
      summary: expect.stringContaining('differ from those that were tested'),
    });
  });

  test('asks when upstream seems to have done what a reason waits for', async () => {
    const fork = plainFork(server);
    const reason = 'Pin the cap\n\nOur API bans slow clients; drop this change if upstream adds a configurable cap.\n';
    fork.change(reason, { 'retry.js': 'exports.cap = 30;\n' });
    fork.push();
    fork.release('v2.0.0', { 'CHANGELOG.md': '- Users can configure the cap.\n' });
    const { agent, copyId, settled } = await tracked(fork);

    expect((await agent.call('explain_stop', { copyId })).next.action).toBe('ask');
    const [{ id, options, question }] = (await agent.call('list_pending_conflicts', { copyId })).questions;
    expect([options.map((option) => option.id), question]).toEqual([
      ['keep', 'drop'],
      expect.stringContaining('configure the cap'),
    ]);
    expect(await agent.tool('answer_question', { id, option: 'maybe' })).toMatchObject({ error: 'invalid_input' });
    await agent.call('answer_question', { id, option: ' Drop ' });
    expect(outcomesOf(await settled(copyId))).toEqual(['Pin the cap: dropped']);
  });

  test('can be cancelled, paused and removed, and its workflow ends with it', async () => {
    const fork = plainFork(server);
    divergeFrom(fork);
    const { person, agent, copyId, first, conflicts, sync } = await tracked(fork);
    const [{ id }] = await conflicts(copyId);
    expect(await agent.rest.call(`POST /syncs/${first.id}/cancel`)).toMatchObject({
      state: 'stayed',
      reason: 'cancelled',
    });
    expect(await agent.tool('submit_resolution', { id, content: RESOLVED })).toMatchObject({
      error: 'resolution_refused',
    });

    await sync(copyId);
    expect(await person.call(`PATCH /copies/${copyId}`, { paused: true })).toMatchObject({
      lastSync: { reason: 'paused' },
    });
    expect(await agent.tool('sync_now', { copyId })).toMatchObject({ error: 'wrong_state' });

    await person.call(`PATCH /copies/${copyId}`, { paused: false });
    const last = await sync(copyId);
    expect(await conflicts(copyId)).toMatchObject([{ id }]);
    await person.call(`DELETE /copies/${copyId}`);
    expect(await agent.call('list_pending_conflicts')).toEqual({ conflicts: [], questions: [] });
    const status = () =>
      withTemporal(
        graft,
        async ({ workflow }) => (await workflow.getHandle(`syncCopy-${last.id}`).describe()).status.name,
      );
    await expect.poll(status).not.toBe('RUNNING');
  });

  test('counts against the plan, even once its copy is removed', async () => {
    const fork = plainFork(server);
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { person, agent, copyId, settled } = await tracked(fork);
    await (await adminOf(graft)).call(`PATCH /persons/${person.id}/plan`, { monthlySyncs: 1 });
    expect(await agent.tool('sync_now', { copyId })).toMatchObject({ error: 'limit_reached' });

    await person.call(`DELETE /copies/${copyId}`);
    const again = await agent.call('track_change', { repo: fork.repo });
    expect(await settled(again.copyId)).toMatchObject({ state: 'stayed', reason: 'plan_spent' });
    expect(await agent.call('usage')).toMatchObject({ syncs: { used: 1, limit: 1 } });
  });
});
