import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { signal } from '../../../cli/serve/orphans.ts';
import { allow } from '../../support/callers.ts';
import { healthOf, running, sql, startGraft, withTemporal } from '../../support/graft.ts';
import { startNotes } from '../../support/notes-vendor.ts';
import { seeded, unreliable } from './faults.ts';
import { kinds } from './jobs.ts';

const mix = ['sync', 'write', 'read', 'connect', 'write', 'sync that fails its tests', 'write', 'read'];
const LANES = 8;
const FAULT_RATE = 0.06;

/** The four processes in a drawn order, then all at once, and so on. */
function* victims(random: () => number) {
  for (;;) {
    const left = ['api', 'worker', 'temporal', 'postgres'];
    while (left.length > 0) yield left.splice(Math.floor(random() * left.length), 1)[0];
    yield 'all';
  }
}

/** Runs a mix of jobs on a Graft of its own while processes are killed and the vendor and the forge misbehave. */
export async function soak({ jobs, kills, seed, gitea }) {
  const [graft, notes] = await Promise.all([startGraft({ env: { GRAFT_ALLOW_HOSTS: gitea.host } }), startNotes()]);
  onTestFinished(() => graft.stop());
  const fronts = await Promise.all([notes, gitea].map(({ url }, at) => unreliable(url, seeded(`${seed}:${at}`))));
  for (const front of fronts) {
    onTestFinished(front.close);
    await allow(graft, front.url);
  }
  const [vendor, forge] = fronts;
  const gaveUp = [];
  const world = {
    ...{ graft, vendor, received: notes.received, gitea: { ...gitea, url: forge.url } },
    gaveUp: (work) => expect(gaveUp.push(work), JSON.stringify(work)).toBeLessThan(jobs),
  };
  const waiting = [];
  while (waiting.length < jobs) {
    waiting.push(...(await Promise.all(mix.slice(0, jobs - waiting.length).map((kind) => kinds[kind](world)))));
  }

  const random = seeded(seed);
  const next = victims(random);
  const killed = {};
  async function kill() {
    await sleep(random() * 1500);
    const victim = next.next().value;
    killed[victim] = (killed[victim] ?? 0) + 1;
    const pid = running(graft).pids[victim];
    if (victim === 'all') await graft.crash().then(graft.start);
    else signal(pid, 'SIGKILL');
    await expect.poll(() => running(graft).pids[victim] ?? (victim === 'all' ? 0 : pid)).not.toBe(pid);
    await expect.poll(() => healthOf(graft), { timeout: 120_000, interval: 200 }).toBe(200);
  }

  // Kills are spread over the jobs, and a job that is due one starts as the one before it has been survived.
  const checks = [];
  let killing = Promise.resolve();
  const queue = waiting.entries();
  async function lane() {
    for (const [at, run] of queue) {
      const before = killing;
      if ((at * kills) % jobs < kills) killing = killing.then(kill);
      if (killing !== before) await before;
      checks.push(await run());
    }
  }
  const began = Date.now();
  for (const front of fronts) front.rate = FAULT_RATE;
  await Promise.all(Array.from({ length: LANES }, lane));
  await killing;
  for (const front of fronts) front.rate = 0;
  const seconds = Math.round((Date.now() - began) / 1000);

  for (const check of checks) await check();
  const unfinished = `select id from job where status not in ('succeeded', 'failed') union select id from sync where state = 'running'`;
  await expect.poll(() => sql(graft, unfinished), { timeout: 120_000, interval: 500 }).toEqual([]);
  const query = 'ExecutionStatus in ("Failed", "TimedOut") and WorkflowType != "reconcile"';
  expect((await withTemporal(graft, ({ workflow }) => workflow.count(query))).count, 'failed workflows').toBe(0);
  return { checked: checks.length, seconds, killed, faults: vendor.injected + forge.injected, gaveUp };
}
