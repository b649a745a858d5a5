import { openSpec } from '../../core/specs/read.ts';

/** A whole spec, compiled in this thread. */
export async function readSpec(request, send) {
  const parts = await Array.fromAsync((await openSpec(request, send)).parts);
  const all = (name) => parts.flatMap((part) => part[name]);
  return { operations: all('operations'), entries: all('entries'), skipped: all('skipped') };
}
