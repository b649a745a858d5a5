import { Injectable } from '@nestjs/common';
import { holdMs, type Input, type Output } from '../../proto/capability.ts';
import { type CopyView, copyStatus, listChanges, listCopies, syncStatus } from '../../proto/copies.ts';
import { limits } from '../../proto/limits.ts';
import { explainStop, getSync, listSyncs, type TestReport } from '../../proto/syncs.ts';
import { workflowId } from '../../proto/workflows.ts';
import { containing, onePage } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Serves } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { Vault } from '../vault/vault.ts';
import { Copy, Stop, Sync, type TestRun } from './entities.ts';
import { nextActionFor } from './explanation.ts';
import { syncWorkflow } from './syncs.ts';
import { baseName, trailersOf, viewChange, viewSync, viewSyncHead, webUrl } from './views.ts';
import { Watching } from './watching.ts';

type Owner = { personId: string };
const newestFirst = { orderBy: { createdAt: 'desc' } } as const;

const viewTests = ({ verdict, command, durationMs, trace }: TestRun): TestReport => ({
  verdict,
  command,
  durationMs,
  trace,
});

/** Where copies and their syncs stand, for those who read. */
@Injectable()
export class Standings {
  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly vault: Vault,
    private readonly watching: Watching,
  ) {}

  async find({ personId }: Owner, id: string): Promise<Copy> {
    return (await this.db.em.findOne(Copy, { id, personId })) ?? notFound('copy', 'list_copies has their ids.');
  }

  @Serves(listCopies)
  async list({ personId }: Owner, { page, query }: Input<typeof listCopies>) {
    const options = { ...onePage(page), orderBy: { name: 'asc', branch: 'asc', id: 'asc' } } as const;
    const [copies, total] = await this.db.em.findAndCount(
      Copy,
      { personId, ...(query && { name: containing(query) }) },
      options,
    );
    return { copies: await Promise.all(copies.map((copy) => this.view(copy))), total };
  }

  @Serves(copyStatus)
  @Serves(syncStatus)
  async status(owner: Owner, { copyId, waitSeconds = 0 }: Input<typeof copyStatus>) {
    if (waitSeconds > 0) {
      const running = () => this.db.em.count(Sync, { copyId, personId: owner.personId, state: 'running' });
      await this.notices.until(`copy:${copyId}`, holdMs(waitSeconds), running, (count) => count === 0);
    }
    // The syncs are read first, so that the copy is never older than what they say of it.
    const where = { copyId, personId: owner.personId };
    const syncs = await this.db.em.find(Sync, where, { ...newestFirst, limit: limits.copies.latestSyncs });
    const copy = await this.find(owner, copyId);
    if (syncs.some(({ delivery }) => delivery === 'open')) this.watching.freshen(copy, syncs[0]);
    return { copy: await this.view(copy, syncs[0]), syncs: syncs.map(viewSync) };
  }

  @Serves(explainStop)
  async explain(owner: Owner, { copyId }: Input<typeof explainStop>): Promise<Output<typeof explainStop>> {
    const copy = await this.find(owner, copyId);
    const latest = await this.db.em.findOne(Sync, { copyId }, newestFirst);
    const [delivered, open] = await Promise.all([
      this.db.em.findOne(Sync, { copyId, delivery: 'open' }, newestFirst),
      this.db.em.find(Stop, { copyId, state: 'open' }, { fields: ['type', 'kind'], orderBy: { position: 'asc' } }),
    ]);
    if (delivered) this.watching.freshen(copy, latest);
    return {
      syncId: latest?.id,
      state: latest?.state,
      reason: latest?.reason ?? undefined,
      why: summaryOf(copy, latest),
      stuck: latest?.changes.filter(({ outcome }) => outcome === 'stuck').map(viewChange) ?? [],
      ...(latest?.tests?.verdict === 'failed' && {
        tests: { ...viewTests(latest.tests), output: latest.tests.failing ?? '' },
      }),
      next: nextActionFor({ copy, latest, delivered, open }),
    };
  }

  @Serves(listSyncs)
  async syncs(owner: Owner, { copyId, page }: Input<typeof listSyncs>) {
    await this.find(owner, copyId);
    const [syncs, total] = await this.db.em.findAndCount(Sync, { copyId }, { ...newestFirst, ...onePage(page) });
    return { items: syncs.map(viewSync), total };
  }

  @Serves(getSync)
  async sync({ personId }: Owner, { id }: Input<typeof getSync>) {
    const sync = (await this.db.em.findOne(Sync, { id, personId }, { populate: ['log'] })) ?? notFound('sync');
    const tests = sync.tests ? { ...viewTests(sync.tests), log: sync.log ?? '' } : undefined;
    const { trigger, steps } = sync;
    return { ...viewSync(sync), trigger, steps, tests, workflowId: workflowId(syncWorkflow(sync)) };
  }

  @Serves(listChanges)
  async changes({ personId }: Owner, { copyId: id }: Input<typeof listChanges>) {
    const copy = (await this.db.em.findOne(Copy, { id, personId }, { populate: ['changes'] })) ?? notFound('copy');
    const items = (copy.changes ?? []).map(({ commit, subject, reason }) => ({
      commit,
      subject,
      reason: reason.why,
      trailers: trailersOf(reason),
    }));
    return { items };
  }

  async view(copy: Copy, known?: Sync): Promise<CopyView> {
    const { id, name, repo, branch, resolver, paused, acceptUntested } = copy;
    const latest = known ?? (await this.db.em.findOne(Sync, { copyId: id }, { ...newestFirst, exclude: ['changes'] }));
    const open = await this.db.em.find(Stop, { copyId: id, state: 'open' }, { fields: ['type'] });
    const conflicts = open.filter(({ type }) => type === 'conflict').length;
    return {
      id,
      name,
      branch,
      resolver,
      paused,
      acceptUntested,
      repo: webUrl(repo),
      upstream: copy.upstream ? webUrl(copy.upstream) : null,
      release: copy.base ? baseName(copy.base) : null,
      tagPattern: copy.tagPattern ?? null,
      range: copy.range ?? null,
      testCommand: copy.testCommand ?? null,
      installCommand: copy.installCommand ?? null,
      testEnv: Object.keys(this.testEnvOf(copy)),
      summary: summaryOf(copy, latest),
      lastSync: latest && viewSyncHead(latest),
      waiting: { conflicts, questions: open.length - conflicts },
      watchedAt: copy.watchedAt?.toISOString() ?? null,
      watchProblem: copy.watchProblem ?? null,
      createdAt: copy.createdAt.toISOString(),
    };
  }

  testEnvOf({ testEnv }: Copy): Record<string, string> {
    return testEnv ? JSON.parse(this.vault.unseal(testEnv)) : {};
  }
}

const summaryOf = (copy: Copy, latest: Pick<Sync, 'summary'> | null) =>
  `${copy.paused ? 'Paused. ' : ''}${latest?.summary ?? 'No sync yet.'}`;
