import { hash } from 'node:crypto';

/** What a change does, apart from where in its files. Lines are verbatim, each after its file's name and a NUL. */
export interface Patch {
  /** Equal for the same lines in the same context. */
  id: string;
  added: string[];
  removed: string[];
}

export function parsePatch(text: string): Patch {
  const essence: string[] = [];
  const added: string[] = [];
  const removed: string[] = [];
  let file = '';
  let blobs: string[] = [];
  let inHunks = false;
  for (const line of text.split('\n')) {
    if (line.startsWith('diff --git ')) [file, inHunks] = [`${line}\0`, false];
    if (line.startsWith('@@')) inHunks = true;
    else if (line.startsWith('index ')) blobs = line.split(/ |\.\./).slice(1);
    else if (file) essence.push(line);

    if (inHunks) {
      if (line[0] === '+') added.push(file + line.slice(1));
      if (line[0] === '-') removed.push(file + line.slice(1));
    } else if (line.startsWith('Binary files ')) {
      essence.push(...blobs);
      removed.push(file + blobs[0]);
      added.push(file + blobs[1]);
    } else if (/^(new|old|deleted) /.test(line)) {
      (line.startsWith('new') ? added : removed).push(`${file}mode ${line.slice(-6)}`);
    }
  }
  return { id: hash('sha256', essence.join('\n')), added, removed };
}

export const textOf = (line: string): string => line.slice(line.indexOf('\0') + 1);

/** Diffs of one edit disagree about blank lines and lone brackets. */
export const isTelling = (line: string): boolean => /[^\s{}()[\];,]/.test(line);

type Effect = Record<'added' | 'removed' | 'gained' | 'lost', Set<string>>;
const effects = new WeakMap<Patch, Effect>();

/** A patch's telling lines. `gained` and `lost` leave out those that it only moves. */
export function effectOf(patch: Patch): Effect {
  const known = effects.get(patch);
  if (known) return known;
  const telling = (lines: string[]) => new Set(lines.filter((line) => isTelling(textOf(line))));
  const [added, removed] = [telling(patch.added), telling(patch.removed)];
  const effect = { added, removed, gained: added.difference(removed), lost: removed.difference(added) };
  effects.set(patch, effect);
  return effect;
}

/** Whether `whole` adds and removes all that `part` does. */
export function covers(whole: Patch, part: Patch): boolean {
  const [{ added, removed }, { gained, lost }] = [effectOf(whole), effectOf(part)];
  if (gained.size + lost.size === 0) return part.added.length + part.removed.length > 0 && sameLines(whole, part);
  return gained.isSubsetOf(added) && lost.isSubsetOf(removed);
}

const sorted = (lines: string[]) => lines.toSorted().join('\n');
export const sameLines = (one: Patch, other: Patch): boolean =>
  one.added.length === other.added.length &&
  one.removed.length === other.removed.length &&
  sorted(one.added) === sorted(other.added) &&
  sorted(one.removed) === sorted(other.removed);

export const inverse = ({ added, removed }: Patch): Patch => ({ id: '', added: removed, removed: added });
