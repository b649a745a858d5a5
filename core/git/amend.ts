import { limits } from '../../proto/limits.ts';
import { type Commit, EMPTY_TREE, readCommits } from './commits.ts';
import { isBinary } from './conflicts.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Repository } from './repository.ts';
import { type Entry, isFile, pathText, Trees } from './trees.ts';
import type { ChangeReport, Conflict, Version } from './types.ts';

/** An amendment fits one content of one file, so a second applies on top of the first and a stale one never does. */
export const amendmentFingerprint = (change: string, path: string, { id }: Entry): string =>
  fingerprintOf('amend', change, path, id);

/** The text files of a carried change, each as a conflict whose resolution amends that change. */
export async function fixableFiles(repo: Repository, report: ChangeReport): Promise<Conflict[]> {
  if (!report.carried) return [];
  const change = report.group ?? report.commit;
  const [[from, to], [onto, carried]] = await Promise.all([spanAt(repo, report.commit), spanAt(repo, report.carried)]);
  const trees = new Trees(repo);
  try {
    const conflicts: Conflict[] = [];
    for (const [bytes, { to: entry }] of await trees.diff(onto, carried)) {
      const path = pathText(bytes);
      const versionIn = async (tree: string): Promise<Version | null> => {
        const found = await trees.entry(tree, bytes);
        if (!found || !isFile(found) || (await trees.size(found.id)) > limits.git.fileBytes) return null;
        const content = await trees.read(found.id);
        return isBinary(content) ? null : { path, mode: found.mode, content: content.toString('base64') };
      };
      const [before = null, changed = null, release = null, now] = await Promise.all(
        [from, to, onto, carried].map(versionIn),
      );
      if (!entry || !now || path.includes('\ufffd')) continue;
      conflicts.push({
        type: 'conflict',
        fingerprint: amendmentFingerprint(change, path, entry),
        change,
        kind: 'tests',
        path,
        text: `The tests fail from this change on. If the fault is in ${path}, send it as it should be after the change.`,
        before,
        changed,
        release,
        marked: now.content,
      });
    }
    return conflicts;
  } finally {
    await trees.close();
  }
}

async function spanAt(repo: Repository, id: string): Promise<[string, string]> {
  const commit = (await readCommits(repo, [id])).get(id) as Commit;
  return [commit.parents[0] ? await repo.treeOf(commit.parents[0]) : EMPTY_TREE, commit.tree];
}
