import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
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
    return state === 'Z' ? undefined : `${boot}+${fields[18]}`;
  } catch {
    return undefined;
  }
}

/** Ends what a killed supervisor left running on this data folder, and nothing that merely has the same pid now. */
export async function endOrphans(last: Running | undefined): Promise<void> {
  for (const [name, pid] of Object.entries(last?.pids ?? {})) {
    const birth = last?.births[name];
    while (birth && birthOf(pid) === birth) {
      process.kill(-pid, 'SIGKILL');
      await sleep(20);
    }
  }
}
