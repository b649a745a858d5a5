import { Injectable } from '@nestjs/common';
import type { Input } from '../../proto/capability.ts';
import { type Cause, listHistory, listWorkingSet } from '../../proto/toolbox.ts';
import { Agents } from '../agents/agents.ts';
import { Connections } from '../connections/connections.ts';
import { batched } from '../database/batched.ts';
import { onePage } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import { Sweeps } from '../database/sweeps.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { inBackground } from '../platform/log.ts';
import { fullName, viewTool } from './definition.ts';
import { HistoryEntry, Promotion, Tool } from './entities.ts';

const TOUCH = `
  update promotion set last_used_at = to_timestamp(used.at / 1000)
  from unnest($1::uuid[], $2::uuid[], $3::float8[]) as used (agent, tool, at)
  where agent_id = used.agent and tool_id = used.tool`;

const TOUCH_GAP_MS = 25;

// What went unused for its agent's idle window, and what a lowered cap has no room for.
const SURPLUS = `
  select id, agent_id as "agentId", tool_id as "toolId", idle from (
    select promotion.*, last_use <= now() - idle_days * interval '24 hours' as idle,
      row_number() over (partition by agent_id order by last_use desc) > working_set_cap as crowded
    from promotion join agent on agent.id = agent_id and revoked_at is null,
      greatest(last_used_at, promoted_at) as last_use
  ) as ranked where idle or crowded`;

type Place = Pick<Promotion, 'id' | 'agentId' | 'toolId'>;

const lastUse = ({ lastUsedAt, promotedAt }: Promotion) => Math.max(Number(lastUsedAt ?? 0), Number(promotedAt));

/** The tools in each agent's list. Leaving it deletes nothing. */
@Injectable()
export class WorkingSets {
  private readonly touches = batched((uses: [agentId: string, toolId: string, at: number][]) => {
    const latest = [...new Map(uses.map((use) => [use[0] + use[1], use])).values()];
    const written = this.db.prepared(
      'touch',
      TOUCH,
      [0, 1, 2].map((column) => latest.map((use) => use[column])),
    );
    inBackground("note a tool's use", written);
    return Promise.allSettled([written]);
  }, TOUCH_GAP_MS);

  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly agents: Agents,
    private readonly connections: Connections,
    sweeps: Sweeps,
  ) {
    sweeps.add('working sets', () => this.sweep());
  }

  touch(agentId: string, toolId: string): void {
    void this.touches([agentId, toolId, Date.now()]);
  }

  async toolIds(agentId: string): Promise<string[]> {
    const rows = await this.db.prepared<{ id: string }>(
      'working-set',
      'select tool_id as id from promotion where agent_id = $1',
      [agentId],
    );
    return rows.map(({ id }) => id);
  }

  /** Gives the names of the tools that had to make room. */
  promote(agentId: string, tool: Tool, cause: Cause): Promise<string[]> {
    return this.db.exclusively(`person:${tool.personId}`, async () => {
      // Asking again for a tool that is there counts as using it.
      if (await this.db.update(Promotion, { agentId, toolId: tool.id }, { lastUsedAt: new Date() })) return [];
      const { workingSetCap } = await this.agents.owned(tool, agentId);
      const demoted = await this.demoteAll((await this.promotions(agentId)).slice(workingSetCap - 1), 'cap');
      await this.db.create(Promotion, { agentId, toolId: tool.id, cause });
      await this.record(agentId, tool, 'promoted', cause);
      return demoted;
    });
  }

  async demote(agentId: string, toolId: string, cause: Cause): Promise<void> {
    await this.demoteAll(await this.db.em.find(Promotion, { agentId, toolId }), cause);
  }

  async demoteEverywhere(toolId: string): Promise<void> {
    await this.demoteAll(await this.db.em.find(Promotion, { toolId }), 'retired');
  }

  @Serves(listWorkingSet)
  async list(person: PersonActor, { id }: Input<typeof listWorkingSet>) {
    await this.agents.owned(person, id);
    const promotions = await this.promotions(id);
    const tools = await this.db.em.find(Tool, { id: promotions.map(({ toolId }) => toolId) });
    const connections = await this.connections.byId(person.personId);
    const views = new Map(tools.map((tool) => [tool.id, viewTool(tool, connections.get(tool.connectionId))]));
    return {
      items: promotions.flatMap(({ toolId, cause, promotedAt, lastUsedAt }) => {
        const view = views.get(toolId);
        const times = { promotedAt: promotedAt.toISOString(), lastUsedAt: lastUsedAt?.toISOString() ?? null };
        return view ? { ...view, promotedBy: cause, ...times } : [];
      }),
    };
  }

  @Serves(listHistory)
  async history(person: PersonActor, { id, page }: Input<typeof listHistory>) {
    await this.agents.owned(person, id);
    const [entries, total] = await this.db.em.findAndCount(
      HistoryEntry,
      { agentId: id },
      { ...onePage(page), orderBy: { id: 'desc' } },
    );
    return {
      items: entries.map(({ tool, event, cause, at }) => ({ tool, event, cause, at: at.toISOString() })),
      total,
    };
  }

  private async sweep(): Promise<void> {
    for (const place of await this.db.em.execute<(Place & { idle: boolean })[]>(SURPLUS)) {
      await this.demoteAll([place], place.idle ? 'idle' : 'cap');
    }
  }

  /** The last used first. */
  private async promotions(agentId: string): Promise<Promotion[]> {
    return (await this.db.em.find(Promotion, { agentId })).sort((a, b) => lastUse(b) - lastUse(a));
  }

  private async demoteAll(promotions: Place[], cause: Cause): Promise<string[]> {
    const names: string[] = [];
    for (const { id, agentId, toolId } of promotions) {
      await this.db.transaction(async () => {
        if (!(await this.db.em.nativeDelete(Promotion, { id }))) return;
        const tool = await this.db.em.findOneOrFail(Tool, toolId);
        await this.record(agentId, tool, 'demoted', cause);
        names.push(fullName(tool));
      });
    }
    return names;
  }

  private async record(agentId: string, tool: Tool, event: 'promoted' | 'demoted', cause: Cause): Promise<void> {
    await this.db.create(HistoryEntry, { agentId, tool: fullName(tool), event, cause });
    await this.notices.send(`agent:${agentId}`);
  }
}
