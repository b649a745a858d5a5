import { Injectable } from '@nestjs/common';
import { answerQuestion as decideQuestion, resolveConflict } from '../../core/git/decisions.ts';
import type { Decision, Resolution } from '../../core/git/types.ts';
import type { Input, Output } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import {
  type Answered,
  answerQuestion,
  countConflicts,
  dropChange,
  getConflict,
  listPendingConflicts,
  submitResolution,
} from '../../proto/stops.ts';
import { counted } from '../../proto/words.ts';
import { Database } from '../database/database.ts';
import { Serves } from '../platform/capabilities.ts';
import { invalidField, notFound } from '../platform/input.ts';
import { contentsOf } from './conflict-view.ts';
import { agentOf, type Caller, refusePaused } from './copies.ts';
import { answerDropCondition } from './drop-conditions.ts';
import { Copy, type Decider, Stop } from './entities.ts';
import { Standings } from './standings.ts';
import { Stops } from './stops.ts';
import { Syncs } from './syncs.ts';
import { reasonText, viewPendingConflict, viewPendingQuestion } from './views.ts';

const LIST = 'Call list_pending_conflicts for those that wait.';

const deciderOf = (caller: Caller): Decider =>
  caller.kind === 'agent'
    ? { kind: 'agent', name: `the agent ${caller.name}` }
    : { kind: 'person', name: 'the person' };

/** Conflicts and questions as agents and the person read and answer them. An answer is stored, and moves nothing. */
@Injectable()
export class Answers {
  constructor(
    private readonly db: Database,
    private readonly standings: Standings,
    private readonly syncs: Syncs,
    private readonly stops: Stops,
  ) {}

  @Serves(listPendingConflicts)
  async list(caller: Caller, { copyId }: Input<typeof listPendingConflicts>) {
    const { personId } = caller;
    if (copyId) await this.standings.find(caller, copyId);
    const options = { exclude: ['detail', 'decision'], orderBy: { copyId: 'asc', position: 'asc' } } as const;
    const open = await this.db.em.find(Stop, { personId, state: 'open', ...(copyId && { copyId }) }, options);
    const copies = await this.db.em.find(
      Copy,
      { id: [...new Set(open.map((stop) => stop.copyId))] },
      { fields: ['name'] },
    );
    const names = new Map(copies.map(({ id, name }) => [id, name]));
    const ofType = <View>(type: Stop['type'], view: (stop: (typeof open)[number], copy: { name: string }) => View) =>
      open.filter((stop) => stop.type === type).map((stop) => view(stop, { name: names.get(stop.copyId) ?? '' }));
    return { conflicts: ofType('conflict', viewPendingConflict), questions: ofType('question', viewPendingQuestion) };
  }

  @Serves(countConflicts)
  async count({ personId }: Caller) {
    return { open: await this.db.em.count(Stop, { personId, state: 'open' }) };
  }

  @Serves(getConflict)
  async get(caller: Caller, { id, version, part }: Input<typeof getConflict>): Promise<Output<typeof getConflict>> {
    const { stop, copy } = await this.find(caller, id);
    const about = { reason: reasonText(stop.change.reason), open: stop.state === 'open' };
    const closed = !about.open && { next: `This no longer waits. ${LIST}` };
    if (stop.detail.type === 'question') {
      const next = 'Put this to the person, then call answer_question with the id of their choice.';
      return { ...viewPendingQuestion(stop, copy), ...about, next, ...closed };
    }
    const contents = contentsOf(stop.detail, { whole: caller.kind === 'person' && !version, version, part });
    const failure = stop.failure ?? undefined;
    return { ...viewPendingConflict(stop, copy), text: stop.text, ...about, failure, ...contents, ...closed };
  }

  @Serves(submitResolution)
  async resolve(caller: Caller, { id, ...resolution }: Resolution & { id: string }) {
    return this.take(caller, id, ({ detail }) => {
      if (detail.type === 'question') throw invalidField('id', 'This is a question. Call answer_question.');
      return resolveConflict(detail, resolution);
    });
  }

  @Serves(dropChange)
  drop(person: Caller, { id }: Input<typeof dropChange>) {
    return this.resolve(person, { id, drop: true });
  }

  @Serves(answerQuestion)
  async answer(caller: Caller, { id, option }: Input<typeof answerQuestion>) {
    return this.take(caller, id, ({ detail }) => {
      if (detail.type === 'conflict') throw invalidField('id', 'This is a conflict. Call submit_resolution.');
      return detail.kind === 'reason' ? answerDropCondition(detail, option) : decideQuestion(detail, option);
    });
  }

  private async find(caller: Caller, id: string) {
    const stop =
      (await this.db.em.findOne(Stop, { id, personId: caller.personId })) ?? notFound('conflict or question', LIST);
    return { stop, copy: await this.standings.find(caller, stop.copyId) };
  }

  private take(caller: Caller, id: string, decide: (stop: Stop) => Decision): Promise<Answered> {
    return this.syncs.locked(caller, async () => {
      const { stop, copy } = await this.find(caller, id);
      await this.refuseClosed(stop, copy);
      const decision = decide(stop);
      await this.stops.decide(stop, decision, deciderOf(caller));
      const remaining = await this.stops.remaining(copy.id);
      const taken = { status: 'accepted', copyId: copy.id, remaining } as const;
      const open = await this.syncs.open(copy.id);
      // An answer or a drop may take other stops with it, or leave them to the model.
      const onlyAFile = stop.type === 'conflict' && decision.kind !== 'drop';
      if (remaining > 0 && onlyAFile && open?.state !== 'running') {
        return { ...taken, syncId: open?.id, message: `Stored, with ${counted(remaining, 'answer')} to go. ${LIST}` };
      }
      await this.syncs.revise(copy, 'Carrying again with the answers.');
      const sync = await this.syncs.start(copy, caller.kind, agentOf(caller));
      const message =
        'Stored. The sync runs again, and moves the copy only if the tests pass. Call status with waitSeconds.';
      return { ...taken, syncId: sync.id, message };
    });
  }

  /** The first answer wins, but one that a sync stayed with may be replaced. */
  private async refuseClosed(stop: Stop, copy: Copy): Promise<void> {
    refusePaused(copy);
    if (stop.state === 'open') return;
    if (stop.state !== 'decided') {
      const why = 'the file, the change or the release has since changed, or its sync was cancelled';
      throw new Refusal('resolution_refused', `This ${stop.type} no longer waits: ${why}. ${LIST}`);
    }
    if ((await this.syncs.latest(copy.id))?.state === 'stayed') return;
    throw new Refusal('wrong_state', `This ${stop.type} was already answered by ${stop.decidedBy?.name}. ${LIST}`);
  }
}
