import { Injectable } from '@nestjs/common';
import { Sync } from '../api/copies/entities.ts';
import { Syncs, type Turn } from '../api/copies/syncs.ts';
import { Database } from '../api/database/database.ts';
import type { ErrorCode } from '../proto/errors.ts';
import type { StayReason } from '../proto/syncs.ts';
import { Carrier } from './sync-copy/carrier.ts';
import { Courier } from './sync-copy/courier.ts';
import { LockFiles } from './sync-copy/lock-files.ts';
import { ModelResolver } from './sync-copy/model-resolver.ts';
import { Shares } from './sync-copy/shares.ts';
import { Tester } from './sync-copy/tester.ts';
import { Tracer } from './sync-copy/tracer.ts';
import { type Aimed, type Carried, isCarried, type Workspace, Workspaces } from './sync-copy/workspace.ts';

const reasons: [StayReason, ErrorCode[]][] = [
  ['bad_settings', ['invalid_input']],
  ['no_access', ['unauthenticated', 'forbidden', 'not_found', 'credential_missing', 'address_refused']],
  ['unreachable', ['unreachable', 'timeout', 'unavailable', 'rate_limited']],
  ['model_failed', ['model_failed']],
];

/** Each step reads its sync afresh, so any worker can take it, and take it twice. */
@Injectable()
export class SyncCopyActivities {
  readonly #running = async <T>(id: string, step: (sync: Sync) => Promise<T>): Promise<T | Turn> => {
    const sync = await this.db.em.findOne(Sync, { id, endedAt: null });
    if (!sync) return 'ended';
    return sync.state === 'waiting' ? 'waiting' : step(sync);
  };

  readonly #heavy = <T>(id: string, step: (sync: Sync, work: Workspace) => Promise<T>) =>
    this.#running(id, (sync) =>
      this.shares.inSlot(sync, async () => step(sync, await this.workspaces.open(sync.copyId))),
    );

  readonly #carried = <T>(id: string, step: (sync: Carried, work: Workspace) => Promise<T>) =>
    this.#heavy(id, async (sync, work): Promise<T | Turn> => {
      if (isCarried(sync) && (await this.workspaces.restore(work, sync))) return step(sync, work);
      await this.syncs.record(sync, { branch: null, commit: null }, 'The branch was rewritten meanwhile.');
      return 'again';
    });

  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
    private readonly shares: Shares,
    private readonly workspaces: Workspaces,
    private readonly carrier: Carrier,
    private readonly lockFiles: LockFiles,
    private readonly model: ModelResolver,
    private readonly tester: Tester,
    private readonly tracer: Tracer,
    private readonly courier: Courier,
  ) {}

  carryChanges(id: string) {
    return this.#heavy(id, async (sync, work) => (sync.branch ? ('past_gate' as const) : this.carrier.run(sync, work)));
  }

  regenerateLockFiles(id: string) {
    return this.#heavy(id, (sync, work) => this.lockFiles.regenerate(sync as Aimed, work));
  }

  resolveByModel(id: string) {
    return this.#running(id, (sync) => this.model.run(sync as Aimed));
  }

  runTests(id: string) {
    return this.#carried(id, (sync, work) => this.tester.run(sync, work));
  }

  traceFailure(id: string) {
    return this.#carried(id, async (sync, work) => (sync.tests ? this.tracer.run(sync, work, sync.tests) : 'again'));
  }

  deliver(id: string) {
    return this.#carried(id, (sync, work) => this.courier.deliver(sync, work));
  }

  isSyncWaiting(id: string): Promise<boolean> {
    return this.syncs.isWaiting(id);
  }

  async giveUpSync(id: string, { code, message }: { code: string; message: string }): Promise<void> {
    const sync = await this.db.em.findOne(Sync, id);
    const error = code as ErrorCode;
    const [reason] = reasons.find(([, codes]) => codes.includes(error)) ?? ['failed' as const];
    if (sync) await this.syncs.stay(sync, reason, message, { error });
  }
}
