import { rm } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { beforeAll, expect, inject, test } from 'vitest';
import { adminOf, allow } from '../support/callers.ts';
import { divergeFrom, giteaFork, library, outcomesOf, RESOLVED } from '../support/forks.ts';
import { startGraft } from '../support/graft.ts';
import { MODEL_KEY, startModel } from '../support/model.ts';
import { serve } from '../support/servers.ts';

const [graft, gitea] = [inject('graft'), inject('gitea')];

const CARRIED = ['Add a note of ours: kept', 'Say what it retries: dropped', 'Pin the cap to 30 seconds: rewritten'];

/** A Graft to kill, whose operator has a model. */
let own: Awaited<ReturnType<typeof startGraft>>;
beforeAll(async () => {
  const model = await startModel(() => `\`\`\`\n${RESOLVED}\`\`\`\n`);
  const operator = {
    GRAFT_MODEL_PROVIDER: 'anthropic',
    GRAFT_MODEL_KEY: MODEL_KEY,
    GRAFT_MODEL_URL: model.settings.baseUrl,
  };
  own = await startGraft({ env: { GRAFT_ALLOW_HOSTS: gitea.host, ...operator } });
  return () => Promise.all([own.stop(), model.stop()]);
});

test('an agent carries a fork through a conflict and two kills to one pull request that fast-forwards', async () => {
  const slowTests = { 'test.js': `${library['test.js']}setTimeout(() => {}, 1500);\n` };
  const { agent, fork, settled, pullRequests, merge } = await giteaFork(own, gitea, slowTests);
  divergeFrom(fork);
  /** The next worker has none of this one's disk. */
  const kill = async (...alsoLost: string[]) => {
    await own.crash();
    for (const name of ['copies', ...alsoLost])
      await rm(join(own.dataDir, name), { recursive: true, force: true, maxRetries: 5 });
    await own.start();
  };

  const { copyId, syncId } = await agent.call('track_change', { repo: fork.repo });
  expect(await settled(copyId)).toMatchObject({ id: syncId, state: 'waiting', from: 'v1.0.0', release: 'v2.0.0' });
  await kill('temporal.db', 'temporal.db-wal', 'temporal.db-shm');

  const { stuck, next } = await agent.call('explain_stop', { copyId });
  expect([stuck.map(({ subject }) => subject), next.action]).toEqual([['Pin the cap to 30 seconds'], 'resolve']);
  const { conflicts } = await agent.call('list_pending_conflicts');
  expect(conflicts).toMatchObject([{ path: 'retry.js' }]);
  expect(await agent.call('get_conflict', { id: conflicts[0].id })).toMatchObject({
    before: 'exports.cap = 240;\n',
    changed: 'exports.cap = 30;\n',
    release: 'exports.cap = 120;\nexports.jitter = true;\n',
    reason: expect.stringContaining('Our API bans a client'),
  });
  await agent.call('submit_resolution', { id: conflicts[0].id, content: RESOLVED });
  await expect
    .poll(async () => JSON.stringify((await agent.rest.call(`GET /syncs/${syncId}`)).steps))
    .toContain('Running the tests');
  await kill();

  const sync = await settled(copyId);
  expect(sync).toMatchObject({ id: syncId, state: 'moved', branch: 'graft/v2.0.0' });
  expect(outcomesOf(sync)).toEqual(CARRIED);
  expect(fork.branches()).toEqual({ main: fork.id('fork'), 'graft/v2.0.0': sync.commit });
  const [pullRequest, ...others] = await pullRequests();
  expect([pullRequest.html_url, others]).toEqual([sync.pullRequestUrl, []]);
  for (const { subject } of sync.changes) expect(pullRequest.body).toContain(subject);
  expect(pullRequest.body).toContain('The agent Test agent resolved retry.js');
  expect((await agent.call('explain_stop', { copyId })).next).toMatchObject({
    action: 'review',
    url: sync.pullRequestUrl,
  });

  await merge(pullRequest.number, 'fast-forward-only');
  expect(fork.branches().main).toBe(sync.commit);
  expect(fork.read(sync, 'retry.js')).toBe(RESOLVED);
}, 240_000);

test("the Free plan has the operator's model resolve the first conflict, and stays at the next", async () => {
  const { person, agent, fork, settled, sync, pullRequests } = await giteaFork(own, gitea);
  await (await adminOf(own)).call(`PATCH /persons/${person.id}/plan`, { plan: 'free' });
  divergeFrom(fork);
  const { copyId } = await person.call('POST /copies', { repo: fork.repo, testCommand: 'node test.js' });
  expect(outcomesOf(await settled(copyId))).toEqual(CARRIED);

  fork.release('v3.0.0', { 'retry.js': 'exports.cap = 60;\n' });
  expect(await sync(copyId)).toMatchObject({
    state: 'stayed',
    reason: 'plan_spent',
    summary: expect.stringContaining('first conflict only'),
  });
  expect(await pullRequests()).toMatchObject([{ state: 'open' }]);
  const { plan, spend } = await agent.call('usage');
  expect([plan, spend.usedUsd > 0]).toEqual(['free', true]);
});

test.each(['fast-forward-only', 'merge', 'squash', 'rebase', 'rebase-merge'])(
  'after a %s merge the branch has the tested tree, and the next release carries too',
  async (style) => {
    const { person, agent, fork, settled, sync, resolve, merge } = await giteaFork(graft, gitea);
    divergeFrom(fork);
    const { copyId } = await person.call('POST /copies', {
      repo: fork.repo,
      testCommand: 'node test.js',
      resolver: 'agent',
    });
    await settled(copyId);
    const first = await resolve(copyId, RESOLVED);
    expect(outcomesOf(first)).toEqual(CARRIED);

    await merge(1, style);
    fork.pull();
    expect(fork.id('fork^{tree}')).toBe(fork.id(`${first.commit}^{tree}`));

    fork.release('v3.0.0', { 'CHANGES.md': 'Three.\n' });
    const second = await sync(copyId);
    expect(second).toMatchObject({ state: 'moved', from: 'v2.0.0', release: 'v3.0.0' });
    expect(outcomesOf(second)).toEqual(['Add a note of ours: kept', 'Pin the cap to 30 seconds: kept']);
    expect((await agent.call('status', { copyId })).syncs[1].delivery).toBe('merged');
    const { items } = await person.call(`GET /copies/${copyId}/changes`);
    expect(items[1]).toMatchObject({
      reason: 'Our API bans a client that waits longer.',
      trailers: [{ name: 'Forwarded' }],
    });

    await merge(2, style);
    fork.pull();
    expect(fork.git('diff', '--name-only', 'v3.0.0', 'fork').split('\n')).toEqual(['NOTE.md', 'retry.js']);
    expect(fork.id('fork^{tree}')).toBe(fork.id(`${second.commit}^{tree}`));
  },
);

test('a delivery whose replies are lost adopts its branch and its pull request, even one closed meanwhile', async () => {
  const { person, fork, settled, api, pullRequests } = await giteaFork(graft, gitea);
  const toLose = new Set(['git-receive-pack', 'pulls']);
  const { url: baseUrl } = await serve((incoming, reply) => {
    const { method, headers, url } = incoming;
    const passed = request(`${gitea.url}${url}`, { method, headers }, async (answer) => {
      const what = url.split('/').at(-1);
      if (method !== 'POST' || answer.statusCode >= 300 || !toLose.delete(what)) {
        return void answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
      }
      await buffer(answer);
      if (what === 'pulls') await api('PATCH /pulls/1', { state: 'closed' });
      reply.destroy();
    });
    incoming.pipe(passed);
  });
  await allow(graft, baseUrl);
  await person.call('POST /git-hosts', { forge: 'gitea', baseUrl, secret: new URL(fork.pushTo.repo).password });
  fork.release('v2.0.0', { 'README.md': 'Two.\n' });

  const { copyId } = await person.call('POST /copies', { repo: `${baseUrl}/${fork.repo}`, testCommand: 'true' });
  expect(await settled(copyId)).toMatchObject({ state: 'moved', branch: 'graft/v2.0.0' });
  expect([toLose.size, Object.keys(fork.branches())]).toEqual([0, ['graft/v2.0.0', 'main']]);
  expect(await pullRequests()).toHaveLength(1);
});
