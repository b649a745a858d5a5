// A new user's first hour, on a Graft of its own with the default rates, since it is killed along the way.
// GRAFT_COMMAND names an installed `graft` to try in place of this checkout's.
import { execFileSync } from 'node:child_process';
import { globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { fill, press, see, signInOn, startBrowser } from '../support/browser.ts';
import { adminOf, agentWith, newPerson } from '../support/callers.ts';
import { giteaApi, giteaUser } from '../support/gitea.ts';
import { running, startGraft, withTemporal } from '../support/graft.ts';

const gitea = inject('gitea');
const replies = [];
let graft, browser, page, user, repo, token, connectionId;

/** Each call is a new client's, which a restart cannot have left a dead connection. */
async function call(name, input = {}) {
  const agent = agentWith(graft, token);
  replies.push(await agent.tool(name, input));
  await agent.close();
  return replies.at(-1);
}

async function answerInConsole({ url }, button) {
  await page.goto(url);
  await press(page, button);
  await page.getByRole('button', { name: button, exact: true }).waitFor({ state: 'detached' });
}

async function ended({ jobId }) {
  await expect
    .poll(async () => (await call('acquire_status', { jobId })).status, { timeout: 60_000 })
    .toBe('succeeded');
  return replies.at(-1).result;
}

const issues = () => giteaApi(user, `GET /repos/${repo.owner}/${repo.repo}/issues`);

beforeAll(async () => {
  const defaults = { GRAFT_RATE_LIMIT: '', GRAFT_CHANGE_LIMIT: '' };
  [graft, browser, user] = await Promise.all([
    startGraft({ env: defaults, command: process.env.GRAFT_COMMAND }),
    startBrowser(),
    giteaUser(gitea),
  ]);
  repo = { owner: user.username, repo: 'garden' };
  await giteaApi(user, 'POST /user/repos', { name: repo.repo, private: true });
  await giteaApi(user, `POST /repos/${repo.owner}/${repo.repo}/issues`, { title: 'The roses need water' });
});

afterAll(() => Promise.all([browser?.stop(), graft?.stop()]));

test('the admin signs in and makes an agent', async () => {
  page = await browser.open(graft);
  await page.goto('/');
  await signInOn(page, graft.admin);
  await page
    .getByRole('button', { name: 'New agent' })
    .or(page.getByRole('link', { name: 'New agent' }))
    .first()
    .click();
  await fill(page, { Name: 'laptop Hermes' });
  await press(page, 'Create agent');
  token = (
    await page
      .getByRole('figure', { name: /^Token/ })
      .locator('pre')
      .innerText()
  ).trim();
  expect(token).toMatch(/^graft_/);
});

test('the agent proposes Gitea, and its link leads through sign-in to where the token is entered', async () => {
  const asked = await call('request_connection', { vendor: 'gitea', baseUrl: gitea.url, scheme: 'bearer' });
  page = await browser.open(graft);
  await page.goto(asked.url);
  await signInOn(page, graft.admin);
  expect(page.url()).toBe(asked.url);
  await see(page, gitea.host);
  await fill(page, { Secret: user.token });
  await page.getByLabel(`Allow ${gitea.host}`).check();
  await press(page, 'Connect');
  ({ connectionId } = await call('action_status', { actionId: asked.actionId }));
  expect((await call('find_tool')).connections).toMatchObject([{ id: connectionId, vendor: 'gitea' }]);
});

test("after kill -9, the approval still finishes the job, and the tool returns Gitea's issues", async () => {
  const job = await call('acquire', { connectionId, goal: 'list the open issues of a repository', example: repo });
  expect(job.status).toBe('awaiting_approval');
  await graft.crash();
  await graft.start();
  await answerInConsole(job, 'Allow');
  const { tool, proof, operation } = await ended(job);
  expect([proof, operation]).toEqual(['called', 'GET /repos/{owner}/{repo}/issues']);
  expect((await call(tool, { ...repo, state: 'open' })).data).toMatchObject([{ title: 'The roses need water' }]);

  await page.goto(`/temporal/namespaces/default/workflows/acquire-${job.jobId}`);
  await see(page, 'proveTool');
});

test('a write asks first, and then creates exactly one issue', async () => {
  const { tool } = await ended(await call('acquire', { connectionId, goal: 'create an issue' }));
  const input = { ...repo, title: 'Prune the pear tree' };
  const asked = await call(tool, input);
  expect([asked.status, await issues()]).toEqual(['awaiting_approval', [expect.anything()]]);
  await answerInConsole(asked, 'Allow once');
  expect((await call(tool, input)).data.title).toBe(input.title);
  expect((await call(tool, input)).status).toBe('awaiting_approval');
  expect(await issues()).toHaveLength(2);
});

test("Gitea's token is in no reply, log, workflow history or database dump", async () => {
  const dump = execFileSync('pg_dump', [running(graft).databaseUrl], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  const histories = await withTemporal(graft, async ({ workflow }) => {
    const all = await Array.fromAsync(workflow.list().intoHistories());
    return all.flatMap(({ history }) =>
      history.events.map((event) => Buffer.from(event.constructor.encode(event).finish())),
    );
  });
  const everything = [JSON.stringify(replies), graft.output(), dump, Buffer.concat(histories).toString('latin1')];
  expect(everything.map((text) => text.includes(connectionId))).toEqual([true, false, true, true]);
  for (const secret of [user.token, Buffer.from(user.token).toString('hex'), btoa(user.token), token]) {
    expect(everything.filter((text) => text.includes(secret))).toHaveLength(0);
  }
});

test("with Temporal's file deleted too, a waiting approval finishes its job", async () => {
  ({ token } = await (await adminOf(graft)).newAgent({ scope: [connectionId] }));
  const job = await call('acquire', { connectionId, goal: 'whoami', operation: 'GET /user' });
  await graft.crash();
  for (const file of globSync(join(graft.dataDir, 'temporal.db*'))) rmSync(file);
  await graft.start();
  await answerInConsole(job, 'Allow');
  expect((await call((await ended(job)).tool)).data.login).toBe(user.username);
});

test('an agent has 120 requests a minute, 30 of them changes, and then is told when to retry', async () => {
  const person = await newPerson(graft);
  const statuses = async (count, route) => {
    const { rest } = await person.newAgent();
    const all = await Promise.all(Array.from({ length: count }, () => rest.send(route)));
    const limited = all.filter(({ status }) => status === 429);
    expect(limited.every(({ headers }) => Number(headers.get('retry-after')) > 0)).toBe(true);
    return limited.length;
  };
  expect(await statuses(130, 'GET /tools/search')).toBe(10);
  expect(await statuses(35, 'POST /tools/gitea/missing/demote')).toBe(5);
});
