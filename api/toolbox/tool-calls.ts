import { Injectable } from '@nestjs/common';
import { classify } from '../../core/calls/classify.ts';
import { prepare } from '../../core/calls/prepare.ts';
import { readReply } from '../../core/calls/reply.ts';
import { showRequest } from '../../core/calls/request.ts';
import type { Input } from '../../proto/capability.ts';
import { isRefusal } from '../../proto/errors.ts';
import { type CallResult, runTool } from '../../proto/toolbox.ts';
import { awaiting } from '../actions/views.ts';
import { Authority } from '../agents/authority.ts';
import { Connections, requireInScope } from '../connections/connections.ts';
import { ConnectionRequests } from '../connections/requests.ts';
import { Vendors } from '../connections/vendors.ts';
import { Database } from '../database/database.ts';
import { perRevision, type Revised } from '../persons/revisions.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { Approvals } from './approvals.ts';
import { EXECUTE, fullName } from './definition.ts';
import { ToolVersion } from './entities.ts';
import { ModuleCalls } from './module-calls.ts';
import { Toolbox } from './toolbox.ts';
import { WorkingSets } from './working-sets.ts';

/** Runs a tool for an agent. A read touches the database only to check the token, and Temporal never. */
@Injectable()
export class ToolCalls {
  private readonly callable = perRevision(1000, (at, name) => this.load(at, name));

  constructor(
    private readonly db: Database,
    private readonly authority: Authority,
    private readonly connections: Connections,
    private readonly vendors: Vendors,
    private readonly toolbox: Toolbox,
    private readonly approvals: Approvals,
    private readonly workingSets: WorkingSets,
    private readonly moduleCalls: ModuleCalls,
    private readonly requests: ConnectionRequests,
  ) {}

  @Serves(runTool)
  async run(agent: AgentActor, call: Input<typeof runTool>): Promise<CallResult> {
    try {
      return await this.call(agent, call);
    } catch (error) {
      if (!isRefusal(error, 'credential_missing') || !error.details.connectionId) throw error;
      return this.requests.afterDeadCredential(agent, error);
    }
  }

  private async call(agent: AgentActor, { input = {}, dryRun, ...named }: Input<typeof runTool>): Promise<CallResult> {
    const name = fullName(named);
    agent.use.action = name;
    if (named.vendor === EXECUTE || named.name === EXECUTE)
      return this.moduleCalls.execute(agent, named, input, dryRun);
    const callable = await this.callable(agent, name);
    const { tool, connection } = callable;
    requireInScope(agent.scope, connection);
    if (callable.kind === 'module') {
      if (!dryRun) this.workingSets.touch(agent.agentId, tool.id);
      return this.moduleCalls.call(agent, connection, callable.module, { tool: name, input, dryRun });
    }
    const { operation, build } = callable;
    const request = build(input, connection.settings.baseUrl);
    const classified = classify(request, { operation, reclassified: connection.reclassified });
    if (dryRun) return { status: 'dry_run', effect: classified.effect, request: showRequest(request) };

    const vendor = await this.vendors.kept(agent, connection.id);
    this.workingSets.touch(agent.agentId, tool.id);
    if (classified.effect !== 'read') {
      await this.authority.admitChange(agent);
      const action = await this.approvals.checkWrite(agent, connection, { ...classified, request, tool: name });
      if (action) return awaiting(action, 'call action_status and, once it is allowed, make this same call again');
    }
    const { data, errors } = readReply(await vendor.send(request, classified.effect), operation);
    return { status: 'ok', data, errors };
  }

  private async load(at: Revised, name: string) {
    const tool = await this.toolbox.named(at, name);
    const connection = await this.connections.owned(at, tool.connectionId);
    const { definition } = await this.db.em.findOneOrFail(ToolVersion, { toolId: tool.id, version: tool.version });
    if (definition.kind === 'module') return { tool, connection, ...definition };
    return { tool, connection, ...definition, build: prepare(definition.operation) };
  }
}
