import { viewConflict } from '../../core/git/decisions.ts';
import type { Conflict } from '../../core/git/types.ts';
import { limits } from '../../proto/limits.ts';
import { type ConflictView, type Version, version } from '../../proto/stops.ts';
import { invalidField } from '../platform/input.ts';

type Contents = Pick<ConflictView, 'encoding' | Version | 'hunks' | 'parts' | 'next'>;

export interface Reading {
  /** A person's editor takes a file of any size. */
  whole: boolean;
  version?: Version;
  part?: number;
}

const size = limits.copies.partBytes;

/** Slices that join to the text again, none ending inside a character. */
function partsOf(text: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = start + size - (/[\ud800-\udbff]/.test(text[start + size - 1] ?? '') ? 1 : 0);
    parts.push(text.slice(start, end));
    start = end;
  }
  return parts.length > 0 ? parts : [''];
}

/** A conflict's versions in a size that its reader can take: whole, as hunks, or one part of one version. */
export function contentsOf(conflict: Conflict, reading: Reading): Contents {
  const { encoding, hunks, ...versions } = viewConflict(conflict);
  const { before, changed, release, merged } = versions;
  const submit = `Call submit_resolution with the whole file as \`content\`${encoding === 'base64' ? ', and `encoding: "base64"`' : ''}.`;
  if (reading.whole) return { encoding, before, changed, release, merged, hunks, next: submit };

  const split = new Map(version.options.map((name) => [name, partsOf(versions[name] ?? '')]));
  const parts = Object.fromEntries([...split].map(([name, { length }]) => [name, length]));
  if (reading.version) {
    const text = split.get(reading.version)?.[(reading.part ?? 1) - 1];
    if (text === undefined) throw invalidField('part', `That version has ${parts[reading.version]} parts.`);
    return { encoding, [reading.version]: versions[reading.version] == null ? null : text, parts, next: submit };
  }
  if (reading.part) throw invalidField('version', 'Name the version to read a part of.');
  if ([before, changed, release].every((text) => (text?.length ?? 0) <= size)) {
    // The three sides say all, but for a file that is to be fixed as it now stands.
    return { encoding, before, changed, release, ...(conflict.kind === 'tests' && { merged }), next: submit };
  }
  const inParts = 'call get_conflict with `version` and `part`';
  if (hunks.length === 0 || JSON.stringify(hunks).length > 3 * size) {
    return { encoding, parts, next: `The file is large: ${inParts}. ${submit}` };
  }
  const next = `The file is large. Call submit_resolution with \`hunks\`, the text that replaces each one. To read more, ${inParts}.`;
  return { encoding, hunks, parts, next };
}
