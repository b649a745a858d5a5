import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { giveModel } from '../support/connected.ts';
import {
  CAP_REASON,
  divergeFrom,
  forkOwner,
  giteaFork,
  outcomesOf,
  plainFork,
  RESOLVED,
  usePlainHost,
} from '../support/forks.ts';
import { triggerSchedule } from '../support/graft.ts';

const [graft, gitea] = [inject('graft'), inject('gitea')];
const testCommand = 'node test.js';
const fenced = (content: string) => `Here it is.\n\`\`\`js\n${content}\`\`\`\n`;
const server = usePlainHost(graft);

const plainOwner = () => forkOwner(graft, { forge: 'plain', baseUrl: server.url });
const statusOf = (agent, copyId) => agent.call('status', { copyId });
const slowly = { timeout: 90_000, interval: 200 };

describe('the watch', () => {
  test('turns a tag into a pull request whose conflict the model resolved on its second try', async () => {
    const { person, agent, fork, upstreamApi, pullRequests } = await giteaFork(graft, gitea);
    const model = await giveModel(graft, person, (_turn, index) =>
      fenced(index === 0 ? 'exports.cap = 999;\n' : RESOLVED),
    );
    fork.change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
    fork.push();
    const { copyId } = await person.call('POST /copies', { repo: fork.repo, testCommand });
    const { url, secret } = await person.call(`POST /copies/${copyId}/webhook-secret`);
    expect((await fetch(url, { method: 'POST', body: '{}' })).status).toBe(401);
    await upstreamApi('POST /hooks', {
      type: 'gitea',
      active: true,
      events: ['push'],
      config: { url, secret, content_type: 'json' },
    });

    fork.release('v2.0.0', { 'retry.js': 'exports.cap = 120;\nexports.jitter = true;\n' });
    await expect
      .poll(pullRequests, slowly)
      .toMatchObject([{ body: expect.stringContaining('The model resolved retry.js') }]);
    expect(fork.read({ commit: fork.branches()['graft/v2.0.0'] }, 'retry.js')).toBe(RESOLVED);
    expect(model.turns.map(({ prompt }) => prompt.includes('Error [ERR_ASSERTION]: the cap is too high'))).toEqual([
      false,
      true,
    ]);
    expect(model.turns[0].prompt).toContain('Our API bans a client');
    expect((await person.call('GET /model')).spend.inputTokens).toBe(2000);
    expect(await agent.call('usage')).toMatchObject({ syncs: { used: 1 }, spend: { ownKey: true } });
  });

  test('replaces a pull request when the branch is pushed to, and leaves a closed one closed until asked', async () => {
    const { person, agent, fork, api, pullRequests, settled, sync } = await giteaFork(graft, gitea);
    fork.release('v2.0.0', { 'README.md': 'Two.\n' });
    const { copyId } = await person.call('POST /copies', { repo: fork.repo, testCommand: 'true' });
    await settled(copyId);
    const states = async () => (await pullRequests()).map(({ state }) => state);
    const deliveries = async () => (await statusOf(agent, copyId)).syncs.map(({ delivery }) => delivery);

    fork.git('checkout', '-q', '--detach', fork.branches()['graft/v2.0.0']);
    fork.commit('Mend it in review', { 'REVIEW.md': 'Ours.\n' });
    fork.git('push', '-q', fork.pushTo.repo, 'HEAD:refs/heads/graft/v2.0.0');
    fork.change('Add a note', { 'NOTE.md': 'Ours.\n' });
    fork.push();
    await triggerSchedule(graft, 'watchUpstream');
    await expect.poll(deliveries, slowly).toEqual(['open', 'replaced']);
    const warning = expect.stringContaining('pushed to graft/v2.0.0 are not carried');
    expect([await settled(copyId), ...(await api('GET /issues/1/comments'))]).toMatchObject([
      { summary: warning },
      { body: warning },
    ]);
    expect(await states()).toEqual(['open', 'closed']);

    await api('PATCH /pulls/2', { state: 'closed' });
    const closedAt = new Date().toISOString();
    await triggerSchedule(graft, 'watchUpstream');
    await expect.poll(async () => (await statusOf(agent, copyId)).copy.watchedAt > closedAt, slowly).toBe(true);
    await expect.poll(deliveries, slowly).toEqual(['closed', 'replaced']);

    expect(await sync(copyId)).toMatchObject({ state: 'moved' });
    expect(await states()).toEqual(['open', 'closed', 'closed']);
  });

  test('turns a waiting sync to a release that comes out, and refuses a resolution for the older one', async () => {
    const fork = plainFork(server);
    divergeFrom(fork);
    const { person, agent, settled, conflicts, resolve } = await plainOwner();
    const { copyId, syncId } = await person.call('POST /copies', { repo: fork.repo, testCommand, resolver: 'agent' });
    await settled(copyId);
    const [older] = await conflicts(copyId);

    fork.release('v2.1.0', { 'retry.js': 'exports.cap = 60;\nexports.jitter = true;\n' });
    await triggerSchedule(graft, 'watchUpstream');
    await expect.poll(() => settled(copyId), slowly).toMatchObject({ id: syncId, state: 'waiting', release: 'v2.1.0' });
    expect(await agent.tool('submit_resolution', { id: older.id, content: RESOLVED })).toMatchObject({
      error: 'resolution_refused',
      message: expect.stringContaining('has since changed'),
    });
    expect(await resolve(copyId, RESOLVED)).toMatchObject({ id: syncId, state: 'moved', branch: 'graft/v2.1.0' });
  });
});

describe('a copy made in the console', () => {
  test('stays with no model, and when the model keeps failing, until the person resolves it', async () => {
    const fork = plainFork(server);
    divergeFrom(fork);
    const { person, settled, sync, conflicts } = await plainOwner();
    const { copyId } = await person.call('POST /copies', { repo: fork.repo, testCommand });
    expect(await settled(copyId)).toMatchObject({ state: 'stayed', reason: 'no_model' });

    const replies = ['I would rather not.', fenced('exports.cap = 998;\n'), fenced('exports.cap = 999;\n')];
    const model = await giveModel(graft, person, (_turn, index) => replies[index]);
    expect(await sync(copyId)).toMatchObject({
      state: 'stayed',
      reason: 'model_failed',
      summary: expect.stringContaining('3 attempts'),
    });
    expect([model.turns.length, Object.keys(fork.branches())]).toEqual([3, ['main']]);

    const [{ id }] = await conflicts(copyId);
    expect((await person.call(`GET /conflicts/${id}`)).merged).toContain('<<<<<<<');
    await person.call(`POST /conflicts/${id}/resolution`, { content: RESOLVED });
    expect((await settled(copyId)).changes[2]).toMatchObject({
      outcome: 'rewritten',
      note: 'The person resolved retry.js.',
    });
  });

  test('asks the person when the model finds that a reason to drop the change is met', async () => {
    const fork = plainFork(server);
    fork.change('Pin the cap\n\nRemove this once upstream lets us choose.\n', { 'retry.js': 'exports.cap = 30;\n' });
    fork.push();
    fork.release('v2.0.0', { 'retry.js': 'exports.cap = Number(process.env.CAP ?? 120);\n' });
    const { person, settled } = await plainOwner();
    await giveModel(graft, person, (_turn, index) =>
      index === 0 ? 'ASK: CAP now sets it.' : fenced('exports.cap = 30;\n'),
    );
    const { copyId } = await person.call('POST /copies', { repo: fork.repo, testCommand });
    expect(await settled(copyId)).toMatchObject({ state: 'waiting' });

    const [{ id, question }] = (await person.call('GET /conflicts')).questions;
    expect(question).toContain('CAP now sets it.');
    await person.call(`POST /questions/${id}/answer`, { option: 'keep' });
    expect(outcomesOf(await settled(copyId))).toEqual(['Pin the cap: rewritten']);
  });
});

test('an npm project whose lock file conflicts moves with no stop', async () => {
  const fork = plainFork(server, { '.gitignore': 'node_modules\n' });
  /** Depends on a package in the repository, as npm itself locks that, so that no registry is needed. */
  const depend = (name: string, field: string) => {
    mkdirSync(join(fork.dir, name));
    writeFileSync(join(fork.dir, name, 'package.json'), JSON.stringify({ name, version: '1.0.0' }));
    writeFileSync(join(fork.dir, name, 'index.js'), '');
    const manifest = JSON.parse(readFileSync(join(fork.dir, 'package.json'), 'utf8'));
    const added = { [field]: { [name]: `file:${name}` } };
    const ordered = field === 'dependencies' ? { ...added, ...manifest } : { ...manifest, ...added };
    writeFileSync(join(fork.dir, 'package.json'), `${JSON.stringify(ordered, null, 2)}\n`);
    execFileSync('npm', ['install', '--package-lock-only', '--offline', '--no-audit'], {
      cwd: fork.dir,
      stdio: 'ignore',
    });
    fork.git('add', '-A');
  };
  fork.on('fork');
  depend('ours', 'dependencies');
  fork.change('Depend on ours', {});
  fork.push();
  fork.on('upstream');
  depend('theirs', 'devDependencies');
  fork.release('v2.0.0', { 'test.js': "require('theirs');\nrequire('ours');\n" });

  const { agent, settled } = await plainOwner();
  const sync = await settled((await agent.call('track_change', { repo: fork.repo })).copyId);
  expect(sync).toMatchObject({
    state: 'moved',
    changes: [{ outcome: 'rewritten', note: expect.stringContaining('regenerated') }],
  });
  fork.branches();
  expect(Object.keys(JSON.parse(fork.read(sync, 'package-lock.json')).packages)).toEqual(
    expect.arrayContaining(['node_modules/ours', 'node_modules/theirs']),
  );
});
