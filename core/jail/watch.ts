import { execFile } from 'node:child_process';
import { readdir, readFile, statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../../proto/limits.ts';
import type { Limit } from './verdict.ts';

export type JailLimits = Record<
  'installMs' | 'testMs' | 'memoryBytes' | 'processes' | 'diskBytes' | 'outputBytes',
  number
>;

/** Memory that a process holds itself, leaving out mapped files, which the kernel can take back. */
async function memoryOf(statusFile: string): Promise<number> {
  const status = await readFile(statusFile, 'latin1').catch(() => '');
  return [...status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)].reduce(
    (sum, [, kB]) => sum + Number(kB) * 1024,
    0,
  );
}

/** Resolves once the jail whose first process is `pid` has too many processes or too much memory. */
export async function watchProcesses(pid: number, allowed: JailLimits, signal: AbortSignal): Promise<Limit> {
  const proc = `/proc/${pid}/root/proc`;
  for (;;) {
    await sleep(limits.jail.watchMs, undefined, { signal });
    const pids = (await readdir(proc).catch(() => [])).filter((name) => /^\d+$/.test(name));
    if (pids.length > allowed.processes) return 'processes';
    const sizes = await Promise.all(pids.map((inner) => memoryOf(`${proc}/${inner}/status`)));
    if (sizes.reduce((sum, size) => sum + size, 0) > allowed.memoryBytes) return 'memory';
  }
}

// du also fails when a file vanishes under it, and still gives its total.
export const sizeOf = (folders: string[], signal?: AbortSignal) =>
  new Promise<number>((resolve) => {
    execFile('du', ['-skc', '--', ...folders], { signal, env: { PATH: '/usr/bin:/bin' } }, (_error, output) =>
      resolve(Number(/(\d+)\s+total\s*$/.exec(output)?.[1] ?? 0) * 1024),
    );
  });

/**
 * Resolves once the folders are too large, or their disk is being filled to the brim.
 * Adding up a tree is slow, so that waits until the disk has lost enough space for the limit to be in reach.
 */
export async function watchDisk(folders: string[], allowed: JailLimits, signal: AbortSignal): Promise<Limit> {
  const freeSpace = async () => (await Promise.all(folders.map((it) => statfs(it)))).map((it) => it.bavail * it.bsize);
  let before = await freeSpace();
  let lost = 0;
  for (;;) {
    await sleep(limits.jail.watchMs, undefined, { signal });
    const now = await freeSpace();
    const losses = now.map((free, at) => Math.max(0, (before[at] ?? free) - free));
    if (now.some((free, at) => free < limits.jail.diskReserveBytes && losses[at])) return 'disk';
    before = now;
    lost += Math.max(...losses);
    if (lost < allowed.diskBytes / 8) continue;
    lost = 0;
    if ((await sizeOf(folders, signal)) > allowed.diskBytes) return 'disk';
  }
}
