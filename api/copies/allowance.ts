import { Injectable } from '@nestjs/common';
import { getUsage } from '../../proto/copies.ts';
import { Refusal } from '../../proto/errors.ts';
import { Database } from '../database/database.ts';
import { Serves } from '../platform/capabilities.ts';
import { monthStart, Plans } from '../usage/plans.ts';
import { MonthlySyncs } from './entities.ts';

/** A person's syncs against their plan. A sync counts once it has a release to move to. */
@Injectable()
export class Allowance {
  constructor(
    private readonly db: Database,
    private readonly plans: Plans,
  ) {}

  @Serves(getUsage)
  async usage({ personId }: { personId: string }) {
    const [{ plan, monthlySyncs }, used, { usedUsd, limitUsd, ownKey }] = await Promise.all([
      this.plans.of(personId),
      this.used(personId),
      this.plans.spend(personId),
    ]);
    return { plan, syncs: { used, limit: monthlySyncs }, spend: { usedUsd, limitUsd, ownKey } };
  }

  async refusalFor(personId: string): Promise<Refusal | undefined> {
    const { monthlySyncs } = await this.plans.of(personId);
    if (monthlySyncs === null || (await this.used(personId)) < monthlySyncs) return;
    const message = `The plan's monthly syncs (${monthlySyncs}) are used up. An admin can raise the number under Settings.`;
    return new Refusal('limit_reached', message);
  }

  /** Call it under the syncs' lock. */
  async count(personId: string): Promise<void> {
    const used = (await this.used(personId)) + 1;
    await this.db.em.upsert(MonthlySyncs, { personId, month: monthStart(), used });
  }

  private async used(personId: string): Promise<number> {
    return (await this.db.em.findOne(MonthlySyncs, { personId, month: monthStart() }))?.used ?? 0;
  }
}
