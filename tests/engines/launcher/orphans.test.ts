import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { birthOf, endOrphans } from '../../../cli/serve/orphans.ts';
import { loopback, requireFreePort } from '../../../cli/serve/ports.ts';
import { ownPort } from '../../support/loopback.ts';

/** A listening process in a group of its own, and what a supervisor would have written down of it. */
async function orphan(megabytes = 0) {
  const port = await ownPort();
  const script = `globalThis.kept = Buffer.alloc(${megabytes} * 2 ** 20, 1);
    net.createServer().listen(${port}, '${loopback}', console.log);`;
  const child = spawn(process.execPath, ['-e', script], { detached: true });
  onTestFinished(() => child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return { child, port, last: { pids: { api: child.pid }, births: { api: birthOf(child.pid) } } };
}

// Whichever thread ends last gives the memory back, and closes the port only then. Mostly that is not the main thread.
test('the port of a large orphan is free once it has been ended', { repeats: 3 }, async () => {
  const { port, last } = await orphan(300);
  await endOrphans(last);
  await expect(requireFreePort(loopback, port)).resolves.toBeUndefined();
});

test('a process that only has the same pid is left alone', async () => {
  const { port, last } = await orphan();
  await endOrphans({ ...last, births: { api: 'before a reboot' } });
  await expect(requireFreePort(loopback, port)).rejects.toThrow('already in use');
});

test('an orphan that goes just before its signal is no error', async () => {
  const { child, last } = await orphan();
  using _ = vi.spyOn(process, 'kill').mockImplementation(() => {
    child.kill('SIGKILL');
    throw new Error('kill ESRCH');
  });
  await endOrphans(last);
  expect(birthOf(child.pid)).toBeUndefined();
});

test('an orphan that will not end is named', async () => {
  const { child, last } = await orphan();
  using _ = vi.spyOn(process, 'kill').mockReturnValue(true);
  await expect(endOrphans(last, 50)).rejects.toThrow(`api (process ${child.pid})`);
});
