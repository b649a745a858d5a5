import { short } from '../../core/git/repository.ts';
import type { Tag } from '../../core/git/types.ts';
import { limits } from '../../proto/limits.ts';
import { counted } from '../../proto/words.ts';
import type { Base, NotedChange, TestRun } from './entities.ts';
import { baseName } from './views.ts';

export interface Account {
  base: Base;
  release: Tag;
  upstream: string;
  changes: NotedChange[];
  tests: TestRun;
  /** A command that the person typed may hold a secret, and a pull request may be public. */
  ownCommand: boolean;
  tree: string;
  /** The sync's page. */
  url: string;
}

/** Inside a code span, no subject can mention a person, close an issue or break the list. */
function code(text: string): string {
  const line = text.replace(/\s+/g, ' ').slice(0, 300);
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

/** A note is Graft's own sentence, but may quote a subject, a path or a name. */
const prose = (text: string) => (/[@#`*_~<>[\]\\\n]|:\/\//.test(text) ? code(text) : text);

const sections = [
  ['rewritten', 'Rewritten'],
  ['dropped', 'Dropped'],
  ['kept', 'Kept'],
] as const;

export const tally = (changes: NotedChange[]): string =>
  sections
    .toReversed()
    .map(([outcome]) => [changes.filter((change) => change.outcome === outcome).length, outcome] as const)
    .flatMap(([count, outcome]) => (count > 0 ? `${count} ${outcome}` : []))
    .join(', ') || 'no changes';

/** Accounts for every change. What a reviewer must read comes first, and is the last to be cut for length. */
export function pullRequestText({ base, release, upstream, changes, tests, ownCommand, tree, url }: Account) {
  const lines = [
    `Moves this branch from ${code(baseName(base))} to ${code(release.name)} of ${code(upstream)}, with ${counted(changes.length, 'change')}${changes.length > 0 ? `: ${tally(changes)}` : ''}.`,
    '',
    tests.command
      ? `${ownCommand ? "The copy's tests" : code(tests.command)} passed on this very tree (\`${short(tree)}\`).`
      : '**Not tested.** This copy has no tests, and accepts carries that need no resolution.',
    '',
    'The branch fast-forwards, and any way of merging gives the same files. A fast-forward or a merge commit keeps the most history.',
  ];
  let room = limits.copies.pullRequestLength - lines.join('\n').length;
  for (const [outcome, heading] of sections) {
    const entries = changes
      .filter((change) => change.outcome === outcome)
      .map(({ commit, subject, note }) => `- ${short(commit)} ${code(subject)}${note ? `: ${prose(note)}` : ''}`);
    const shown = entries.filter((entry) => {
      room -= entry.length + 1;
      return room >= 0;
    });
    if (entries.length > 0) lines.push('', `### ${heading} (${entries.length})`, '', ...shown);
    if (shown.length < entries.length) lines.push(`- and ${entries.length - shown.length} more, listed in Graft`);
  }
  lines.push('', `[The sync and its test log](${url})`);
  return { title: `Move to ${release.name}`.slice(0, 200), body: lines.join('\n') };
}
