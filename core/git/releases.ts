import semver from 'semver';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { type Repository, short } from './repository.ts';
import type { Tag } from './types.ts';
import { compareVersions, readVersion, type Version, versionIn } from './versions.ts';

/** A line of releases stays one when upstream starts or stops writing a `v` before the number. */
const stem = (prefix: string) => prefix.replace(/(?<![a-z])v\.?$/i, '');
/** Releases under other names, after which a line that has none newer counts as given up. */
const ABANDONED_AFTER = 10;
const PREVIEW = /alpha|beta|pre|dev|next|canary|nightly|snapshot|exp|test|edge|unstable|insider|milestone|candidate/i;

/** The pattern that a tag belongs to: `v1.2.3` gives `v*`, and `pkg@1.2.3` gives `pkg@*`. */
export function patternOf(tag: string): string | undefined {
  const version = versionIn(tag);
  if (!version) return undefined;
  // A word after the number that marks no preview names a line of releases, as in `1.2-jre` or `v2.1.windows.1`.
  const [, word = '', build] = /^([._-][a-z]{3,}[._-]?)(\d[\d.]*)?$/i.exec(version.suffix) ?? [];
  return version.stable || !word || PREVIEW.test(word)
    ? `${version.prefix}*`
    : `${version.prefix}*${word}${build ? '*' : ''}`;
}

export function checkPattern(typed: string): string {
  const pattern = typed
    .trim()
    .replace(/^refs\/tags\//, '')
    .replace(/\{version\}|<version>/i, '*')
    .replace(/\*+/g, '*');
  const stars = pattern.split('*').length - 1;
  if (stars >= 1 && stars <= 4 && pattern.length <= limits.git.nameLength && !/[\s~^:?[\]\\()|$]/.test(pattern))
    return pattern;
  throw new Refusal(
    'invalid_input',
    `"${typed.slice(0, 100)}" is not a tag pattern. Write * where the version goes, as in v* or pkg@*.`,
  );
}

export function checkRange(typed: string): string {
  // Python's way of writing one is taken too.
  const range = typed
    .replace(/\s*,\s*/g, ' ')
    .trim()
    .replace(/=+/g, '=')
    .replace(/~=\s*(\d+\.\d+)(?![.\d])/g, '^$1')
    .replace(/~=/g, '~');
  if (range && range.length <= limits.git.nameLength && semver.validRange(range, { loose: false })) return range;
  throw new Refusal(
    'invalid_input',
    `"${typed.slice(0, 100)}" is not a version range. Write one such as 4.x, ^1.2 or ">=2 <3".`,
  );
}

/** Reads the version of a tag that is in the pattern. */
function readerOf(pattern: string): (name: string) => Version | undefined {
  const [, prefix = '', rest = ''] = /^(.*?)((?:\d+[._])*\*.*)$/.exec(pattern) ?? [];
  const glob = (text: string) => text.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*');
  const suffix = /(?<=\*)[^*]*[a-z][^*]*$/i.exec(rest)?.[0] ?? '';
  const spelled = /^[^*]*\*([^*\d]*[a-z][^*\d]*)\*$/i.exec(pattern)?.[1];
  const whole = new RegExp(`^${glob(pattern)}$`);
  const number = new RegExp(`^${glob(rest)}$`);
  return (name) => {
    // Text that the pattern spells out after the number is part of every release's name, not a mark of a preview.
    const bare = suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
    if (name.length > limits.git.tagLength) return undefined;
    const found = versionIn(bare);
    const inLine = found && !spelled && stem(found.prefix) === stem(prefix);
    if (inLine && number.test(name.slice(found.prefix.length))) return found;
    if (!whole.test(name)) return undefined;
    if (spelled) {
      // As in `v*.windows.*`, where a second number counts builds of the first.
      const [first = '', second = ''] = name.slice(prefix.length).split(spelled);
      const [version, build] = [readVersion(first, prefix), readVersion(second)];
      if (version && build) return { ...version, later: build.numbers, stable: version.stable && build.stable };
    }
    return (
      readVersion(bare.slice(prefix.length), prefix) ??
      (rest.startsWith('*') && rest !== '*' && !suffix ? found : undefined)
    );
  };
}

interface Release {
  tag: Pick<Tag, 'name'>;
  version: Version;
}

const inRange = ({ numbers: [major = 0, minor = 0, patch = 0] }: Version, range?: string) =>
  !range || semver.satisfies(`${major}.${minor}.${patch}`, range);

/** The highest stable release in the pattern and range, if it is above the current one. Pass upstream's tags only. */
export function pickRelease(
  tags: readonly Tag[],
  { pattern, range, current }: { pattern: string; range?: string; current?: string },
): Tag | undefined {
  const read = readerOf(pattern);
  const now = current === undefined ? undefined : (read(current) ?? versionIn(current));
  const literal = pattern.replace(/\*.*/, '');
  const stable = tags.flatMap((tag) => {
    const version = read(tag.name);
    return version?.stable && inRange(version, range) ? [{ tag, version }] : [];
  });
  // A stray build number or bare date among dotted versions would outrank them all.
  const isDotted = ({ tag, version }: Release) => /\d[._]\d/.test(tag.name.slice(version.prefix.length));
  const dotted = now ? isDotted({ tag: { name: current ?? '' }, version: now }) : stable.some(isDotted);
  const releases = stable.filter(
    (each) => !dotted || (isDotted(each) && (!each.version.dated || now?.dated || each.tag.name.startsWith(literal))),
  );
  const best = releases
    .sort(
      (one, other) =>
        compareVersions(one.version, other.version) ||
        one.version.numbers.length - other.version.numbers.length ||
        Number(one.tag.name.startsWith(literal)) - Number(other.tag.name.startsWith(literal)),
    )
    .at(-1);
  return best && (!now || compareVersions(best.version, now) > 0) ? best.tag : undefined;
}

/** Says so when a tag names another commit than it did. A tag that is gone leaves its commit as good as it was. */
export function movedTag(tags: readonly Tag[], known: Tag): string | undefined {
  const now = tags.find(({ name }) => name === known.name);
  if (!now || now.commit === known.commit) return undefined;
  return `Upstream moved its tag ${known.name} from ${short(known.commit)} to ${short(now.commit)}. Check why, then set the copy's base in the console.`;
}

/** The upstream release that a branch sits on, and its pattern. Only the branch need have been fetched. */
export async function detectBase(
  repo: Repository,
  tip: string,
  tags: readonly Tag[],
  { pattern, packageName }: { pattern?: string; packageName?: string } = {},
): Promise<{ tag: Tag; pattern: string } | undefined> {
  const read = pattern
    ? readerOf(pattern)
    : (name: string) => (name.length > limits.git.tagLength ? undefined : versionIn(name));
  const history = await repo.lines(['rev-list', '--topo-order', tip, '--']);
  const depths = new Map(history.map((id, depth) => [id, depth]));
  const found = tags.flatMap((tag) => {
    const [version, depth] = [read(tag.name), depths.get(tag.commit)];
    return version && depth !== undefined ? [{ tag, version, depth }] : [];
  });
  const names = ['', 'release', 'rel', 'version', packageName, packageName?.replace(/^@.*\//, '')];
  const family = ({ version }: Release) => `${stem(version.prefix)} ${version.dated}`;
  const dotted = found.filter(({ version }) => version.numbers.length > 1);
  const versions = (dotted.length > 0 ? dotted : found).sort((one, other) => one.depth - other.depth);
  // In a repository of several packages, the copy follows its own package's tags, or those that name none.
  const own = versions.filter(({ version }) => names.includes(stem(version.prefix).replace(/[-_/@]$/, '')));
  const isAbandoned = (last: Release & { depth: number }) =>
    versions.filter(({ depth }) => depth < last.depth).length >= ABANDONED_AFTER &&
    !pickRelease(tags, { pattern: `${last.version.prefix}*`, current: last.tag.name });
  const candidates = own[0] && !isAbandoned(own[0]) ? own : versions;
  const [nearest] = candidates;
  const best = candidates
    .filter((each) => nearest && family(each) === family(nearest))
    .sort(
      (one, other) =>
        compareVersions(one.version, other.version) || one.version.numbers.length - other.version.numbers.length,
    )
    .at(-1);
  if (!best) return undefined;
  const plain = candidates.some(({ version }) => version.stable) ? `${best.version.prefix}*` : undefined;
  return { tag: best.tag, pattern: pattern ?? plain ?? (patternOf(best.tag.name) as string) };
}
