import { Injectable } from '@nestjs/common';
import { classify } from '../../core/calls/classify.ts';
import { type Build, prepare } from '../../core/calls/prepare.ts';
import { showRequest } from '../../core/calls/request.ts';
import { fitAnyReply } from '../../core/calls/results/aside.ts';
import { type Fitted, fit } from '../../core/calls/results/fit.ts';
import { pager } from '../../core/calls/results/paging.ts';
import type { Routes } from '../../core/calls/routes.ts';
import type { Input } from '../../proto/capability.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { type CallResult, runTool } from '../../proto/toolbox.ts';
import { awaiting } from '../actions/views.ts';
import { Authority } from '../agents/authority.ts';
import { Connections, requireInScope } from '../connections/connections.ts';
import type { Connection } from '../connections/entities.ts';
import { Operations } from '../connections/operations.ts';
import { ConnectionRequests } from '../connections/requests.ts';
import { Vendors } from '../connections/vendors.ts';
import { Database } from '../database/database.ts';
import { perRevision, type Revised } from '../persons/revisions.ts';
import type { AgentActor } from '../platform/actor.ts';
import { Serves } from '../platform/capabilities.ts';
import { Approvals } from './approvals.ts';
import { EXECUTE, fullName } from './definition.ts';
import { type Definition, type Tool, ToolVersion } from './entities.ts';
import { ModuleCalls } from './module-calls.ts';
import { type Herald, Repairs } from './repairs.ts';
import { Results } from './results.ts';
import { Toolbox } from './toolbox.ts';
import { WorkingSets } from './working-sets.ts';

type Call = Input<typeof runTool>;
type Loaded<Kind> = Extract<Definition, { kind: Kind }> & { tool: Tool; connection: Connection };
type Compiled = Loaded<'compiled'> & {
  routes?: Routes;
  build: Build;
  nextPageOf: ReturnType<typeof pager>;
  herald?: Herald;
};
type Callable = Compiled | Loaded<'module'>;

/** Runs a tool for an agent. A read touches the database only to check the token, and Temporal never. */
@Injectable()
export class ToolCalls {
  private readonly callable = perRevision(1000, (at, name) => this.load(at, name));

  constructor(
    private readonly db: Database,
    private readonly authority: Authority,
    private readonly connections: Connections,
    private readonly operations: Operations,
    private readonly vendors: Vendors,
    private readonly toolbox: Toolbox,
    private readonly approvals: Approvals,
    private readonly workingSets: WorkingSets,
    private readonly moduleCalls: ModuleCalls,
    private readonly requests: ConnectionRequests,
    private readonly results: Results,
    private readonly repairs: Repairs,
  ) {}

  @Serves(runTool)
  async run(agent: AgentActor, call: Call): Promise<CallResult> {
    try {
      return await this.call(agent, call);
    } catch (error) {
      if (!isRefusal(error, 'credential_missing') || !error.details.connectionId) throw error;
      return this.requests.afterDeadCredential(agent, error);
    }
  }

  private async call(agent: AgentActor, call: Call): Promise<CallResult> {
    const { input = {}, dryRun } = call;
    const name = fullName(call);
    agent.use.action = name;
    if (call.vendor === EXECUTE || call.name === EXECUTE) {
      const connection = await this.moduleCalls.connectionToExecute(agent, call);
      return this.fitted(agent, connection, await this.moduleCalls.execute(agent, connection, input, dryRun), call);
    }
    const callable = await this.callable(agent, name);
    const { tool, connection } = callable;
    requireInScope(agent.scope, connection);
    if (callable.kind === 'module') {
      if (!dryRun) this.workingSets.touch(agent.agentId, tool.id);
      const result = await this.moduleCalls.call(agent, connection, callable.module, { tool: name, input, dryRun });
      return this.fitted(agent, connection, result, call);
    }
    const repaired = callable.herald && (await callable.herald(agent.agentId));
    if (!repaired) return this.callCompiled(agent, callable, call);
    try {
      return Object.assign(await this.callCompiled(agent, callable, call), { repaired });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const message = `${error.message} The tool was repaired after its API changed. ${repaired.changes.join(' ')}`;
      throw new Refusal(error.code, message, { ...error.details, repaired });
    }
  }

  private async callCompiled(
    agent: AgentActor,
    compiled: Compiled,
    { input = {}, dryRun, select }: Call,
  ): Promise<CallResult> {
    const { tool, connection, operation, routes, build, nextPageOf } = compiled;
    const request = build(input, connection.settings.baseUrl);
    const classified = classify(request, { operation, routes, reclassified: connection.reclassified });
    const { effect } = classified;
    if (dryRun) return { status: 'dry_run', effect, request: showRequest(request) };

    const vendor = await this.vendors.kept(agent, connection.id);
    this.workingSets.touch(agent.agentId, tool.id);
    if (effect !== 'read') {
      await this.authority.admitChange(agent);
      const action = await this.approvals.checkWrite(agent, connection, {
        ...classified,
        request,
        tool: fullName(tool),
      });
      if (action) return awaiting(action, 'call action_status and, once it is allowed, make this same call again');
    }
    const reply = await vendor.send(request, effect);
    let fitted: Fitted;
    try {
      const paging = effect === 'read' ? nextPageOf : undefined;
      fitted = await fitAnyReply({ input, request, reply, operation, select, nextPageOf: paging });
    } catch (error) {
      if (effect !== 'read' && isRefusal(error, 'unavailable')) {
        const next = 'Check with a read before sending it again.';
        throw new Refusal('outcome_unknown', `The write was answered ${reply.status}, but its reply was lost. ${next}`);
      }
      throw await this.repairs.afterFailure(tool, operation, input, error);
    }
    return this.result(agent, connection, fitted);
  }

  private async fitted(
    agent: AgentActor,
    connection: Connection,
    result: CallResult,
    { select }: Call,
  ): Promise<CallResult> {
    if (result.status !== 'ok') return result;
    const { data, ...rest } = result;
    return { ...rest, ...(await this.result(agent, connection, fit({ data }, select))) };
  }

  private async result(agent: AgentActor, { id }: Connection, { fields, keep }: Fitted) {
    return { status: 'ok' as const, resultId: keep && (await this.results.keep(agent, id, keep)), ...fields };
  }

  private async load(at: Revised, name: string): Promise<Callable> {
    const tool = await this.toolbox.named(at, name);
    const connection = await this.connections.owned(at, tool.connectionId);
    const { definition } = await this.db.em.findOneOrFail(ToolVersion, { toolId: tool.id, version: tool.version });
    if (definition.kind === 'module') return { tool, connection, ...definition };
    const { operation } = definition;
    const herald = tool.version > 1 ? await this.repairs.heraldOf(tool, operation) : undefined;
    const routes = await this.operations.rivalsOf(connection, operation);
    return { tool, connection, ...definition, routes, build: prepare(operation), nextPageOf: pager(operation), herald };
  }
}
