import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import { limits } from '../../proto/limits.ts';
import { isTelling } from './patches.ts';
import { isTestFile } from './test-files.ts';
import { testKeysOf, testLinesOf } from './test-settings.ts';

interface File {
  path: string;
  content: Buffer;
}

/** A side is missing where it has no such file, and `resolved` when the resolution deletes it. */
export interface Rewrite {
  before?: File;
  changed?: File;
  release?: File;
  resolved?: File;
}

const SIDES = ['before', 'changed', 'release', 'resolved'] as const;

function tally(lines: readonly string[]): (line: string) => number {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => counts.get(line) ?? 0;
}

/** How the lines go beyond the two sides' combined, if they do. Only what the change itself removed may be missing. */
function beyondCombining([before = [], changed = [], release = [], resolved = []]: string[][]): string | undefined {
  const parts = diffArrays(release, resolved, { maxEditLength: limits.git.combinedLines });
  if (!parts) return "differs from the release's in too many lines";
  const added = parts.flatMap((part) => (part.added ? part.value : []));
  const removed = parts.flatMap((part) => (part.removed ? part.value : []));
  const [was, ours, gained, lost] = [tally(before), tally(changed), tally(added), tally(removed)];
  const theirs = tally(release);
  const quote = (line: string) => `"${line.trim().slice(0, 120)}"`;

  // Nor may a line that both sides have be repeated: one more `return` could skip a test.
  const foreign = added.find(
    (line) =>
      gained(line) > Math.min(ours(line), Math.max(0, ours(line) - Math.min(was(line), theirs(line))) + lost(line)),
  );
  if (foreign !== undefined) return `adds a line that is not the change's: ${quote(foreign)}`;
  const missing = removed.find(
    (line) => lost(line) > Math.max(0, was(line) - ours(line)) + (isTelling(line) ? 0 : gained(line)),
  );
  if (missing !== undefined) return `leaves out or moves a line of the release: ${quote(missing)}`;
  let from = 0;
  for (const line of added.filter(isTelling)) {
    from = changed.indexOf(line, from) + 1;
    if (from === 0) return `puts the change's lines in another order, at ${quote(line)}`;
  }
  return undefined;
}

const linesIn = (text = '') =>
  text
    .replace(/^\xef\xbb\xbf/, '')
    .split(/\r?\n/)
    .filter((line) => line.trim());

/**
 * Why a resolution needs the person's approval, if it does. In tests, their configuration and CI files, a resolver
 * may combine the two sides' lines and keep the release's; anything more could make the tests say nothing.
 */
export function whyApproval(rewrite: Rewrite, testCommands: readonly string[] = []): string | undefined {
  const { changed, release, resolved } = rewrite;
  const paths = [release?.path, changed?.path].filter((path) => path !== undefined);
  const texts = SIDES.map((side) => rewrite[side]?.content.toString('latin1'));
  const all = resolved ? [resolved.path, ...paths] : paths;
  const settingsIn = (path: string) => texts.map((text = '') => testLinesOf(path, text, testCommands) ?? []);
  const matters = (path: string) =>
    isTestFile(path, testCommands) || testKeysOf(path, [], []) || settingsIn(path).flat().length > 0;
  const path = all.find(matters);
  if (path === undefined) return undefined;
  if (resolved && !paths.includes(resolved.path))
    return `It moves ${paths[0]} to ${resolved.path}, which bears on the tests.`;

  if (isTestFile(path, testCommands)) {
    const fault = beyondCombining(texts.map(linesIn));
    return fault && `${path} belongs to the tests or CI, and the resolution ${fault}.`;
  }
  const keys = testKeysOf(
    path,
    SIDES.map((side) => rewrite[side]?.content),
    testCommands,
  );
  if (keys) {
    const [was, ours, theirs, result] = keys;
    if (!result) return `${path} can no longer be read, so its test settings cannot be checked.`;
    const key = [...new Set([...(theirs?.keys() ?? []), ...result.keys()])].find((name) => {
      const is = (side?: Map<string, unknown>, other = result) => isDeepStrictEqual(side?.get(name), other.get(name));
      return !is(theirs) && !(is(ours) && is(was, theirs ?? new Map()));
    });
    return key && `It changes "${key}" in ${path}, which bears on the tests, from what the release has.`;
  }
  const fault = beyondCombining(settingsIn(path).map((lines) => linesIn(lines.join('\n'))));
  return fault && `In the test settings of ${path}, the resolution ${fault}.`;
}
