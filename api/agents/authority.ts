import { Injectable } from '@nestjs/common';
import type { Permission } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { minute } from '../../proto/limits.ts';
import type { Door } from '../../proto/uses.ts';
import { batched } from '../database/batched.ts';
import { Database } from '../database/database.ts';
import { countInWindows, Rates, rateLimited } from '../database/rates.ts';
import type { AgentActor } from '../platform/actor.ts';
import { environment } from '../platform/environment.ts';
import { Uses } from '../usage/uses.ts';
import { sha256 } from '../vault/cipher.ts';

interface Holder
  extends Pick<AgentActor, 'personId' | 'agentId' | 'name' | 'permissions' | 'scope' | 'revision' | 'token'> {
  hash: string;
  grantId: string | null;
  trusted: boolean;
  granted: Permission[] | null;
  fault: 'revoked' | 'disabled' | 'expired' | null;
  /** The agent's requests in this window, this batch included, and the seconds until the next. */
  count: number;
  wait: number;
}

// One statement reads each token's authority and counts its requests. Keys are counted in order, against deadlocks.
// With its limit, each token is looked up by itself; in a plain join, the planner would scan a thousand for one.
// The arrays' lengths are hidden from it, or it would plan each call anew.
const READ_AND_COUNT = `
  with holder as (
    select asked.*, found.* from unnest((select $1::text[]), (select $2::int[])) as asked (hash, calls),
    lateral (
      select agent.person_id as "personId", agent.id as "agentId", agent.name, agent.permissions,
        agent.scope, person.revision, token.prefix || '…' || token.last_four as token, token.grant_id as "grantId",
        token.trusted, token.permissions as granted,
        case when agent.revoked_at is not null then 'revoked' when person.disabled then 'disabled'
          when token.expires_at < now() then 'expired' end as fault
      from token join agent on agent.id = token.agent_id join person on person.id = agent.person_id
      where token.hash = asked.hash limit 1
    ) as found
  ), counted as (${countInWindows(`select "agentId"::text, sum(calls), now() + interval '1 minute' from holder group by 1 order by 1`)})
  select holder.*, count, wait from holder join counted on key = "agentId"::text`;

const faults = {
  revoked: () => new Refusal('revoked', 'This agent was revoked. The person can make a new one under Agents.'),
  disabled: () => new Refusal('revoked', "This agent's person is disabled. Ask an admin of this Graft."),
  expired: () => new Refusal('unauthenticated', 'This access token has expired. Renew it.'),
};

/** Who a token stands for and whether it may call now, read from the database for every call. */
@Injectable()
export class Authority {
  private readonly read = batched((asks: { hash: string; calls: number }[]) => this.readAndCount(asks));

  constructor(
    private readonly db: Database,
    private readonly rates: Rates,
    private readonly uses: Uses,
  ) {}

  /** Counts one request. An open stream checks that its token still stands with `calls` at 0. */
  async of(token: string, door: Door, calls: 0 | 1 = 1): Promise<AgentActor> {
    const hash = sha256(token);
    const { holders, uncounted } = await this.read({ hash, calls });
    const holder = holders.get(hash);
    if (!holder) {
      throw new Refusal(
        'unauthenticated',
        'This token is unknown, or was replaced. The person can make one under Agents.',
      );
    }
    const actor = actorOf(holder, door);
    // The callers of one batch take the places that it added to the count in turn.
    const later = (uncounted.get(holder.agentId) ?? 0) - calls;
    uncounted.set(holder.agentId, later);
    const limit = environment.GRAFT_RATE_LIMIT;
    const over = holder.count - later - limit;
    if (!holder.fault && (over <= 0 || calls === 0)) return actor;

    const refusal = holder.fault ? faults[holder.fault]() : rateLimited(`Over ${limit} requests a minute`, holder.wait);
    // A flood is logged only up to as many refusals as the limit, or it could fill the disk.
    if (calls > 0 && over <= limit) this.uses.record(actor, refusal.code);
    throw refusal;
  }

  /** Counts this call as a change, which is then logged before it is answered. */
  admitChange(actor: AgentActor): Promise<void> {
    const limit = environment.GRAFT_CHANGE_LIMIT;
    actor.use.change = true;
    return this.rates.spend(`changes:${actor.agentId}`, limit, minute, `Over ${limit} changes a minute`);
  }

  private async readAndCount(asks: { hash: string; calls: number }[]) {
    const calls = new Map<string, number>();
    for (const ask of asks) calls.set(ask.hash, (calls.get(ask.hash) ?? 0) + ask.calls);
    const rows = await this.db.prepared<Holder>('authority', READ_AND_COUNT, [[...calls.keys()], [...calls.values()]]);
    const uncounted = new Map<string, number>();
    for (const { agentId, hash } of rows)
      uncounted.set(agentId, (uncounted.get(agentId) ?? 0) + (calls.get(hash) ?? 0));
    return { holders: new Map(rows.map((row) => [row.hash, row])), uncounted };
  }
}

function actorOf(holder: Holder, door: Door): AgentActor {
  const { personId, agentId, name, scope, revision, token, granted, grantId, trusted } = holder;
  const permissions = granted ? holder.permissions.filter((held) => granted.includes(held)) : holder.permissions;
  const grant = grantId ? { id: grantId, trusted } : null;
  const use = { door, action: 'request', change: false };
  return { kind: 'agent', personId, agentId, name, permissions, scope, revision, token, grant, use };
}
