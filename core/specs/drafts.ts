import { isRefusal, messageOf } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { unreadable } from './document.ts';
import { namesOf } from './names.ts';
import type { Operation, Skipped, SpecContext } from './operation.ts';
import type { SearchEntry } from './search/entry.ts';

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

/** Drafts and names each operation, and says why of those that fail. */
export function collect(sources: Source[], { vendor }: SpecContext): Compiled {
  if (sources.length > limits.specs.operations) {
    throw unreadable(
      `The spec has more than ${limits.specs.operations} operations. Give the part of it that you need.`,
    );
  }
  const drafts: Draft[] = [];
  const skipped: Skipped[] = [];
  for (const { draft, ...source } of new Map(sources.map((one) => [one.key, one])).values()) {
    try {
      drafts.push(draft());
    } catch (error) {
      skipped.push({ ...source, reason: isRefusal(error) ? error.message : `It is malformed (${messageOf(error)}).` });
    }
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
