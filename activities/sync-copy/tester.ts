import { Injectable } from '@nestjs/common';
import { Sync, type TestRun } from '../../api/copies/entities.ts';
import { isClean, unapproved } from '../../api/copies/gate.ts';
import { Stops } from '../../api/copies/stops.ts';
import { SyncActions } from '../../api/copies/sync-actions.ts';
import { Syncs, type Turn } from '../../api/copies/syncs.ts';
import { Database } from '../../api/database/database.ts';
import { sha256 } from '../../api/vault/cipher.ts';
import { detectTests } from '../../core/jail/detect.ts';
import { Jailer } from './jailer.ts';
import type { Carried, Workspace } from './workspace.ts';

type Outcome = { tests: TestRun; log: string | null };

/** Reaches a verdict on a carried tree, once the person has said what only they can. */
@Injectable()
export class Tester {
  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
    private readonly stops: Stops,
    private readonly asks: SyncActions,
    private readonly jailer: Jailer,
  ) {}

  async run(sync: Carried, work: Workspace): Promise<'passed' | 'failed' | Turn> {
    const { copy, cache } = work;
    const edits = unapproved(sync, copy);
    if (edits.length > 0) {
      const paths = edits.map(({ path }) => `:(literal)${path}`);
      const diff = await cache.diff(sync.start, sync.commit, paths);
      return this.asks.forEdits(sync, copy, edits, diff.replaceAll('\0', '␀'));
    }
    const command = copy.testCommand ?? (await this.detect(work, sync.tip));
    if (!command && !(copy.acceptUntested && isClean(sync))) return this.asks.forTests(sync, copy, isClean(sync));
    await this.syncs.withdrawAction(sync);

    const testKey = sha256(JSON.stringify([sync.tree, sync.release, command, copy.installCommand, copy.testEnv]));
    const outcome = command
      ? ((await this.standing(sync, testKey)) ?? (await this.test(sync, work, command)))
      : { tests: { verdict: 'untested' as const }, log: null };
    if (typeof outcome === 'string') return outcome;

    const passed = outcome.tests.verdict !== 'failed';
    const step = command ? `The tests ${passed ? 'passed' : 'failed'}.` : 'There are no tests, as the person accepted.';
    await this.syncs.record(sync, { ...outcome, testKey, testedTree: sync.tree }, step);
    if (!passed) return 'failed';
    return this.syncs.ifCurrent(sync, () => this.stops.raise(sync, []).then(() => 'passed' as const));
  }

  /** From the branch as it is, so that no resolution can choose the tests. */
  private detect({ cache }: Workspace, tip: string): Promise<string | undefined> {
    return detectTests({
      list: (deep) => (deep ? cache.listFiles(tip) : cache.lines(['ls-tree', '--name-only', tip])),
      read: (path) => cache.readFile(tip, path),
    });
  }

  /** A verdict that stands. Only the person can have failed tests run again on the same tree. */
  private async standing(sync: Sync, testKey: string): Promise<Outcome | undefined> {
    const options = { fields: ['tests', 'log'], orderBy: { createdAt: 'desc' } } as const;
    const last = await this.db.em.findOne(Sync, { copyId: sync.copyId, testKey }, options);
    const failed = last?.tests?.verdict === 'failed' && last.tests.fault !== 'install_failed';
    const stands = last?.id === sync.id || (failed && sync.trigger !== 'person');
    return stands && last?.tests ? { tests: last.tests, log: last.log ?? null } : undefined;
  }

  private async test(sync: Carried, work: Workspace, command: string): Promise<Outcome | Turn> {
    await this.syncs.record(sync, {}, `Running the tests: ${command.slice(0, 200).toWellFormed()}`);
    const run = await this.jailer.test(work, sync, command);
    const { log, durationMs } = run;
    if (run.verdict === 'passed') return { tests: { verdict: 'passed', command, durationMs }, log };
    if (run.verdict === 'unavailable') {
      return this.syncs.ifCurrent(sync, () => this.syncs.stay(sync, 'tests_unavailable', run.message, { log }));
    }
    const { verdict: fault, message, failing } = run;
    return {
      tests: {
        verdict: 'failed',
        command,
        durationMs,
        fault,
        message: message.toWellFormed(),
        failing: failing.toWellFormed(),
      },
      log,
    };
  }
}
