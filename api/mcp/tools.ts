import type { Tool } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { Capability, Effect } from '../../proto/capability.ts';
import { runTool } from '../../proto/toolbox.ts';
import { AgentCalls } from '../agents/agent-calls.ts';
import { permits } from '../platform/access.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Capabilities } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { jsonSchemaOf } from '../platform/schemas.ts';
import { Catalogue } from '../toolbox/catalogue.ts';
import { splitName } from '../toolbox/definition.ts';

function describe(name: string, description: string, effect: Effect, inputSchema: object): Tool {
  const annotations = { readOnlyHint: effect === 'read', destructiveHint: effect === 'destructive' };
  return { name, description, inputSchema: { ...inputSchema, type: 'object' }, annotations };
}

/** An agent's MCP tools: the capabilities that its permissions allow, and its working set. */
@Injectable()
export class McpTools {
  private listed?: { capability: Capability; tool: Tool }[];

  constructor(
    private readonly capabilities: Capabilities,
    private readonly agentCalls: AgentCalls,
    private readonly catalogue: Catalogue,
  ) {}

  async list(actor: AgentActor): Promise<Tool[]> {
    this.listed ??= this.capabilities
      .all()
      .filter(({ tool }) => tool === 'listed')
      .map((capability) => {
        const { name, description, effect, input } = capability;
        return { capability, tool: describe(name, description, effect, jsonSchemaOf(input, 'input')) };
      });
    const own = this.listed.filter(({ capability }) => permits(actor.permissions, capability)).map(({ tool }) => tool);
    const promoted = permits(actor.permissions, runTool) ? await this.catalogue.listed(actor) : [];
    return [
      ...own,
      ...promoted.map(({ tool, description, effect, inputSchema }) => describe(tool, description, effect, inputSchema)),
    ];
  }

  /** Authorised now, whatever list the client still holds. */
  call(actor: AgentActor, name: string, input: Record<string, unknown> = {}): Promise<unknown> {
    const capability = this.capabilities.named(name);
    if (capability?.tool) return this.agentCalls.call(actor, capability, input);
    const named = splitName(name);
    if (named) return this.agentCalls.call(actor, runTool, { ...named, input });
    return this.agentCalls.logged(actor, name, async () => notFound('tool', 'find_tool lists what you can call.'));
  }
}
