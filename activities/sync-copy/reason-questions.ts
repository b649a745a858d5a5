import { dropConditionOf, evidenceIn, reasonFingerprint, reasonQuestion } from '../../api/copies/drop-conditions.ts';
import type { Stop, StopDetail } from '../../api/copies/entities.ts';
import type { Decided } from '../../api/copies/stops.ts';
import type { Repository } from '../../core/git/repository.ts';
import type { ChangeReport, Tag } from '../../core/git/types.ts';

const CHANGELOGS = ['change', 'history', 'news', 'release'].map((name) => `:(icase,glob)${name}*`);

/** What upstream says that a release brings: its commit messages, and the lines added to its changelog. */
async function newsOf(repo: Repository, base: string, release: string): Promise<string[]> {
  const [log, diff] = await Promise.all([
    repo.messagesBetween(base, release),
    repo.lines(['diff-tree', '-r', '-p', '-U0', base, release, '--', ...CHANGELOGS]),
  ]);
  const added = diff.filter((line) => /^\+(?!\+\+)/.test(line)).map((line) => line.slice(1));
  return [...log.flatMap(({ message }) => message.split('\n\n')), ...added].map((text) =>
    text.replace(/\s+/g, ' ').trim(),
  );
}

/** Asks about each change whose reason says to drop it if upstream does something that upstream seems to have done. */
export async function reasonQuestions(
  repo: Repository,
  { base, release, changes }: { base: string; release: Tag; changes: ChangeReport[] },
  { decided, open }: { decided: Decided[]; open: () => Promise<Stop[]> },
): Promise<StopDetail[]> {
  const answered = new Set(decided.map(({ fingerprint }) => fingerprint));
  const conditional = changes.flatMap((change) => {
    const condition = change.outcome !== 'dropped' && !change.group && dropConditionOf(change);
    return condition && !answered.has(reasonFingerprint(change, release)) ? { change, condition } : [];
  });
  if (conditional.length === 0) return [];
  const evidenceFor = evidenceIn(await newsOf(repo, base, release.commit));
  // The model may have raised one that no words match.
  const asked = new Map((await open()).map(({ fingerprint, detail }) => [fingerprint, detail]));
  return conditional.flatMap(({ change, condition }) => {
    const evidence = evidenceFor(condition);
    return asked.get(reasonFingerprint(change, release)) ?? (evidence ? reasonQuestion(change, release, evidence) : []);
  });
}
