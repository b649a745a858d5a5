import { Injectable } from '@nestjs/common';
import { buildIndex, search } from '../../core/specs/search/search.ts';
import type { Input } from '../../proto/capability.ts';
import { limits } from '../../proto/limits.ts';
import { demote, findTool, promote, setPromoted } from '../../proto/toolbox.ts';
import { Agents } from '../agents/agents.ts';
import { Connections } from '../connections/connections.ts';
import { type Connection, Spec } from '../connections/entities.ts';
import { Operations } from '../connections/operations.ts';
import { Database } from '../database/database.ts';
import { perRevision } from '../persons/revisions.ts';
import type { AgentActor, PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { executeName, fullName, summarise } from './definition.ts';
import { Tool } from './entities.ts';
import { refuseRetired, Toolbox } from './toolbox.ts';
import { WorkingSets } from './working-sets.ts';

/** How many of the best tools come with their input schema, ready for run_tool. */
const WITH_SCHEMA = 3;

// There is one for each connection, so every word counts.
const executeTool = (connection: Connection) => ({
  tool: executeName(connection),
  description: `Runs one-off TypeScript on ${connection.vendor}, signed in: return (await fetch('/path')).json()`,
  effect: 'destructive' as const,
  inputSchema: { properties: { code: { type: 'string' } }, required: ['code'] },
});

/** The toolbox as an agent sees it: what is in its scope, what it can find there, and what is in its list. */
@Injectable()
export class Catalogue {
  private readonly searchable = perRevision(100, async ({ personId }, scope) => {
    const where = { personId, connectionId: scope.split(',').filter(Boolean), retiredAt: null };
    const tools = await this.db.em.find(Tool, where, { orderBy: { vendor: 'asc', name: 'asc' } });
    const entries = tools.map(({ id, operation, name, description, vendor }) => ({
      id,
      key: operation ?? name,
      operationId: name,
      summary: description.split('\n')[0],
      description,
      tags: [vendor],
    }));
    return { tools: new Map(tools.map((tool) => [tool.id, tool])), index: buildIndex(entries) };
  });

  constructor(
    private readonly db: Database,
    private readonly agents: Agents,
    private readonly connections: Connections,
    private readonly operations: Operations,
    private readonly toolbox: Toolbox,
    private readonly workingSets: WorkingSets,
  ) {}

  /** Each connection's `execute`, and the agent's working set, as far as they are in scope. */
  async listed(agent: AgentActor) {
    const connections = await this.connections.inScope(agent);
    return [...connections.map(executeTool), ...(await this.workingSet(agent, connections))];
  }

  private async workingSet(agent: AgentActor, connections: Connection[]) {
    const id = await this.workingSets.toolIds(agent.agentId);
    if (id.length === 0) return [];
    const where = { id, connectionId: agent.scope };
    const tools = await this.db.em.find(Tool, where, {
      populate: ['inputSchema'],
      orderBy: { vendor: 'asc', name: 'asc' },
    });
    return tools.map((tool) => ({
      ...summarise(
        tool,
        connections.find(({ id }) => id === tool.connectionId),
      ),
      inputSchema: tool.inputSchema,
    }));
  }

  @Serves(findTool)
  async find(agent: AgentActor, { query }: Input<typeof findTool>) {
    const connections = await this.connections.inScope(agent);
    const [tools, operations] = await Promise.all([
      this.findTools(agent, connections, query),
      query ? this.findOperations(connections, query) : [],
    ]);
    return {
      tools,
      operations,
      connections: connections.map(({ id, vendor, settings: { baseUrl } }) => ({ id, vendor, baseUrl })),
    };
  }

  @Serves(promote)
  async promote(agent: AgentActor, named: Input<typeof promote>) {
    const tool = await this.toolbox.named(agent, fullName(named));
    await this.connections.usable(agent, tool.connectionId);
    return {
      status: 'ok' as const,
      tool: fullName(tool),
      demoted: await this.workingSets.promote(agent.agentId, tool, 'agent'),
    };
  }

  @Serves(demote)
  async demote(agent: AgentActor, named: Input<typeof demote>) {
    const tool = await this.toolbox.named(agent, fullName(named));
    await this.workingSets.demote(agent.agentId, tool.id, 'agent');
    return { status: 'ok' as const, tool: fullName(tool) };
  }

  @Serves(setPromoted)
  async setPromoted(person: PersonActor, { id, toolId, promoted }: Input<typeof setPromoted>) {
    await this.agents.owned(person, id);
    const tool = await this.toolbox.owned(person, toolId);
    refuseRetired(tool);
    await (promoted ? this.workingSets.promote(id, tool, 'person') : this.workingSets.demote(id, toolId, 'person'));
    return { ok: true } as const;
  }

  private async findTools(agent: AgentActor, connections: Connection[], query?: string) {
    const { tools, index } = await this.searchable(agent, agent.scope.join());
    if (tools.size === 0) return [];
    const found = query
      ? search(index, query).candidates.flatMap(({ operation: id }) => tools.get(id) ?? [])
      : [...tools.values().take(limits.request.pageSize)];
    const best = found.slice(0, query ? WITH_SCHEMA : 0).map(({ id }) => id);
    const [promoted, schemas] = await Promise.all([
      this.workingSets.toolIds(agent.agentId),
      this.db.em.find(Tool, { id: best }, { fields: ['inputSchema'] }),
    ]);
    return found.map((tool) => ({
      ...summarise(
        tool,
        connections.find(({ id }) => id === tool.connectionId),
      ),
      promoted: promoted.includes(tool.id),
      inputSchema: schemas.find(({ id }) => id === tool.id)?.inputSchema,
    }));
  }

  /** Specs are ranked apart, so their best take turns, a clear match first. A vendor that the query names stands alone. */
  private async findOperations(connections: Connection[], query: string) {
    const words = query.toLowerCase().split(/[^a-z0-9-]+/);
    const named = connections.filter(({ vendor }) => words.includes(vendor));
    const vendors = new Map((named.length > 0 ? named : connections).map(({ id, vendor }) => [id, vendor]));
    const specs = await this.db.em.find(Spec, { connectionId: [...vendors.keys()], edition: { $gt: 0 } });
    const ranked = await Promise.all(
      specs.map(async (spec) => {
        const { candidates, clear } = search(await this.operations.indexOf(spec), query);
        const from = { connectionId: spec.connectionId, vendor: vendors.get(spec.connectionId) ?? '' };
        return candidates.map((candidate, place) => ({
          place: clear && place === 0 ? -1 : place,
          found: { ...candidate, ...from },
        }));
      }),
    );
    const most = Math.max(limits.search.candidates, ...ranked.map(({ length }) => length));
    return ranked
      .flat()
      .sort((a, b) => a.place - b.place)
      .slice(0, most)
      .map(({ found }) => found);
  }
}
