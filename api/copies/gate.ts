import { Injectable } from '@nestjs/common';
import type { Approval } from '../../core/git/types.ts';
import { Refusal } from '../../proto/errors.ts';
import { Database } from '../database/database.ts';
import { Person } from '../persons/entities.ts';
import { Copy, Sync } from './entities.ts';
import { Stops } from './stops.ts';
import { Syncs, type Turn } from './syncs.ts';

/** Nobody resolved or decided anything in it. */
export const isClean = ({ changes }: Sync): boolean =>
  changes.every(({ outcome, decisions }) => outcome !== 'rewritten' && decisions.length === 0);

export const unapproved = (sync: Sync, copy: Copy): Approval[] =>
  sync.approvals.filter(({ key }) => !copy.approved.includes(key));

function objectionTo(sync: Sync, copy: Copy, tree: string): string | undefined {
  if (!sync.commit || sync.changes.some(({ outcome }) => outcome === 'stuck')) return 'a change has not landed';
  if (unapproved(sync, copy).length > 0) return "an edit to the tests lacks the person's approval";
  if (sync.testedTree !== tree || sync.tree !== tree) return 'the tests did not run on the tree to be pushed';
  const excused = sync.tests?.verdict === 'untested' && copy.acceptUntested && isClean(sync);
  if (sync.tests?.verdict !== 'passed' && !excused) return 'the tests have not passed';
  if (!copy.upstreamTrusted) return 'the upstream is not confirmed';
  return copy.paused ? 'the copy is paused' : undefined;
}

/** The one way to a push. It believes the database, and nothing that a workflow or a caller says. */
@Injectable()
export class Gate {
  constructor(
    private readonly db: Database,
    private readonly syncs: Syncs,
    private readonly stops: Stops,
  ) {}

  /** Records the branch that a commit with this tree may be pushed to. From then on the sync only delivers. */
  pass(carried: Sync, tree: string, branch: string): Promise<'passed' | Turn> {
    return this.syncs.ifCurrent(carried, async () => {
      const sync = await this.db.em.findOneOrFail(Sync, carried.id);
      const copy = await this.db.em.findOneOrFail(Copy, sync.copyId);
      const objection =
        objectionTo(sync, copy, tree) ||
        ((await this.stops.remaining(copy.id)) > 0 && 'a conflict or a question still waits') ||
        ((await this.db.em.count(Person, { id: copy.personId, disabled: true })) > 0 && 'the person is disabled');
      if (objection) throw new Refusal('wrong_state', `Nothing was pushed, because ${objection}.`);
      await this.syncs.record(sync, { branch }, `Pushing ${branch}.`);
      return 'passed' as const;
    });
  }
}
