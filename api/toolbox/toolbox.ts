import { Injectable } from '@nestjs/common';
import type { Input } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { getTool, listTools, updateTool } from '../../proto/toolbox.ts';
import { Connections } from '../connections/connections.ts';
import type { Connection } from '../connections/entities.ts';
import { onePage } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Revisions } from '../persons/revisions.ts';
import type { PersonActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { EXECUTE, fullName, outsideOf, sourceOf, splitName, viewTool } from './definition.ts';
import { Repair, Tool, ToolVersion } from './entities.ts';
import { WorkingSets } from './working-sets.ts';

export type Release = Pick<ToolVersion, 'definition' | 'author' | 'proof' | 'reason'>;

export function refuseRetired(tool: Tool): void {
  if (!tool.retiredAt) return;
  throw new Refusal('denied', `The person retired ${fullName(tool)}. They can bring it back on its connection's page.`);
}

/** The tool's row as it is with this version in use. */
function inUse({ definition, version, author, proof }: Release & { version: number }) {
  const { name: _name, ...outside } = outsideOf(definition);
  return { ...outside, version, author, proof };
}

/** All of a person's tools, with every version. */
@Injectable()
export class Toolbox {
  constructor(
    private readonly db: Database,
    private readonly revisions: Revisions,
    private readonly connections: Connections,
    private readonly workingSets: WorkingSets,
  ) {}

  async owned({ personId }: { personId: string }, id: string): Promise<Tool> {
    return (await this.db.em.findOne(Tool, { id, personId }, { populate: ['inputSchema'] })) ?? notFound('tool');
  }

  /** The tool `<vendor>__<name>`, unless it is retired. */
  async named({ personId }: { personId: string }, full: string): Promise<Tool> {
    const tool =
      (await this.db.em.findOne(Tool, { personId, name: '', ...splitName(full) })) ??
      notFound('tool', 'find_tool lists the toolbox, and acquire builds a new one.');
    refuseRetired(tool);
    return tool;
  }

  compiledFrom({ id }: Connection, operation: string): Promise<Tool | null> {
    return this.db.em.findOne(Tool, { connectionId: id, operation }, { populate: ['inputSchema'] });
  }

  /** Adds a version to the tool that it `replaces`, or else makes a new tool, under a name that is free. */
  publish(connection: Connection, release: Release, replaces?: Tool | null): Promise<Tool> {
    return this.revisions.revise(connection.personId, async () => {
      const tool = await (replaces ? this.advance(replaces, release) : this.add(connection, release));
      await this.db.create(ToolVersion, { toolId: tool.id, version: tool.version, ...release });
      return tool;
    });
  }

  @Serves(listTools)
  async list({ personId }: PersonActor, { page, connectionId }: Input<typeof listTools>) {
    const options = { ...onePage(page), orderBy: { vendor: 'asc', name: 'asc' } } as const;
    const [tools, total] = await this.db.em.findAndCount(
      Tool,
      { personId, ...(connectionId && { connectionId }) },
      options,
    );
    const connections = await this.connections.byId(personId);
    return { items: tools.map((tool) => viewTool(tool, connections.get(tool.connectionId))), total };
  }

  @Serves(getTool)
  async get(person: PersonActor, { id }: Input<typeof getTool>) {
    const tool = await this.view(person, id);
    const versions = await this.db.em.find(ToolVersion, { toolId: id }, { orderBy: { version: 'desc' } });
    const repair = await this.db.em.findOne(Repair, { toolId: id, checkedVersion: tool.version });
    return {
      ...tool,
      problem: repair?.problem ?? null,
      versions: versions.map(({ version, author, proof, reason, definition, createdAt }) => ({
        version,
        author,
        proof,
        reason,
        source: sourceOf(definition),
        createdAt: createdAt.toISOString(),
      })),
    };
  }

  @Serves(updateTool)
  update(person: PersonActor, { id, retired, version }: Input<typeof updateTool>) {
    return this.revisions.revise(person.personId, async () => {
      await this.owned(person, id);
      if (version) {
        const chosen =
          (await this.db.em.findOne(ToolVersion, { toolId: id, version })) ?? notFound('version', 'Check its number.');
        await this.db.update(Tool, { id }, inUse(chosen));
      }
      if (retired !== undefined) await this.db.update(Tool, { id }, { retiredAt: retired ? new Date() : null });
      if (retired) await this.workingSets.demoteEverywhere(id);
      return this.view(person, id);
    });
  }

  private async advance(tool: Tool, release: Release): Promise<Tool> {
    const version = (await this.db.em.count(ToolVersion, { toolId: tool.id })) + 1;
    await this.db.update(Tool, { id: tool.id }, inUse({ ...release, version }));
    return this.owned(tool, tool.id);
  }

  private async add({ id: connectionId, personId, vendor }: Connection, release: Release): Promise<Tool> {
    const { toolsPerPerson, toolNameLength } = limits.calls;
    if ((await this.db.em.count(Tool, { personId })) >= toolsPerPerson) {
      throw new Refusal(
        'limit_reached',
        `The toolbox has ${toolsPerPerson} tools. Remove a connection that is not used.`,
      );
    }
    const wanted = outsideOf(release.definition).name;
    const room = toolNameLength - fullName({ vendor, name: '' }).length;
    let name = wanted.slice(0, room);
    for (let number = 2; name === EXECUTE || (await this.db.em.count(Tool, { personId, vendor, name })); number++) {
      name = `${wanted.slice(0, room - `_${number}`.length)}_${number}`;
    }
    return this.db.create(Tool, { personId, connectionId, vendor, name, ...inUse({ ...release, version: 1 }) });
  }

  private async view(person: PersonActor, id: string) {
    const tool = await this.owned(person, id);
    return viewTool(tool, await this.connections.owned(person, tool.connectionId));
  }
}
