import type { Tool } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { Capability, Effect } from '../../proto/capability.ts';
import { type CardTool, cardTools } from '../../proto/cards.ts';
import { requestConnection, requestCredential } from '../../proto/connections.ts';
import { acquire } from '../../proto/jobs.ts';
import { runTool } from '../../proto/toolbox.ts';
import { AgentCalls } from '../agents/agent-calls.ts';
import { permits } from '../platform/access.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Capabilities } from '../platform/capabilities.ts';
import { notFound } from '../platform/input.ts';
import { jsonSchemaOf } from '../platform/schemas.ts';
import { Catalogue } from '../toolbox/catalogue.ts';
import { splitName } from '../toolbox/definition.ts';
import { drawsCard, hiddenFromModel } from './apps.ts';
import { hasCards, McpCards } from './cards.ts';

function describe(name: string, description: string, effect: Effect, inputSchema: object): Tool {
  const annotations = { readOnlyHint: effect === 'read', destructiveHint: effect === 'destructive' };
  return { name, description, inputSchema: { ...inputSchema, type: 'object' }, annotations };
}

/** The capabilities that ask the person. Those that only wait draw no card, or each poll would repeat it. */
const asking = new Set<Capability>([acquire, requestConnection, requestCredential, runTool]);

function forTheCard(name: CardTool, description: string, effect: Effect): Tool {
  return { ...describe(name, description, effect, jsonSchemaOf(cardTools[name], 'input')), _meta: hiddenFromModel };
}

const ofTheCard = [
  forTheCard('open_card', "For Graft's card alone: reads what it shows.", 'read'),
  forTheCard('answer_card', "For Graft's card alone: passes on the person's click.", 'write'),
];

const isCardTool = (name: string): name is CardTool => Object.hasOwn(cardTools, name);

/** An agent's MCP tools: the capabilities that its permissions allow, and its working set. */
@Injectable()
export class McpTools {
  private listed?: { capability: Capability; tool: Tool }[];

  constructor(
    private readonly capabilities: Capabilities,
    private readonly agentCalls: AgentCalls,
    private readonly catalogue: Catalogue,
    private readonly cards: McpCards,
  ) {}

  /** A client that does not know MCP Apps would show the card's tools to its model, so it is not told of them. */
  async list(actor: AgentActor, knowsApps = false): Promise<Tool[]> {
    this.listed ??= this.capabilities
      .all()
      .filter(({ tool }) => tool === 'listed')
      .map((capability) => {
        const { name, description, effect, input } = capability;
        return { capability, tool: describe(name, description, effect, jsonSchemaOf(input, 'input')) };
      });
    const cards = hasCards(actor);
    const offer = (tool: Tool, asks: boolean) => (cards && asks ? { ...tool, _meta: drawsCard } : tool);
    const own = this.listed.filter(({ capability }) => permits(actor.permissions, capability));
    const promoted = permits(actor.permissions, runTool) ? await this.catalogue.listed(actor) : [];
    return [
      ...own.map(({ tool, capability }) => offer(tool, asking.has(capability))),
      ...(cards && knowsApps ? ofTheCard : []),
      ...promoted.map(({ tool, description, effect, inputSchema }) =>
        offer(describe(tool, description, effect, inputSchema), effect !== 'read'),
      ),
    ];
  }

  /** Authorised now, whatever list the client still holds. */
  call(actor: AgentActor, name: string, input: Record<string, unknown> = {}): Promise<unknown> {
    const capability = this.capabilities.named(name);
    if (capability?.tool) return this.agentCalls.call(actor, capability, input);
    const named = splitName(name);
    if (named) return this.agentCalls.call(actor, runTool, { ...named, input });
    return this.agentCalls.logged(actor, name, async () =>
      isCardTool(name) ? this.cards.call(actor, name, input) : notFound('tool', 'find_tool lists what you can call.'),
    );
  }
}
