import { Injectable } from '@nestjs/common';
import type { NotedChange, TestRun } from '../../api/copies/entities.ts';
import { type Decided, Stops } from '../../api/copies/stops.ts';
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

const isResolution = ({ type }: Decided) => type === 'conflict';
const fingerprintsOf = (decided: Decided[]) => decided.map(({ fingerprint }) => fingerprint);

/**
 * The decisions that failing tests put in doubt: the culprit's own resolutions, else those before it, since a later
 * change may only bring the test that shows a fault. Fixes stay in force, so that one can be made a file at a time.
 */
function suspectsOf(
  { changes }: Carried,
  culprit: NotedChange | undefined,
  trace: Trace | undefined,
  decided: Decided[],
) {
  const usedIn = (some: NotedChange[]) => {
    const used = new Set(some.flatMap(({ decisions }) => decisions));
    return decided.filter(({ fingerprint, kind }) => used.has(fingerprint) && kind !== 'tests');
  };
  const isChosen = ({ by }: Decided) => by.kind !== 'graft';
  const inDoubt = usedIn(culprit ? changes.slice(0, changes.indexOf(culprit) + 1) : trace?.failedBefore ? [] : changes);
  const own = usedIn(culprit ? [culprit] : []).filter((each) => isChosen(each) && isResolution(each));
  const offerFiles = own.length === 0 || own.some(({ failure }) => failure);
  const chosen = inDoubt.filter((each) => isChosen(each) && (!culprit || isResolution(each)));
  return {
    withdrawn: own.length > 0 ? own : chosen,
    regenerated: inDoubt.filter((each) => !isChosen(each)),
    offerFiles,
  };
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
    const { withdrawn, regenerated, offerFiles } = suspectsOf(
      sync,
      culprit,
      trace,
      await this.stops.decided(sync.copyId),
    );
    const files = culprit && offerFiles ? await this.filesOf(work, culprit, withdrawn, failure) : [];
    const forModel = work.copy.resolver === 'model' && (files.length > 0 || withdrawn.some(isResolution));

    return this.syncs.ifCurrent(sync, async () => {
      await this.stops.raise(sync, files);
      await this.stops.reopen(sync, fingerprintsOf(withdrawn), failure);
      await this.stops.forget(sync.copyId, fingerprintsOf(regenerated));
      if (!forModel) return this.syncs.stay(sync, 'tests_failed', why);
      await this.syncs.record(sync, { modelFailures: sync.modelFailures + 1 }, why);
      return 'for_model' as const;
    });
  }

  /** Gives nothing if a run could not be made, since to count it as a failure would blame the wrong change. */
  private async trace(sync: Carried, work: Workspace, command: string): Promise<Trace | undefined> {
    await this.syncs.record(sync, {}, 'Looking for the change that breaks the tests.');
    let blind = false;
    const fails = async (revision: Revision) => {
      if (blind) return true;
      const { verdict } = await this.jailer.test(work, revision, command);
      blind = verdict === 'unavailable';
      return verdict !== 'passed';
    };
    const trace = await this.bisect(sync, work, fails);
    return blind ? undefined : trace;
  }

  private async bisect(sync: Carried, work: Workspace, fails: (at: Revision) => Promise<boolean>): Promise<Trace> {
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
  private async filesOf({ cache }: Workspace, change: NotedChange, withdrawn: Decided[], failure: string) {
    const reopened = withdrawn
      .filter(({ fingerprint }) => change.decisions.includes(fingerprint))
      .map(({ path }) => path);
    const files = (await fixableFiles(cache, change)).filter(({ path }) => !reopened.includes(path));
    files.sort((one, other) => Number(failure.includes(other.path)) - Number(failure.includes(one.path)));
    return files.slice(0, limits.copies.filesToFix).map((detail) => ({ detail, change, failure }));
  }
}
