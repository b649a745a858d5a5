import { Injectable } from '@nestjs/common';
import type { Input } from '../../proto/capability.ts';
import { getPlan, type Plan, type SpendView, setPlan } from '../../proto/models.ts';
import { Database } from '../database/database.ts';
import { Person } from '../persons/entities.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { environment } from '../platform/environment.ts';
import { notFound } from '../platform/input.ts';
import { OwnModel, PersonPlan } from './entities.ts';

/** Plans count by the calendar month, in UTC. */
export function monthStart(now = new Date()): Date {
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth()));
}

const SPENT = `
  select coalesce(sum(cost_usd) filter (where not own_key), 0) as "usedUsd",
    coalesce(sum(cost_usd) filter (where own_key), 0) as "ownKeyUsd",
    coalesce(sum(input_tokens), 0)::float8 as "inputTokens", coalesce(sum(output_tokens), 0)::float8 as "outputTokens"
  from spend where person_id = ? and at >= ?`;

/** What each person may use in a month, and what they have spent on models. */
@Injectable()
export class Plans {
  constructor(private readonly db: Database) {}

  async of(personId: string): Promise<Plan> {
    const set = await this.db.em.findOne(PersonPlan, { personId });
    return {
      plan: set?.plan ?? 'premium',
      monthlySyncs: set?.monthlySyncs ?? null,
      monthlySpendUsd: set?.monthlySpendUsd ?? environment.GRAFT_MODEL_MONTHLY_USD,
    };
  }

  async spend(personId: string): Promise<SpendView> {
    const spent = await this.db.em.execute<Omit<SpendView, 'limitUsd' | 'ownKey'>>(
      SPENT,
      [personId, monthStart()],
      'get',
    );
    const ownKey = (await this.db.em.count(OwnModel, { personId })) > 0;
    return { ...spent, limitUsd: (await this.of(personId)).monthlySpendUsd, ownKey };
  }

  @Serves(getPlan)
  async get(_admin: PersonActor, { id }: Input<typeof getPlan>) {
    await this.mustExist(id);
    return { ...(await this.of(id)), spend: await this.spend(id) };
  }

  @Serves(setPlan)
  async set(_admin: PersonActor, { id: personId, ...changes }: Input<typeof setPlan>) {
    await this.mustExist(personId);
    await this.db.em.upsert(PersonPlan, { personId }, { onConflictAction: 'ignore' });
    await this.db.update(PersonPlan, { personId }, changes);
    return this.of(personId);
  }

  private async mustExist(id: string): Promise<void> {
    if ((await this.db.em.count(Person, { id })) === 0) notFound('person');
  }
}
