import type { Reason } from './types.ts';

const TRAILER = /^([A-Za-z][\w-]*):(?!\/\/)[ \t]*(.*)$/;
const CHERRY_PICK = /^\s*\(cherry[ -]picked from commit ([0-9a-f]{7,40})\)\s*$/i;
const FIELDS = new Map<string, Exclude<keyof Reason, 'subject' | 'why'>>([
  ['origin', 'origin'],
  ['bug', 'bug'],
  ['forwarded', 'forwarded'],
  ['applied-upstream', 'appliedUpstream'],
]);

const paragraphsOf = (message: string) =>
  message
    .split(/\r?\n/)
    .map((line) => line.trimEnd())
    .join('\n')
    .trim()
    .split(/\n{2,}/);

export const subjectOf = (message: string): string => /\S.*/.exec(message)?.[0].trimEnd() ?? '';

/** The subject says what, the body why; in the last paragraph, a line that starts `Word:` is a trailer. */
export function readReason(message: string): Reason {
  const [first = '', ...rest] = paragraphsOf(message);
  const [subject = '', ...below] = first.split('\n');
  const body = [below, ...rest.map((paragraph) => paragraph.split('\n'))]
    .map((lines) => lines.filter((line) => !CHERRY_PICK.test(line)))
    .filter((lines) => lines.length > 0);
  const trailers: { name: string; value: string }[] = [];
  const prose: string[] = [];
  let open: (typeof trailers)[number] | undefined;
  for (const line of body.pop() ?? []) {
    const [, name, value = ''] = TRAILER.exec(line) ?? [];
    if (name) {
      open = { name: name.toLowerCase(), value };
      trailers.push(open);
    } else if (open && /^\s/.test(line)) open.value += ` ${line.trim()}`;
    else {
      open = undefined;
      prose.push(line);
    }
  }
  const why = [...body, prose].map((lines) => lines.join('\n')).join('\n\n');
  const reason: Reason = { subject, why: why.trim() };
  for (const { name, value } of trailers) {
    const field = FIELDS.get(name);
    if (field) reason[field] = reason[field] ? `${reason[field]}, ${value.trim()}` : value.trim();
  }
  return reason;
}

/**
 * The commits that a message says it was taken from, as one list for each thing taken. Adjacent cherry-pick lines
 * are one thing that was picked twice; lines apart are several things in one commit.
 */
export function sourcesOf(message: string): string[][] {
  const { origin, appliedUpstream } = readReason(message);
  const named = [origin, appliedUpstream].flatMap((value) => value?.toLowerCase().match(/\b[0-9a-f]{7,40}\b/g) ?? []);
  const sources: string[][] = [];
  let adjacent: string[] | undefined;
  for (const line of message.split('\n')) {
    const commit = CHERRY_PICK.exec(line)?.[1]?.toLowerCase();
    if (commit && adjacent) adjacent.push(commit);
    else if (commit) {
      adjacent = [commit];
      sources.push(adjacent);
    } else if (line.trim() && !TRAILER.test(line)) adjacent = undefined;
  }
  if (sources.length < 2 && named.length > 0) sources[0] = [...(sources[0] ?? []), ...named];
  // A squash lists its commits, and one that names no source is the copy's own.
  const listed = /\(#\d+\)$/.test(subjectOf(message))
    ? /(?<=\n\r?\n)\* /g
    : /^(commit [0-9a-f]{40}|# This is the .*commit message.*)$/gm;
  return (message.match(listed)?.length ?? 0) > sources.length ? [...sources, []] : sources;
}
