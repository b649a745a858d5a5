import { Injectable } from '@nestjs/common';
import { Context } from '@temporalio/activity';
import { dropConditionOf, reasonFingerprint, reasonQuestion } from '../../api/copies/drop-conditions.ts';
import type { Stop } from '../../api/copies/entities.ts';
import { Stops } from '../../api/copies/stops.ts';
import { Syncs, type Turn } from '../../api/copies/syncs.ts';
import { reasonText } from '../../api/copies/views.ts';
import { Models } from '../../api/usage/models.ts';
import { resolveConflict, viewConflict } from '../../core/git/decisions.ts';
import type { Conflict } from '../../core/git/types.ts';
import { readResolution, resolutionPrompt } from '../../core/model/resolve.ts';
import { isRefusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { StayReason } from '../../proto/syncs.ts';
import type { Aimed } from './workspace.ts';

const BY_HAND = 'You can resolve it yourself under Pending actions.';

/** Has the model write resolutions, which then meet the same checks and tests as anyone's. */
@Injectable()
export class ModelResolver {
  constructor(
    private readonly syncs: Syncs,
    private readonly stops: Stops,
    private readonly models: Models,
  ) {}

  async run(sync: Aimed): Promise<Turn> {
    const open = await this.stops.inState(sync.copyId, 'open');
    const [first] = open;
    if (!first) return 'again';
    // Tests that fail with no resolution at fault are the news, whatever then becomes of the model.
    const stay = (reason: StayReason, why: string) =>
      this.syncs.ifCurrent(sync, () =>
        first.kind === 'tests'
          ? this.syncs.stay(sync, 'tests_failed', `${first.failure?.split('\n')[0]} ${why} ${BY_HAND}`)
          : this.syncs.stay(
              sync,
              reason,
              `The move to ${sync.release.name} has a conflict in ${first.path}. ${why} ${BY_HAND}`,
            ),
      );

    if (sync.modelFailures >= limits.model.attempts) {
      const last =
        first.kind === 'tests'
          ? ''
          : ` The last time: ${open.findLast(({ failure }) => failure)?.failure?.split('\n')[0]}`;
      return stay('model_failed', `The model did not get it right in ${limits.model.attempts} attempts.${last}`);
    }
    const refusal = await this.models.refusalFor({ personId: sync.personId, purpose: 'resolve', subject: sync.id });
    if (refusal) return stay(refusal.code === 'limit_reached' ? 'plan_spent' : 'no_model', refusal.message);
    try {
      await this.resolveAll(sync, open);
      return 'again';
    } catch (error) {
      if (!isRefusal(error, 'limit_reached', 'too_large', 'model_failed', 'address_refused') || error.details.retryable)
        throw error;
      return stay(error.code === 'limit_reached' ? 'plan_spent' : 'model_failed', error.message);
    }
  }

  private async resolveAll(sync: Aimed, open: Stop[]): Promise<void> {
    const results: Result[] = [];
    const end = Date.now() + limits.copies.modelRoundMs;
    for (const stop of open) {
      if (Date.now() > end) break;
      if (stop.detail.type !== 'conflict') continue;
      await this.syncs.record(sync, {}, `The model is resolving ${stop.path} (attempt ${sync.modelFailures + 1}).`);
      const result = await this.resolve(sync, stop, stop.detail);
      results.push(result);
      if (result === 'asked' || (result === 'resolved' && stop.kind === 'tests')) return;
    }
    if (results.includes('refused')) await this.syncs.record(sync, { modelFailures: sync.modelFailures + 1 });
  }

  private async resolve(sync: Aimed, stop: Stop, conflict: Conflict): Promise<Result> {
    const { change, decision, failure } = stop;
    const decided = await this.stops.decided(sync.copyId);
    const settled = decided.some(({ fingerprint }) => fingerprint === reasonFingerprint(change, sync.release));
    const task = {
      ...viewConflict(conflict),
      path: conflict.path,
      text: conflict.text,
      reason: reasonText(change.reason),
      failure: failure ?? undefined,
      attempt: decision?.kind === 'file' ? Buffer.from(decision.content, 'base64').toString() : undefined,
      dropCondition: settled ? undefined : dropConditionOf(change),
    };
    const signal = Context.current().cancellationSignal;
    const ask = { personId: sync.personId, purpose: 'resolve', subject: sync.id, signal } as const;
    const reply = await this.models.ask({ ...ask, ...resolutionPrompt(task) });
    return this.syncs.locked(sync, async () => {
      try {
        const answer = readResolution(task, reply);
        if ('evidence' in answer) {
          await this.stops.raise(sync, [{ detail: reasonQuestion(change, sync.release, answer.evidence), change }]);
          return 'asked';
        }
        if (conflict.kind === 'tests' && answer.content === task.merged) return 'unchanged';
        await this.stops.decide(stop, resolveConflict(conflict, answer), { kind: 'model', name: 'the model' });
        return 'resolved';
      } catch (error) {
        if (!isRefusal(error, 'resolution_refused', 'invalid_input')) throw error;
        if (stop.kind !== 'tests') await this.stops.noteFailure(stop, error.message);
        return 'refused';
      }
    });
  }
}

type Result = 'resolved' | 'refused' | 'unchanged' | 'asked';
