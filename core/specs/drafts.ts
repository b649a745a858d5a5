import { setImmediate } from 'node:timers/promises';
import { isRefusal, messageOf } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { unreadable } from './document.ts';
import { namesOf } from './names.ts';
import type { Operation, Skipped, SpecContext } from './operation.ts';
import type { SearchEntry } from './search/entry.ts';

const SLICE_MS = 20;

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

interface Source {
  key: string;
  operationId?: string;
  draft(): Draft;
}

/** Drafts and names each operation, and says why of those that fail. It pauses often, so the process keeps answering. */
export async function collect(sources: Source[], { vendor }: SpecContext): Promise<Compiled> {
  if (sources.length > limits.specs.operations) {
    throw unreadable(
      `The spec has more than ${limits.specs.operations} operations. Give the part of it that you need.`,
    );
  }
  const drafts: Draft[] = [];
  const skipped: Skipped[] = [];
  let inputs = 0;
  let pausedAt = performance.now();
  const deadline = pausedAt + limits.specs.compileMs;
  for (const { draft, ...source } of new Map(sources.map((one) => [one.key, one])).values()) {
    try {
      const drafted = draft();
      inputs += Object.keys(drafted.operation.inputSchema.properties).length;
      drafts.push(drafted);
    } catch (error) {
      skipped.push({ ...source, reason: isRefusal(error) ? error.message : `It is malformed (${messageOf(error)}).` });
    }
    if (performance.now() - pausedAt < SLICE_MS) continue;
    if (inputs > limits.specs.inputs || pausedAt > deadline) {
      throw unreadable('The spec is too large to compile. Give the part of it that you need.');
    }
    await setImmediate();
    pausedAt = performance.now();
  }
  const names = namesOf(
    drafts.map(({ operation }) => operation),
    vendor,
  );
  return {
    operations: drafts.map(({ operation }, index) => ({ name: names[index] ?? '', ...operation })),
    entries: drafts.map(({ entry }) => entry),
    skipped,
  };
}
