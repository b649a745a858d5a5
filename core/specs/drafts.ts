import { setImmediate } from 'node:timers/promises';
import { isRefusal, messageOf } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { unreadable } from './document.ts';
import { namesOf } from './names.ts';
import type { Operation, Skipped, SpecContext } from './operation.ts';
import type { SearchEntry } from './search/entry.ts';

const SLICE_MS = 15;

/** An operation before it is named, which takes knowing all the others. */
export interface Draft {
  operation: Omit<Operation, 'name'>;
  entry: SearchEntry;
}

export interface Compiled {
  operations: Operation[];
  /** One for each operation, in the same order. */
  entries: SearchEntry[];
  skipped: Skipped[];
}

/** A spec's operations, compiled as they are asked for. */
export interface Compiling {
  /** Of them all, also of those that will be skipped. */
  keys: string[];
  parts: AsyncGenerator<Compiled>;
}

interface Source {
  key: string;
  operationId?: string;
  draft(): Draft;
}

const noneYet = (): Compiled => ({ operations: [], entries: [], skipped: [] });

/** Drafts and names each operation, and says why of those that fail. It pauses after each part, so specs take turns. */
async function* partsOf(sources: Source[], vendor: string): AsyncGenerator<Compiled> {
  const names = namesOf(sources, vendor);
  let part = noneYet();
  let [inputs, usable] = [0, 0];
  let firstSkipped: Skipped | undefined;
  let pausedAt = performance.now();
  const deadline = pausedAt + limits.specs.compileMs;
  for (const [index, { draft, ...source }] of sources.entries()) {
    try {
      const { operation, entry } = draft();
      inputs += Object.keys(operation.inputSchema.properties).length;
      usable++;
      part.operations.push({ name: names[index] ?? '', ...operation });
      part.entries.push(entry);
    } catch (error) {
      const reason = isRefusal(error) ? error.message : `It is malformed (${messageOf(error)}).`;
      part.skipped.push({ ...source, reason });
      firstSkipped ??= { ...source, reason };
    }
    if (performance.now() - pausedAt < SLICE_MS) continue;
    if (inputs > limits.specs.inputs || pausedAt > deadline) {
      throw unreadable('The spec is too large to compile. Give the part of it that you need.');
    }
    yield part;
    await setImmediate();
    part = noneYet();
    pausedAt = performance.now();
  }
  if (usable === 0) {
    const why = firstSkipped
      ? `None of the spec's operations can be used. ${firstSkipped.key}: ${firstSkipped.reason}`
      : 'The spec has no operations.';
    throw unreadable(`${why} Give another spec, or docs.`, { skipped: sources.length });
  }
  yield part;
}

export function collect(sources: Source[], { vendor }: SpecContext): Compiling {
  if (sources.length > limits.specs.operations) {
    throw unreadable(
      `The spec has more than ${limits.specs.operations} operations. Give the part of it that you need.`,
    );
  }
  const distinct = new Map(sources.map((source) => [source.key, source]));
  return { keys: [...distinct.keys()], parts: partsOf([...distinct.values()], vendor) };
}
