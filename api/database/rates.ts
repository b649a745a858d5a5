import { Injectable } from '@nestjs/common';
import { Refusal } from '../../proto/errors.ts';
import { Database } from './database.ts';
import { Sweeps } from './sweeps.ts';

/** SQL that adds each row `(key, count, resets_at)` of a query to its window, and returns `key, count, wait`. */
export const countInWindows = (rows: string): string => `
  insert into rate as held ${rows}
  on conflict (key) do update set
    count = excluded.count + case when held.resets_at > now() then held.count else 0 end,
    resets_at = case when held.resets_at > now() then held.resets_at else excluded.resets_at end
  returning key, count, ceil(extract(epoch from resets_at - now()))::int as wait`;

/** `own` tells Graft's limits from a forge's or a model's, which are passed on under the same code. */
export const rateLimited = (what: string, retryAfter: number): Refusal =>
  new Refusal('rate_limited', `${what}. Try again in ${retryAfter} s.`, { retryAfter, own: true });

const COUNT_ONE = countInWindows("values ($1, 1, now() + $2 * interval '1 ms')");

/** Fixed windows that every process counts in together. */
@Injectable()
export class Rates {
  constructor(
    private readonly db: Database,
    sweeps: Sweeps,
  ) {
    sweeps.add('rates', () => db.em.execute('delete from rate where resets_at < now()'));
  }

  /** Counts one, and refuses it past the limit. `what` opens the message: "Too many sign-ins". */
  async spend(key: string, limit: number, windowMs: number, what: string): Promise<void> {
    const [rate] = await this.db.prepared<{ count: number; wait: number }>('rate', COUNT_ONE, [key, windowMs]);
    if (rate && rate.count > limit) throw rateLimited(what, rate.wait);
  }

  /** Takes back one that turned out not to count. */
  async refund(key: string): Promise<void> {
    await this.db.em.execute('update rate set count = count - 1 where key = ?', [key]);
  }
}
