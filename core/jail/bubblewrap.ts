import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { dirname } from 'node:path';
import type { Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../../proto/limits.ts';
import { Log } from './log.ts';
import type { Toolchains } from './toolchains.ts';
import type { Limit } from './verdict.ts';
import { type JailLimits, watchDisk, watchProcesses } from './watch.ts';

/** Root with no capabilities still owns /proc/sys and /dev, and no process limit binds it. So its jails run as nobody. */
export const NOBODY = process.getuid?.() === 0 ? 65_534 : undefined;

export interface Confinement {
  toolchains: Toolchains;
  /** Folders and files of this machine, by where the jail sees them. */
  readable: Record<string, string>;
  writable: Record<string, string>;
  argv: string[];
  /** A named pipe for the output. Node's own pipes are sockets, which a script cannot open as /dev/stdout. */
  pipe: string;
  allowed: JailLimits;
  timeMs: number;
  signal?: AbortSignal;
}

export type Ending = { log: string } & (
  | { ended: 'exited'; exitCode: number }
  | { ended: 'stopped'; limit: Limit }
  | { ended: 'never_started' }
);

/**
 * Sets the kernel's limits, reports on descriptor 4 that the jail stands, and becomes the program. The first process
 * is bound to die with the worker only once it sleeps, so the report waits for that, and the worker must still answer.
 */
const entrance = ({ processes, diskBytes }: JailLimits) => {
  const threads = processes * limits.jail.threadsPerProcess;
  return `while read -r _ _ state _ </proc/1/stat && [ "$state" != S ]; do :; done
echo >&4 && read -r _ <&4 || exit; exec 3>&- 4>&-; umask 022
{ ulimit -u ${threads} || ulimit -p ${threads}; ulimit -c 0; ulimit -f ${Math.ceil(diskBytes / 256)}
echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; exec "$@"`;
};

function argumentsFor(bwrap: string, { toolchains, readable, writable, argv, allowed }: Confinement): string[] {
  const mounts = [
    ...toolchains.visible.map((path) => ['--ro-bind-try', path, path]),
    ...toolchains.masked.map((path) => ['--tmpfs', path]),
    ...Object.entries(toolchains.links).map(([path, target]) => ['--symlink', target, path]),
    ...Object.entries(readable).map(([inside, outside]) => ['--ro-bind-try', outside, inside]),
    ...Object.entries(writable).map(([inside, outside]) => ['--bind', outside, inside]),
  ].sort((a, b) => String(a.at(-1)).length - String(b.at(-1)).length);
  const ownUser = ['--unshare-user', '--disable-userns'];
  const setpriv = [toolchains.find('setpriv') ?? '/usr/bin/setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`];
  const leaveRoot = [
    ...['--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID', '--', ...setpriv, '--clear-groups', '--inh-caps=-all'],
    ...[bwrap, ...ownUser, '--dev-bind', '/', '/'],
  ];
  return [
    ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...['--hostname', 'jail', '--die-with-parent', '--new-session', '--info-fd', '3', '--cap-drop', 'ALL'],
    ...['--proc', '/proc', '--dev', '/dev'],
    ...['--perms', '1777', '--size', String(limits.jail.sharedMemoryBytes), '--tmpfs', '/dev/shm'],
    // Left to itself, bubblewrap makes a mount's parents for their owner alone.
    ...mounts.flatMap((mount) => ['--dir', dirname(String(mount.at(-1))), ...mount]),
    ...['/', '/dev', ...toolchains.masked].flatMap((path) => ['--remount-ro', path]),
    ...(NOBODY ? leaveRoot : ownUser),
    ...['--', '/bin/sh', '-c', entrance(allowed), 'sh', ...argv],
  ];
}

/** The first process of a jail ends only after all the others, and Graft must not read a checkout before then. */
async function emptied(pid: number): Promise<void> {
  while (/^State:\s+[^ZX\s]/m.test(await readFile(`/proc/${pid}/status`, 'latin1').catch(() => ''))) await sleep(1);
}

/** Runs a program in a jail of its own, which has no network and ends when this process does. */
export async function confine(bwrap: string, confinement: Confinement): Promise<Ending> {
  const { allowed, writable, pipe, timeMs, signal } = confinement;
  signal?.throwIfAborted();
  const output = new Socket({ fd: openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  const written = openSync(pipe, 'w');
  const child = spawn(bwrap, argumentsFor(bwrap, confinement), {
    env: {},
    cwd: '/',
    stdio: ['ignore', written, written, 'pipe', 'pipe'],
  });
  closeSync(written);
  const [info, entered] = child.stdio.slice(3) as [Readable, Duplex];
  const drained = once(output, 'close');
  const closed = once(child, 'close');
  const first = text(info).then((json) => Number(/"child-pid": *(\d+)/.exec(json)?.[1]));
  const started = new Promise<boolean>((resolve) => {
    entered.once('data', () => entered.write('\n', () => resolve(true)));
    for (const end of ['error', 'close']) entered.on(end, () => resolve(false));
  });

  const log = new Log();
  const over = new AbortController();
  let limit: Limit | undefined;
  const kill = () =>
    void first.then((pid) => pid && !over.signal.aborted && process.kill(pid, 'SIGKILL')).catch(() => {});
  const stop = (hit: Limit) => {
    if (limit) return;
    limit = hit;
    kill();
  };
  output.on('data', (chunk: Buffer) => {
    log.add(chunk);
    if (log.bytes > allowed.outputBytes) stop('output');
  });
  const timer = setTimeout(stop, timeMs, 'time');
  signal?.addEventListener('abort', kill, { signal: over.signal });
  // Until the jail stands, its first process still has this machine's /proc.
  Promise.all([first, started])
    .then(([pid]) =>
      Promise.race([
        watchProcesses(pid, allowed, over.signal),
        watchDisk(Object.values(writable), allowed, over.signal),
      ]),
    )
    .then(stop, kill);

  const [exitCode] = (await closed.finally(() => {
    clearTimeout(timer);
    over.abort();
  })) as [number | null];
  await Promise.all([emptied(await first), drained]);
  signal?.throwIfAborted();
  if (limit) return { ended: 'stopped', limit, log: log.text() };
  if (!(await started)) return { ended: 'never_started', log: log.text() };
  return { ended: 'exited', exitCode: exitCode ?? 137, log: log.text() };
}
