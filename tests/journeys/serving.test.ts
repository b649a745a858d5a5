import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { birthOf } from '../../cli/serve/orphans.ts';
import { newPerson, rest, signIn } from '../support/callers.ts';
import { builtCommand, graftWith, run } from '../support/command.ts';
import { healthOf, running, startGraft, withTemporal } from '../support/graft.ts';
import { ownPort } from '../support/loopback.ts';
import { scratchFolder } from '../support/scratch.ts';

const metricsToken = 'a-token-for-prometheus-of-enough-length';
const server = await startGraft({ env: { GRAFT_METRICS_TOKEN: metricsToken } });
afterAll(() => server.stop());

const graft = graftWith(server.settings);
const oneLine = (words: string) => ({ code: 1, err: expect.stringMatching(new RegExp(`^graft: .*${words}.*\\n$`)) });
const health = () => healthOf(server);
const living = (pids: number[]) => pids.filter((pid) => birthOf(pid));

describe('a start that cannot work gets one clear line', () => {
  test.for([
    ['a second start on one data folder', () => ({}), 'already running on the data folder'],
    ['a taken port', () => ({ GRAFT_DATA_DIR: scratchFolder() }), 'is already in use'],
    ['a bad setting', () => ({ GRAFT_PORT: 'eighty' }), 'GRAFT_PORT must be a whole number'],
    ['a data folder that is a file', () => ({ GRAFT_DATA_DIR: builtCommand }), 'Cannot use the data folder'],
  ])('%s', async ([, changed, words]) => {
    expect(await graftWith({ ...server.settings, ...changed() })('serve')).toMatchObject(oneLine(words));
    await expect.poll(health).toBe(200);
  });

  test('one role without shared servers', async () => {
    expect(await graft('serve', '--only', 'worker')).toMatchObject(oneLine('set DATABASE_URL, TEMPORAL_ADDRESS'));
  });

  test.runIf(process.platform === 'linux')('a full disk', async () => {
    const folder = scratchFolder();
    const env = { ...server.settings, GRAFT_DATA_DIR: folder, GRAFT_PORT: `${await ownPort()}` };
    const onSmallDisk = ['--unshare-user', '--dev-bind', '/', '/', '--size', '1048576', '--tmpfs', folder];
    const result = await run('bwrap', [...onSmallDisk, process.execPath, builtCommand, 'serve'], { env });
    expect(result).toMatchObject(oneLine('is full'));
  });
});

test('the key, the passwords and the logs in the data folder are private', () => {
  const secrets = readdirSync(server.dataDir).filter((name) => /\.(key|password|json|log)$/.test(name));
  expect(secrets).toEqual(expect.arrayContaining(['secret.key', 'postgres.password', 'running.json']));
  for (const name of secrets) expect(statSync(join(server.dataDir, name)).mode & 0o077, name).toBe(0);
});

test("Temporal's UI answers at the printed address, and histories are kept for 30 days", async () => {
  const [, ui] = /Temporal's UI is at (\S+)/.exec(server.output());
  expect(await (await fetch(`${ui}/api/v1/namespaces/default`)).json()).toHaveProperty('namespaceInfo.name', 'default');
  const retention = () =>
    withTemporal(server, async ({ workflowService }) => {
      const { config } = await workflowService.describeNamespace({ namespace: 'default' });
      return Number(config.workflowExecutionRetentionTtl.seconds);
    });
  await expect.poll(retention).toBe(30 * 24 * 3600);
});

test('metrics count calls for the holder of the token, and are off without one', async () => {
  const agent = await (await newPerson(server)).newAgent();
  await agent.tool('action_status', { actionId: crypto.randomUUID() });
  await agent.call('request_connection', { vendor: 'notes', baseUrl: inject('gitea').url, scheme: 'none' });
  await agent.close();
  const scrape = (url, token) => fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } });

  const text = await (await scrape(server.url, metricsToken)).text();
  expect(text).toContain('graft_calls_total{door="mcp",result="not_found"} 1');
  expect(text).toContain('graft_records{kind="action",state="open"} 1');
  expect(text).toContain('graft_up{part="database"} 1');
  expect((await scrape(server.url, agent.token)).status).toBe(401);
  expect(await (await scrape(inject('graft').url, metricsToken)).text()).not.toContain('graft_up');
});

test('doctor finds a running Graft well, and names a wrong key', async () => {
  await expect
    .poll(() => graft('doctor'))
    .toMatchObject({ code: 0, out: expect.stringContaining(`running at ${server.url}`) });
  const { code, out } = await graftWith({ ...server.settings, GRAFT_SECRET_KEY: 'x'.repeat(32) })('doctor');
  expect(code).toBe(1);
  expect(out).toMatch(/FAIL +database +GRAFT_SECRET_KEY does not hold the key/);
});

test('reset-password ends the sessions and the old password of a person who is locked out', async () => {
  const { email, password, send } = await newPerson(server);
  const attempt = async (tried) => (await rest(server).send('POST /session', { email, password: tried })).status;
  await expect.poll(() => attempt('a wrong guess'), { interval: 0 }).toBe(429);

  const { out } = await graft('reset-password', ` ${email.toUpperCase()} `);
  expect((await send('GET /agents')).status).toBe(401);
  expect(await attempt(password)).toBe(401);
  await signIn(server, { email, password: out.trim().split(' ').at(-1) });
  expect(await graft('reset-password', 'nobody@example.com')).toMatchObject(oneLine('No person has the email'));
});

test('children that are killed are started again', async () => {
  const { pids } = running(server);
  for (const pid of Object.values(pids)) process.kill(pid, 'SIGKILL');
  await expect.poll(() => server.output().match(/starting it again/g)?.length).toBeGreaterThanOrEqual(4);
  await expect.poll(health, { timeout: 90_000 }).toBe(200);
  await expect.poll(() => living(Object.values(running(server).pids))).toHaveLength(4);
  await signIn(server, server.admin);
});

test('a killed supervisor takes its children along, and the next start ends any that hang', async () => {
  const { api, ...others } = running(server).pids;
  process.kill(api, 'SIGSTOP');
  await server.end('SIGKILL');
  await expect.poll(() => living(Object.values(others)), { timeout: 60_000 }).toEqual([]);

  // As after a reboot, the pid that PostgreSQL wrote down is now some other process's.
  writeFileSync(join(server.dataDir, 'postgres/postmaster.pid'), `${process.pid}\n`);
  await server.start();
  expect(living([api])).toEqual([]);
  await signIn(server, server.admin);
});

test('Ctrl-C lets a request under way finish, and leaves nothing running', async () => {
  const pids = Object.values(running(server).pids);
  const headers = { 'content-type': 'application/json', expect: '100-continue' };
  const signingIn = request(`${server.url}/api/v1/session`, { method: 'POST', headers });
  await once(signingIn, 'continue');

  const ended = server.end('SIGINT');
  await expect.poll(health).toBe(0);
  const [reply] = await once(signingIn.end(JSON.stringify(server.admin)), 'response');
  expect(reply.resume().statusCode).toBe(200);
  expect(await ended).toBe(0);
  expect(living(pids)).toEqual([]);
});
