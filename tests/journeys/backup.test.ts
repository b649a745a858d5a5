import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { signIn } from '../support/callers.ts';
import { graftWith } from '../support/command.ts';
import { divergeFrom, giteaFork, RESOLVED } from '../support/forks.ts';
import { sql, startGraft } from '../support/graft.ts';
import { withNotes } from '../support/notes-vendor.ts';
import { scratchFolder } from '../support/scratch.ts';

const gitea = inject('gitea');
const refusal = (words: string) => ({ code: 1, err: expect.stringContaining(words) });

test('what waited at a backup goes on after a restore onto an empty folder and a change of key', async () => {
  const server = await startGraft({ env: { GRAFT_ALLOW_HOSTS: gitea.host } });
  onTestFinished(() => server.stop());
  const [notes, owner] = await Promise.all([withNotes(server), giteaFork(server, gitea)]);
  const request = { connectionId: notes.connectionId, goal: 'labels', operation: 'listLabels' };
  const job = await notes.agent.call('acquire', request);
  divergeFrom(owner.fork);
  const { copyId } = await owner.agent.call('track_change', { repo: owner.fork.repo });
  expect([job.status, (await owner.settled(copyId)).state]).toEqual(['awaiting_approval', 'waiting']);

  const file = join(scratchFolder(), 'a backup');
  const original = graftWith(server.settings);
  expect((await original('backup', file)).code).toBe(0);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(await original('backup', file)).toMatchObject(refusal('already exists'));
  expect(await original('restore', file)).toMatchObject(refusal('already holds data'));
  expect(await original('rotate-key')).toMatchObject(refusal('Graft is running'));
  const oldKey = readFileSync(join(server.dataDir, 'secret.key'), 'utf8');
  await server.stop();

  // The folder is gone. It comes back under the same name and port, so that the same agents can call it.
  const cut = join(scratchFolder(), 'cut short');
  writeFileSync(cut, readFileSync(file).subarray(0, -2000));
  expect(await original('restore', cut)).toMatchObject(refusal('Nothing was restored'));
  expect(await original('restore', import.meta.filename)).toMatchObject(refusal('is not a backup'));
  expect((await original('restore', file)).code).toBe(0);
  expect((await original('rotate-key')).code).toBe(0);
  const withOldKey = graftWith({ ...server.settings, GRAFT_SECRET_KEY: oldKey });
  expect(await withOldKey('serve')).toMatchObject(refusal('The secret key is not the one'));
  await server.start();

  await (await signIn(server, notes.person)).answer(job.actionId);
  const status = async () => (await notes.agent.call('acquire_status', { jobId: job.jobId })).status;
  await expect.poll(status, { timeout: 60_000 }).toBe('succeeded');
  expect(notes.vendor.received.at(-1).headers.authorization).toBe(`Bearer ${notes.secret}`);
  expect(await owner.resolve(copyId, RESOLVED)).toMatchObject({ state: 'moved' });
  expect(await owner.pullRequests()).toHaveLength(1);

  await sql(server, "insert into migration (name) values ('29990101T000000-from-the-future')");
  await Promise.all([notes.agent.close(), owner.agent.close()]);
  await server.end();
  expect(await original('serve')).toMatchObject(refusal('written by a newer Graft'));
}, 240_000);

test('a command on a folder where Graft never ran says so, and leaves it empty', async () => {
  const folder = scratchFolder();
  const graft = graftWith({ PATH: process.env.PATH, GRAFT_DATA_DIR: folder });
  expect(await graft('backup', join(folder, 'backup'))).toMatchObject(refusal(`There is no Graft in ${folder}`));
  expect(readdirSync(folder)).toEqual([]);
});
