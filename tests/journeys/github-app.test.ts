import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { accessibilityFaults, fill, press, see, startBrowser } from '../support/browser.ts';
import { adminOf, allow } from '../support/callers.ts';
import { CAP_REASON, forkOwner, plainFork } from '../support/forks.ts';
import { startGithub } from '../support/github.ts';
import { faultsUnder } from '../support/github-spec.ts';
import { sql } from '../support/graft.ts';

const graft = inject('graft');
const webhook = `${graft.url}/api/webhooks/github-app`;
let github;
let browser;
let owner;
let copyId;

beforeAll(async () => {
  [github, browser] = await Promise.all([startGithub(['retry', 'other']), startBrowser()]);
  owner = await forkOwner(graft);
  await allow(graft, github.url);
});

afterAll(async () => {
  await (await adminOf(graft)).call('DELETE /github-app');
  await Promise.all([github.stop(), browser.stop()]);
});

// One app and one installation, so each step stands on the last.
describe('the GitHub app', () => {
  test('an admin creates it from Settings, and its keys are kept sealed', async () => {
    expect((await owner.person.send('POST /github-app/manifest', { baseUrl: github.url })).status).toBe(403);
    const page = await browser.open(graft, await adminOf(graft));
    await page.goto('/settings');
    await page.getByRole('link', { name: 'GitHub', exact: true }).click();
    await page.waitForURL('/settings/github');
    await fill(page, { "GitHub's address": `${github.url}/api/v3/` });
    await press(page, 'Create the app on GitHub');
    await press(page, 'Create GitHub App');
    await page.waitForURL(`${github.url}/github-apps/graft/installations/new`);

    const writes = { contents: 'write', pull_requests: 'write', workflows: 'write' };
    expect(github.manifest.default_permissions).toEqual({ ...writes, metadata: 'read' });
    expect(github.manifest).not.toHaveProperty('hook_attributes');
    const shown = [await sql(graft, 'select * from github_app'), await owner.person.call('GET /github-app')];
    expect(JSON.stringify(shown)).not.toMatch(/PRIVATE KEY|client-secret|webhook-secret/);
    expect(browser.faults).toEqual([]);
  });

  test('track_change answers with the install link, and installing answers the pending action', async () => {
    const asked = await owner.agent.call('track_change', { repo: `${github.url}/ours/retry` });
    const installUrl = `${github.url}/github-apps/graft/installations/new`;
    expect(asked).toMatchObject({
      status: 'awaiting_approval',
      installUrl,
      message: expect.stringContaining(installUrl),
    });

    const page = await browser.open(graft, owner.person);
    await page.goto(asked.url);
    await page.getByRole('link', { name: 'Use the GitHub app' }).click();
    await press(page, /ours/);
    await press(page, 'Install');
    await press(page, /ours/);
    await see(page, 'ours, our-team');
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await owner.agent.call('action_status', { actionId: asked.actionId })).toMatchObject({ status: 'allowed' });
  });

  test('a sync delivers with a token for that repository alone, and a signed event starts the next', async () => {
    const fork = plainFork(github, {}, 'retry');
    fork.change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
    fork.push();
    fork.release('v2.0.0', { 'README.md': 'Retries requests.\n' });
    ({ copyId } = await owner.agent.call('track_change', { repo: 'ours/retry' }));
    const sync = await owner.settled(copyId);
    expect(sync).toMatchObject({ state: 'moved', pullRequestUrl: expect.stringContaining('/ours/retry/pull/1') });
    expect(fork.branches()['graft/v2.0.0']).toBe(sync.commit);
    for (const granted of github.tokens.values()) {
      expect(granted).toMatchObject({ repositories: ['retry'], permissions: { workflows: 'write' } });
    }

    fork.release('v3.0.0', { 'README.md': 'Retries anything.\n' });
    const event = { ref_type: 'tag', repository: { full_name: 'theirs/retry' } };
    expect((await github.deliver(webhook, 'create', event, 'a guess')).status).toBe(401);
    expect((await github.deliver(webhook, 'create', event)).status).toBe(202);
    const newest = async () => (await owner.agent.call('status', { copyId, waitSeconds: 5 })).syncs[0];
    await expect.poll(newest, { timeout: 90_000 }).toMatchObject({ release: 'v3.0.0', state: 'moved' });
  });

  test('a repository outside the installation gets the link again, and a rate limit its wait', async () => {
    expect(await owner.agent.call('track_change', { repo: 'ours/other' })).toMatchObject({
      status: 'awaiting_approval',
      message: expect.stringContaining('is not installed on ours/other'),
    });
    const limited = Response.json(
      { message: 'secondary rate limit' },
      { status: 403, headers: { 'retry-after': '42' } },
    );
    github.once.set('GET /repos/ours/other/installation', limited);
    const { body } = await owner.agent.rest.send('POST /copies', { repo: 'ours/other' });
    expect(body).toMatchObject({ error: 'rate_limited', retryAfter: 42 });
  });

  test("another person's installation opens nothing for one who cannot push there", async () => {
    const { person, agent } = await forkOwner(graft);
    await person.call('PUT /github-app/user', await github.signInAs('guest', person));
    const user = await github.user('guest');
    const rights = [
      undefined,
      { permission: 'read', user },
      // Someone else has taken the login since.
      { permission: 'admin', user: { ...user, id: user.id + 1000 } },
    ];
    for (const reply of rights) {
      if (reply) github.once.set('GET /repos/ours/retry/collaborators/guest/permission', Response.json(reply));
      expect((await agent.call('track_change', { repo: 'ours/retry' })).message).toContain('does not let guest push');
    }
    expect((await agent.call('list_copies')).copies).toEqual([]);
  });

  test('a sign-in counts once, and only in the browser that began it', async () => {
    const { person } = await forkOwner(graft);
    const returned = await github.signInAs('ours', owner.person);
    expect((await person.send('PUT /github-app/user', returned)).body.message).toContain('another browser');
    expect((await owner.person.send('PUT /github-app/user', returned)).status).toBe(200);
    expect((await owner.person.send('PUT /github-app/user', returned)).body.message).toContain('bad_verification_code');
    expect((await person.call('GET /github-app')).user).toBeNull();
  });

  test('revoking the app on GitHub stops syncs at once', async () => {
    const sender = await github.user('ours');
    await github.deliver(webhook, 'github_app_authorization', { action: 'revoked', sender });
    expect(await owner.sync(copyId)).toMatchObject({ state: 'stayed', reason: 'no_access' });
  });

  // The description is too large to depend on: docs/github.md says how to get it.
  test.runIf(process.env.GITHUB_OPENAPI)("every request was valid under GitHub's published description", () => {
    expect(faultsUnder(process.env.GITHUB_OPENAPI, github.calls)).toEqual([]);
    const misspelt = { method: 'POST', path: '/repos/a/b/pulls', query: {}, body: { head: 'a', into: 'b' } };
    expect(faultsUnder(process.env.GITHUB_OPENAPI, [misspelt])).toHaveLength(1);
  });
});
