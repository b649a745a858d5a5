import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import {
  type AgentOrigin,
  type AgentSettings,
  type AgentView,
  connectClaudeCode,
  createAgent,
  getAgent,
  listAgents,
  revokeAgent,
  updateAgent,
} from '../../proto/agents.ts';
import { type Input, permissions } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { countUses } from '../../proto/uses.ts';
import { Actions } from '../actions/actions.ts';
import { containing, onePage } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Notices } from '../database/notices.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { Uses } from '../usage/uses.ts';
import { Agent, Token } from './entities.ts';
import { newToken, traceOf } from './tokens.ts';

type Owner = { personId: string };

/** What the modules above do inside the transaction that saves or revokes an agent. A refusal undoes it. */
export interface AgentWatcher {
  saved?(agent: Agent): Promise<void>;
  revoked?(agent: Agent): Promise<void>;
}

@Injectable()
export class Agents {
  private readonly watchers: AgentWatcher[] = [];

  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
    private readonly actions: Actions,
    private readonly uses: Uses,
  ) {}

  watch(watcher: AgentWatcher): void {
    this.watchers.push(watcher);
  }

  async owned({ personId }: Owner, id: string): Promise<Agent> {
    return (await this.db.em.findOne(Agent, { id, personId })) ?? notFound('agent');
  }

  /** Makes an agent that has no token yet. */
  add({ personId }: Owner, origin: AgentOrigin, settings: AgentSettings): Promise<Agent> {
    const { perPerson, workingSetCap, idleDays } = limits.agents;
    return this.actions.oneAtATime(personId, async () => {
      if ((await this.db.em.count(Agent, { personId, revokedAt: null })) >= perPerson) {
        throw new Refusal('limit_reached', `You have ${perPerson} agents. Revoke one that you no longer use.`);
      }
      const agent = await this.db.create(Agent, {
        personId,
        origin,
        name: settings.name,
        harnesses: [],
        permissions: settings.permissions ?? ['tools'],
        scope: settings.scope ?? [],
        workingSetCap: settings.workingSetCap ?? workingSetCap,
        idleDays: settings.idleDays ?? idleDays,
      });
      for (const watcher of this.watchers) await watcher.saved?.(agent);
      return agent;
    });
  }

  /** Changes an agent that is not revoked, given how it stands now. */
  change(owner: Owner, id: string, changesTo: (agent: Agent) => Partial<Agent>): Promise<Agent> {
    return this.actions.oneAtATime(owner.personId, async () => {
      const before = await this.owned(owner, id);
      if (before.revokedAt) throw new Refusal('wrong_state', 'This agent is revoked. Make a new one.');
      await this.db.update(Agent, { id }, changesTo(before));
      const agent = await this.owned(owner, id);
      for (const watcher of this.watchers) await watcher.saved?.(agent);
      await this.notices.send(`agent:${id}`);
      return agent;
    });
  }

  async dropFromScopes({ personId }: Owner, connectionId: string): Promise<void> {
    await this.db.update(Agent, { personId }, { scope: raw('scope - ?', [connectionId]) });
  }

  @Serves(createAgent)
  create(person: PersonActor, { origin, ...settings }: Input<typeof createAgent>) {
    return this.db.transaction(async () => this.withNewToken(await this.add(person, origin, settings)));
  }

  @Serves(connectClaudeCode)
  connectClaudeCode({ personId }: PersonActor) {
    return this.actions.oneAtATime(personId, async () => {
      const kept = await this.db.em.findOne(Agent, { personId, origin: 'claude_code', revokedAt: null });
      const all = { permissions: [...permissions] };
      const agent = kept
        ? await this.change({ personId }, kept.id, () => all)
        : await this.add({ personId }, 'claude_code', { name: 'Claude Code', ...all });
      return this.withNewToken(agent);
    });
  }

  @Serves(listAgents)
  async list({ personId }: PersonActor, { page, origin, query, connectionId }: Input<typeof listAgents>) {
    const named = query && { name: containing(query) };
    const using = connectionId && { revokedAt: null, [raw('scope @> ?', [JSON.stringify([connectionId])])]: [] };
    const [agents, total] = await this.db.em.findAndCount(
      Agent,
      { personId, ...(origin && { origin }), ...named, ...using },
      { ...onePage(page), orderBy: { revokedAt: 'desc nulls first', createdAt: 'desc' } },
    );
    return { items: agents.map(await this.viewer(agents)), total };
  }

  @Serves(getAgent)
  async get(person: PersonActor, { id }: Input<typeof getAgent>) {
    return this.view(await this.owned(person, id));
  }

  @Serves(countUses)
  async countUses(person: PersonActor, { id }: Input<typeof countUses>) {
    await this.owned(person, id);
    return { items: await this.uses.daily(id) };
  }

  @Serves(updateAgent)
  async update(person: PersonActor, { id, ...settings }: Input<typeof updateAgent>) {
    return this.view(await this.change(person, id, () => settings));
  }

  @Serves(revokeAgent)
  revoke(person: PersonActor, { id }: Input<typeof revokeAgent>) {
    return this.actions.oneAtATime(person.personId, async () => {
      await this.db.update(Agent, { id, personId: person.personId, revokedAt: null }, { revokedAt: new Date() });
      const agent = await this.owned(person, id);
      await this.actions.cancel({ agentId: id });
      for (const watcher of this.watchers) await watcher.revoked?.(agent);
      await this.notices.send(`agent:${id}`);
      return this.view(agent);
    });
  }

  private async withNewToken(agent: Agent) {
    const token = newToken();
    await this.db.em.nativeDelete(Token, { agentId: agent.id, grantId: null });
    await this.db.create(Token, { agentId: agent.id, ...traceOf(token) });
    return { ...(await this.view(agent)), token };
  }

  private async view(agent: Agent): Promise<AgentView> {
    return (await this.viewer([agent]))(agent);
  }

  /** Reads what the views of these agents need, in two queries however many they are. */
  private async viewer(agents: Agent[]): Promise<(agent: Agent) => AgentView> {
    const ids = agents.map(({ id }) => id);
    const tokens = await this.db.em.find(Token, { agentId: ids, grantId: null });
    const lastUses = await this.uses.latest(ids);
    return ({ personId: _owner, createdAt, revokedAt, ...agent }) => {
      const token = tokens.find(({ agentId }) => agentId === agent.id);
      return {
        ...agent,
        token: token ? { prefix: token.prefix, lastFour: token.lastFour } : null,
        createdAt: createdAt.toISOString(),
        lastUsedAt: lastUses.get(agent.id)?.toISOString() ?? null,
        revokedAt: revokedAt?.toISOString() ?? null,
      };
    };
  }
}
