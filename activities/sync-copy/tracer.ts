import { Injectable } from '@nestjs/common';
import type { NotedChange, TestRun } from '../../api/copies/entities.ts';
import { Stops } from '../../api/copies/stops.ts';
import { Syncs, type Turn } from '../../api/copies/syncs.ts';
import { fixableFiles } from '../../core/git/amend.ts';
import { short } from '../../core/git/repository.ts';
import { limits } from '../../proto/limits.ts';
import type { Trace } from '../../proto/syncs.ts';
import { Jailer, type Revision } from './jailer.ts';
import type { Carried, Workspace } from './workspace.ts';

function storyOf({ release }: Carried, { message, trace }: TestRun): string {
  const failed = `The move to ${release.name} did not pass. ${message}`;
  if (!trace) return failed;
  const before = `The tests ${trace.failedBefore ? 'failed before the move too' : 'passed before the move'}`;
  const after = trace.change
    ? `the change that breaks them is "${trace.change.subject}" (${short(trace.change.commit)})`
    : `they fail on ${release.name} with none of the changes`;
  return `${failed} ${before}, and ${after}.`;
}

/** Finds the change at fault for failing tests, and offers it for a resolution. */
@Injectable()
export class Tracer {
  constructor(
    private readonly syncs: Syncs,
    private readonly stops: Stops,
    private readonly jailer: Jailer,
  ) {}

  async run(sync: Carried, work: Workspace, failed: TestRun): Promise<'for_model' | Turn> {
    // Runs that end only at a limit are too dear to repeat.
    const trace =
      failed.trace ?? (failed.fault === 'limit_hit' ? undefined : await this.trace(sync, work, String(failed.command)));
    const tests = { ...failed, trace };
    await this.syncs.record(sync, { tests });
    const why = storyOf(sync, tests);
    const failure = `${why}\n\n${failed.failing}`;

    const culprit = sync.changes.find(({ commit }) => commit === trace?.change?.commit);
    const suspects = culprit ? [culprit] : trace?.failedBefore ? [] : sync.changes;
    const used = new Set(suspects.flatMap(({ decisions }) => decisions));
    // Fixes stay in force, so that one which spans files can be handed in a file at a time.
    const decided = (await this.stops.decided(sync.copyId)).filter(
      (each) => used.has(each.fingerprint) && each.kind !== 'tests',
    );
    const { regenerated = [], chosen = [] } = Object.groupBy(decided, ({ by }) =>
      by.kind === 'graft' ? 'regenerated' : 'chosen',
    );
    const resolved = chosen.some(({ type }) => type === 'conflict');
    const files = culprit && !resolved ? await this.filesOf(work, culprit, failure) : [];
    const withdrawn = files.length > 0 ? [] : chosen;

    return this.syncs.ifCurrent(sync, async () => {
      await this.stops.raise(sync, files);
      await this.stops.reopen(
        sync,
        withdrawn.map(({ fingerprint }) => fingerprint),
        failure,
      );
      await this.stops.forget(
        sync.copyId,
        regenerated.map(({ fingerprint }) => fingerprint),
      );
      if (work.copy.resolver !== 'model' || !(resolved || files.length > 0))
        return this.syncs.stay(sync, 'tests_failed', why);
      await this.syncs.record(sync, { modelFailures: sync.modelFailures + 1 }, why);
      return 'for_model' as const;
    });
  }

  private async trace(sync: Carried, work: Workspace, command: string): Promise<Trace> {
    await this.syncs.record(sync, {}, 'Looking for the change that breaks the tests.');
    const fails = async (revision: Revision) => (await this.jailer.test(work, revision, command)).verdict !== 'passed';
    const failsAt = (commit: string) => fails({ commit, release: sync.release });
    const { tag, commit } = sync.base;
    const tagged = tag && (await work.cache.has(commit));
    const failedBefore = await fails({ commit: sync.tip, release: tagged ? { name: tag, commit } : undefined });
    if (failedBefore && (await failsAt(sync.start))) return { failedBefore };

    // The release alone is tried last, since the tests themselves may come with a change.
    const carried = sync.changes.filter((change) => change.carried && change.outcome !== 'dropped');
    let [passing, failing] = [-1, carried.length - 1];
    while (failing - passing > 1) {
      const middle = (passing + failing) >> 1;
      if (await failsAt(String(carried[middle]?.carried))) failing = middle;
      else passing = middle;
    }
    const change = carried[failing];
    if (!change || (passing < 0 && !failedBefore && (await failsAt(sync.start)))) return { failedBefore };
    return { failedBefore, change: { commit: change.commit, subject: change.subject } };
  }

  /** Those that the failure names come first. */
  private async filesOf({ cache }: Workspace, change: NotedChange, failure: string) {
    const files = await fixableFiles(cache, change);
    files.sort((one, other) => Number(failure.includes(other.path)) - Number(failure.includes(one.path)));
    return files.slice(0, limits.copies.filesToFix).map((detail) => ({ detail, change, failure }));
  }
}
