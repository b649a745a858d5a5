import { Injectable } from '@nestjs/common';
import { Allowance } from '../../api/copies/allowance.ts';
import { Copy, Sync } from '../../api/copies/entities.ts';
import { type Raised, Stops } from '../../api/copies/stops.ts';
import { SyncActions } from '../../api/copies/sync-actions.ts';
import { Syncs, type Turn } from '../../api/copies/syncs.ts';
import { baseName } from '../../api/copies/views.ts';
import { Database } from '../../api/database/database.ts';
import { carry } from '../../core/git/carry.ts';
import { bareChange, listChanges } from '../../core/git/changes.ts';
import type { Fork, Tag } from '../../core/git/types.ts';
import { counted } from '../../proto/words.ts';
import { Locator, type Position } from './locator.ts';
import { canRegenerate } from './lock-files.ts';
import { withNotes } from './notes.ts';
import { reasonQuestions } from './reason-questions.ts';
import { type Referral, Referrals } from './referrals.ts';
import type { Aimed, Workspace } from './workspace.ts';

/** What a sync holds of one carry, cleared so that nothing of an earlier one outlives it. */
const noCarry = { commit: null, tree: null, start: null, bundle: null, approvals: [] };

/** Picks a sync's release, and carries the copy's changes onto it with the decisions that are stored. */
@Injectable()
export class Carrier {
  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
    private readonly stops: Stops,
    private readonly asks: SyncActions,
    private readonly allowance: Allowance,
    private readonly locator: Locator,
    private readonly referrals: Referrals,
  ) {}

  async run(stored: Sync, work: Workspace): Promise<'carried' | Referral | Turn> {
    const sync = { ...stored, revision: work.copy.revision };
    const location = await this.locator.locate(work, (found) => this.acceptsMovedTag(sync, found));
    if (location.found === 'untrusted') return this.asks.forUpstream(sync, work.copy, location.upstream);
    if (location.found === 'obstacle') {
      return this.syncs.ifCurrent(sync, async () => {
        await this.stops.raise(sync, []);
        return this.syncs.stay(sync, location.reason, location.why);
      });
    }
    const { tip, base } = location;
    const [{ fork, release }] = await Promise.all([
      this.locator.fetch(work, location),
      // Known before the fetch can fail, so that the watch does not try the same again.
      sync.tip || this.syncs.record(sync, { tip, base, release: location.release }),
    ]);
    if (!release) return this.rest(sync, work, fork, location);

    const aimed = { ...sync, tip, base, release };
    const turn = await this.syncs.ifCurrent(sync, () => this.aim(aimed));
    return turn === 'aimed' ? this.carry(aimed, work, fork) : turn;
  }

  /** The person does, by starting a sync after one that stayed to tell them. It holds for the commit that it first finds. */
  private async acceptsMovedTag({ id, copyId, trigger, release }: Sync, found: Tag): Promise<boolean> {
    if (trigger !== 'person' || (release && release.commit !== found.commit)) return false;
    const options = { fields: ['reason'], orderBy: { createdAt: 'desc' } } as const;
    return (await this.db.em.findOne(Sync, { copyId, id: { $ne: id } }, options))?.reason === 'tag_moved';
  }

  private async rest(sync: Sync, { copy, cache }: Workspace, fork: Fork, { tip, base, release }: Position) {
    await this.db.update(Copy, { id: copy.id }, { changes: await listChanges(cache, fork) });
    return this.syncs.ifCurrent(sync, async () => {
      await this.stops.raise(sync, []);
      const fields = { ...noCarry, state: 'current' as const, tip, base, changes: [] };
      const sitsOn = release ?? { name: baseName(base), commit: base.commit };
      return this.syncs.end(
        sync,
        { ...fields, release: sitsOn },
        `The copy is on ${baseName(base)}, and no newer release is out.`,
      );
    });
  }

  /** Records the release, unless this very move is delivered already or the plan has no sync left. */
  private async aim(sync: Aimed): Promise<'aimed' | Turn> {
    const { copyId, personId, revision, tip, base, release } = sync;
    const aim = { revision, tip, base, release };
    const open = await this.db.em.findOne(Sync, { copyId, delivery: 'open', tip }, { orderBy: { createdAt: 'desc' } });
    if (open?.release?.commit === release.commit && open.base?.commit === base.commit) {
      await this.stops.raise(sync, []);
      const why = `Nothing new: the move to ${release.name} waits for review in ${open.pullRequest?.url ?? open.branch}.`;
      return this.syncs.end(sync, { ...aim, state: 'current' }, why);
    }
    if (!sync.counted) {
      const spent = await this.allowance.refusalFor(personId);
      if (spent) return this.syncs.stay(sync, 'plan_spent', `${release.name} is out. ${spent.message}`, aim);
      await this.allowance.count(personId);
    }
    const step = `Carrying the changes from ${baseName(base)} to ${release.name}.`;
    await this.syncs.record(sync, { ...aim, ...noCarry, counted: true }, step);
    return 'aimed';
  }

  private async carry(sync: Aimed, { copy, cache }: Workspace, fork: Fork): Promise<'carried' | Referral | Turn> {
    const { release, tip } = sync;
    const decided = await this.stops.decided(copy.id);
    const decisions = decided.map(({ decision }) => decision);
    const commands = [copy.testCommand ?? '', copy.installCommand ?? ''];
    const result = await carry(cache, { ...fork, release, decisions, commands });
    const open = () => this.stops.inState(copy.id, 'open');
    const questions = await reasonQuestions(
      cache,
      { base: fork.base, release, changes: result.changes },
      { decided, open },
    );
    const stops = [...questions, ...(result.state === 'stuck' ? result.stops : [])];
    const changes = withNotes(result.changes, decided, stops);
    await this.db.update(Copy, { id: copy.id }, { changes: changes.map(bareChange) });

    if (result.state === 'stuck' || stops.length > 0) {
      const raised: Raised[] = [];
      for (const detail of stops) {
        const at = changes.findIndex(({ commit }) => commit === detail.change);
        const change = changes[at];
        if (!change) throw new Error('A stop names no change of its carry');
        raised.push({ detail, change, held: await canRegenerate(cache, detail, changes[at - 1]) });
      }
      return this.syncs.ifCurrent(sync, async () => {
        await this.syncs.record(sync, { changes });
        return this.referrals.refer(sync, copy, raised);
      });
    }

    const { commit, tree, start } = result;
    const bundle = await cache.bundle({ commit, tip, release: release.commit });
    // What the person wrote needs no approval of theirs.
    const own = new Set(decided.filter(({ by }) => by.kind === 'person').map(({ fingerprint }) => fingerprint));
    const approvals = result.approvals.filter(({ decision }) => !own.has(decision));
    return this.syncs.ifCurrent(sync, async () => {
      await this.stops.clearRequired(copy.id);
      const step = `Carried ${counted(changes.length, 'change')} onto ${release.name}.`;
      await this.syncs.record(sync, { changes, commit, tree, start, bundle, approvals }, step);
      return 'carried' as const;
    });
  }
}
