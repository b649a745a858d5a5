import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../proto/errors.ts';
import { second } from '../../proto/limits.ts';
import type { Running } from '../data/folder.ts';

/** Signals a process, or a group by its negative id, which may be gone already. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {}
}

/** When a living process started, in the system's own terms. */
export function birthOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux')
      return execFileSync('ps', ['-o', 'lstart=', '-p', `${pid}`], { encoding: 'utf8' });
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    const [threads, started] = [Number(fields[16]), fields[18]];
    // The state is the main thread's. Ports and locks are held until the last thread has ended.
    return state === 'Z' && threads <= 1 ? undefined : `${boot}+${started}`;
  } catch {
    return undefined;
  }
}

/** Ends what a killed supervisor left running on this data folder, and nothing that merely has the same pid now. */
export async function endOrphans(last: Running | undefined, patienceMs = 30 * second): Promise<void> {
  for (const [name, pid] of Object.entries(last?.pids ?? {})) {
    const birth = last?.births[name];
    const patience = AbortSignal.timeout(patienceMs);
    while (birth && birthOf(pid) === birth) {
      if (patience.aborted)
        throw new Refusal(
          'unavailable',
          `The last run's ${name} (process ${pid}) does not end. End it, and try again.`,
        );
      signal(-pid, 'SIGKILL');
      await sleep(20);
    }
  }
}
