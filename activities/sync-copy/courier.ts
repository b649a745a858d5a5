import { Injectable } from '@nestjs/common';
import { Sync } from '../../api/copies/entities.ts';
import { Gate } from '../../api/copies/gate.ts';
import { pullRequestText, tally } from '../../api/copies/pull-request-text.ts';
import { Syncs, type Turn } from '../../api/copies/syncs.ts';
import { syncUrl, webUrl } from '../../api/copies/views.ts';
import { Database } from '../../api/database/database.ts';
import type { PullRequest } from '../../core/forges/forge.ts';
import type { RemoteRefs } from '../../core/git/types.ts';
import { Refusal } from '../../proto/errors.ts';
import { Landings } from './landings.ts';
import type { Carried, Workspace } from './workspace.ts';

/** `graft/<release>`, or the first such name with a number that is free or holds this very commit. */
function branchFor({ release, commit }: Carried, { branches }: RemoteRefs): string {
  const taken = new Set(branches.filter((branch) => branch.commit !== commit).map(({ name }) => name));
  // Git cannot have a branch below another's name.
  const stem = `graft${branches.some(({ name }) => name === 'graft') ? '-' : '/'}${release.name}`;
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}

/** Pushes a tested carry and opens its pull request. Each step adopts what an interrupted attempt left. */
@Injectable()
export class Courier {
  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
    private readonly gate: Gate,
    private readonly landings: Landings,
  ) {}

  async deliver(sync: Carried, work: Workspace): Promise<Turn> {
    const { copy, cache, origin } = work;
    let branch = sync.branch;
    if (!branch) {
      const [refs, tree] = await Promise.all([cache.listRefs(origin), cache.treeOf(sync.commit)]);
      if (refs.branches.find(({ name }) => name === copy.branch)?.commit !== sync.tip) {
        await this.syncs.record(sync, {}, `${copy.branch} was pushed to meanwhile.`);
        return 'again';
      }
      branch = branchFor(sync, refs);
      const passage = await this.gate.pass(sync, tree, branch);
      if (passage !== 'passed') return passage;
    }
    if ((await cache.push(origin, sync.commit, branch)) === 'taken') {
      await this.syncs.record(sync, { branch: null }, `${branch} was taken meanwhile.`);
      return 'again';
    }

    const opened = await this.propose(sync, work, branch);
    const leftBehind = await this.replaceOlder(sync, work, opened, branch);
    const pullRequest = opened && { number: opened.number, url: opened.url };
    const where = opened ? `Review ${opened.url}` : `Merge ${branch} into ${copy.branch}`;
    const why = `Carried to ${sync.release.name} (${tally(sync.changes)}). ${where} to finish the move.${leftBehind}`;
    return this.syncs.end(sync, { state: 'moved', delivery: 'open', pullRequest }, why);
  }

  private async propose(sync: Carried, { copy, forge }: Workspace, branch: string): Promise<PullRequest | undefined> {
    const { pullRequests } = forge;
    if (!pullRequests) return;
    const branches = { branch, into: copy.branch };
    // An interrupted attempt's pull request may have been merged or closed since, and must not be opened again.
    const left = sync.branch && (await pullRequests.find(branches));
    if (left && !(await this.db.em.count(Sync, { copyId: copy.id, pullRequest: { number: left.number } }))) return left;
    if (!sync.tests || !copy.upstream)
      throw new Refusal('wrong_state', 'The sync has no verdict to report. Sync again.');
    const about = { upstream: webUrl(copy.upstream), ownCommand: Boolean(copy.testCommand), url: syncUrl(sync.id) };
    const text = pullRequestText({ ...sync, ...about, tests: sync.tests });
    return pullRequests.open({ ...branches, ...text });
  }

  /** Says which of the replaced branches someone pushed to, as only the copy's own branch is carried. */
  private async replaceOlder(sync: Sync, work: Workspace, opened: PullRequest | undefined, branch: string) {
    const { copy, cache, origin, forge } = work;
    const replaced = await this.db.em.find(Sync, { copyId: sync.copyId, delivery: 'open' });
    const { branches } = replaced.length > 0 ? await cache.listRefs(origin) : { branches: [] };
    let leftBehind = '';
    for (const older of replaced) {
      const pushedTo = branches.some(({ name, commit }) => name === older.branch && commit !== older.commit);
      const warning = pushedTo
        ? ` Commits that were pushed to ${older.branch} are not carried: they are still there, to be added to ${copy.branch}.`
        : '';
      const why = `Replaced by ${opened?.url ?? branch}.${warning}`;
      const number = older.pullRequest?.number;
      if (number && number !== opened?.number && (await forge.pullRequests?.read(number))?.state === 'open') {
        await forge.pullRequests?.close(number, why);
      }
      await this.landings.note(older, 'replaced', why);
      leftBehind += warning;
    }
    return leftBehind;
  }
}
