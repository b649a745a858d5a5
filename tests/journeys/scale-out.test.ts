import { afterAll, expect, inject, test } from 'vitest';
import { agentWith, newPerson } from '../support/callers.ts';
import { graftWith } from '../support/command.ts';
import { divergeFrom, giteaFork, RESOLVED } from '../support/forks.ts';
import { sql, startGraft } from '../support/graft.ts';
import { withNotes } from '../support/notes-vendor.ts';
import { startOutsideServers } from '../support/outside-servers.ts';
import { scratchFolder } from '../support/scratch.ts';

const gitea = inject('gitea');
const outside = await startOutsideServers();
const env = {
  ...outside.env,
  GRAFT_URL: inject('graft').url,
  GRAFT_SECRET_KEY: 'the one key that every process shares',
  GRAFT_ALLOW_HOSTS: gitea.host,
  GRAFT_RATE_LIMIT: '60',
};
// Each has a data folder of its own, and all three race to migrate the empty database.
const processes = await Promise.all(['api', 'api', 'worker'].map((only) => startGraft({ env, only })));
const [first, second, worker] = processes;
afterAll(async () => {
  await Promise.all(processes.map(({ stop }) => stop()));
  await outside.stop();
});

test('a sync that one worker began is finished by another, which has none of its files', async () => {
  const { agent, fork, settled, resolve, pullRequests } = await giteaFork(first, gitea);
  divergeFrom(fork);
  const { copyId } = await agent.call('track_change', { repo: fork.repo });
  const [waiting, successor] = await Promise.all([settled(copyId), startGraft({ env, only: 'worker' })]);
  processes.push(successor);
  expect(waiting.state).toBe('waiting');
  await worker.crash();
  expect(await resolve(copyId, RESOLVED)).toMatchObject({ id: waiting.id, state: 'moved' });
  expect(await pullRequests()).toHaveLength(1);
  await worker.start();
});

test('a tool acquired through one API is announced and runs on the other, until the token is revoked', async () => {
  const { person, agent, acquire } = await withNotes(first);
  const there = agentWith(second, agent.token);
  let announced = false;
  await there.onToolsChanged(() => {
    announced = true;
  });
  expect(await there.toolNames()).not.toContain('notes__list_labels');

  await acquire({ operation: 'listLabels' });
  await expect.poll(() => announced).toBe(true);
  expect(await there.call('notes__list_labels')).toMatchObject({ data: ['red'] });

  await person.call(`DELETE /agents/${agent.id}`);
  expect((await there.rest.send('POST /tools/notes/list_labels/run', {})).body.error).toBe('revoked');
  await Promise.all([agent.close(), there.close()]);
});

test('a card that one API opened is answered through the other', async () => {
  const { agent, connectionId } = await withNotes(first);
  // Consent needs the address in GRAFT_URL, which neither of these processes has.
  await sql(first, "update token set grant_id = 'a chat', trusted = true where agent_id = $1", [agent.id]);
  const { actionId } = await agent.call('acquire', { connectionId, goal: 'Labels', operation: 'listLabels' });
  const { nonce } = await agent.call('open_card', { actionId });
  const [there, click] = [agentWith(second, agent.token), { actionId, nonce, choice: 'allow' }];
  expect((await there.call('answer_card', click)).state).toBe('answered');
  expect((await agent.tool('answer_card', click)).error).toBe('wrong_state');
  await Promise.all([agent.close(), there.close()]);
});

test('both APIs count against one rate limit', async () => {
  const { token } = await (await newPerson(second)).newAgent();
  const callers = [first, second].map((api) => agentWith(api, token).rest);
  const replies = await Promise.all(Array.from({ length: 100 }, (_, at) => callers[at % 2].send('GET /tools/search')));
  expect(replies.filter(({ status }) => status === 200)).toHaveLength(60);
  expect(replies.filter(({ status }) => status === 429)).toHaveLength(40);
});

test('a worker with the wrong API key says so and stops', async () => {
  const graft = graftWith({ ...worker.settings, GRAFT_DATA_DIR: scratchFolder(), TEMPORAL_API_KEY: 'wrong' });
  expect(await graft('serve', '--only', 'worker')).toMatchObject({
    code: 1,
    err: expect.stringContaining('TEMPORAL_API_KEY'),
  });
});
