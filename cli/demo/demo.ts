import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEnvironment } from '../../proto/environment.ts';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { freePort, loopback, requireFreePort } from '../serve/ports.ts';
import { playAcquiring } from './acquiring.ts';
import { playCarrying } from './carrying.ts';
import { gatherCast } from './cast.ts';
import { createFork } from './fork.ts';
import { gitHost } from './git-host.ts';
import { helpdesk } from './helpdesk.ts';
import { onLoopback } from './loopback.ts';
import { say } from './narration.ts';
import { ThrowawayGraft } from './throwaway-graft.ts';

async function choosePort(): Promise<number> {
  const { GRAFT_PORT } = process.env;
  if (!GRAFT_PORT?.trim()) return freePort();
  const port = readEnvironment({ GRAFT_PORT }).GRAFT_PORT;
  await requireFreePort(loopback, port);
  return port;
}

function newFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), 'graft-demo-'));
  } catch (error) {
    const next = 'Set TMPDIR to a folder that you can write.';
    throw new Refusal('unavailable', `Cannot make the demo's folder (${messageOf(error)}). ${next}`);
  }
}

/** Ctrl-C, a closed terminal or a closed pipe. Each must leave time to clean up, however often it comes. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => controller.abort());
  process.stdout.on('error', () => controller.abort());
  return controller.signal;
}

/** Plays both jobs on a Graft of its own, and gives the exit code. */
export async function demo({ yes }: { yes?: boolean }): Promise<number> {
  const signal = interruption();
  const interrupted = once(signal, 'abort');
  const port = await choosePort();
  const vendor = await onLoopback(createServer(helpdesk()));
  const folder = newFolder();
  const repositories = join(folder, 'git');
  const host = await onLoopback(createServer(gitHost(repositories)));
  const graft = new ThrowawayGraft(folder, port, [vendor.host, host.host]);
  let failed = false;

  /** One job's failure does not keep the other from playing. */
  function tellFailure(error: unknown): void {
    signal.throwIfAborted();
    failed = true;
    say.failure(messageOf(error));
  }

  async function play(): Promise<void> {
    say.heading('Graft demo');
    say.plain('A scripted agent does both jobs over MCP, against a helpdesk and a git host on this machine.');
    say.plain(`Starting a throw-away Graft, with its PostgreSQL and Temporal, in ${folder}…`);
    const [fork] = await Promise.all([createFork(repositories, `http://${host.host}`), graft.ready()]);
    const cast = await gatherCast(graft, { yes });
    say.heading(yes ? 'Its console, while the demo runs' : 'Sign in to its console, where the agent will ask you');
    say.plain(`Address   ${graft.url}\nEmail     ${graft.account.email}\nPassword  ${graft.account.password}`);

    await playAcquiring(cast, `http://${vendor.host}`).catch(tellFailure);
    await playCarrying(cast, fork).catch(tellFailure);

    say.heading(failed ? 'The demo did not finish.' : 'That was both jobs.');
    say.plain('To connect an agent of your own, run `graft serve` (`npm start` in a checkout).');
    if (yes) return;
    say.plain(`Look around at ${graft.url}/agents\nCtrl-C stops the demo and deletes its data.`);
    await interrupted;
  }

  try {
    await Promise.race([interrupted, graft.run(), play()]);
    if (signal.aborted) say.heading('Stopping, and deleting the data…');
    return failed || (yes && signal.aborted) ? 1 : 0;
  } finally {
    await graft.stop();
    vendor.close();
    host.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
