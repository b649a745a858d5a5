import semver from 'semver';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { type Repository, short } from './repository.ts';
import type { Tag } from './types.ts';
import { compareVersions, readVersion, type Version, versionIn } from './versions.ts';

/** A project's own releases keep their meaning when it starts or stops writing one of these before the number. */
const PLAIN = /^(?:(?:releases?|rel|version|ver)[-_/]?)?(?:v\.?)?$/i;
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
    .trim()
    .replace(/\s*,\s*/g, ' ')
    .replace(/==/g, '=')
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
    const found = versionIn(bare);
    if (
      found &&
      !spelled &&
      PLAIN.test(prefix) &&
      PLAIN.test(found.prefix) &&
      number.test(name.slice(found.prefix.length))
    )
      return found;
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
  let releases = tags.flatMap((tag) => {
    const version = read(tag.name);
    return version?.stable && inRange(version, range) ? [{ tag, version }] : [];
  });
  // A stray date or build number among versions would outrank them all.
  const kindOf = ({ dated, numbers }: Version) => (dated ? 'date' : numbers.length === 1 ? 'count' : 'version');
  const kind = now
    ? kindOf(now)
    : releases.some(({ version }) => kindOf(version) === 'version')
      ? 'version'
      : undefined;
  if (kind)
    releases = releases.filter(({ version }) => kindOf(version) === kind || (kind === 'count' && !version.dated));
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
  const read = pattern ? readerOf(pattern) : versionIn;
  const history = await repo.lines(['rev-list', '--topo-order', tip, '--']);
  const depths = new Map(history.map((id, depth) => [id, depth]));
  const found = tags.flatMap((tag) => {
    const [version, depth] = [read(tag.name), depths.get(tag.commit)];
    return version && depth !== undefined ? [{ tag, version, depth }] : [];
  });
  const names = packageName ? [packageName, packageName.replace(/^@.*\//, '')] : [];
  const isOwn = ({ prefix }: Version) => PLAIN.test(prefix) || names.includes(prefix.replace(/[-_/@]v?$/, ''));
  const dotted = found.filter(({ version }) => version.numbers.length > 1);
  const versions = dotted.length > 0 ? dotted : found;
  const own = versions.filter(({ version }) => isOwn(version));
  const candidates = (own.length > 0 ? own : versions).sort((one, other) => one.depth - other.depth);
  const family = ({ version }: (typeof found)[number]) =>
    `${PLAIN.test(version.prefix) ? '' : version.prefix}${version.dated}`;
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
