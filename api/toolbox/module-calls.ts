import { Injectable } from '@nestjs/common';
import { type JsonObject, parseJson } from '../../core/calls/json.ts';
import { Journal, type Line } from '../../core/calls/sandbox/journal.ts';
import { validate } from '../../core/calls/validate.ts';
import type { Module } from '../../core/specs/module.ts';
import { type ErrorCode, isRefusal, Refusal } from '../../proto/errors.ts';
import { type CallResult, executeInput } from '../../proto/toolbox.ts';
import { awaiting } from '../actions/views.ts';
import { Authority } from '../agents/authority.ts';
import { Connections } from '../connections/connections.ts';
import type { Connection } from '../connections/entities.ts';
import { Vendors } from '../connections/vendors.ts';
import { perRevision } from '../persons/revisions.ts';
import type { AgentActor } from '../platform/actor.ts';
import { notFound, parseInput } from '../platform/input.ts';
import { Approvals } from './approvals.ts';
import { EXECUTE, executeName } from './definition.ts';
import { type Ground, Modules } from './modules.ts';
import { PausedRuns } from './paused-runs.ts';

interface Call extends Pick<Module, 'source' | 'effect'> {
  tool: string;
  input: JsonObject;
  dryRun?: boolean;
  onceOnly?: true;
}

/** Stops a module at a write that the person has to answer. */
class Waits extends Error {
  constructor(readonly actionId: string) {
    super('A write waits for the person.');
  }
}

/** Graft itself held a request back, and may let it go later. */
const HELD_BACK: ErrorCode[] = ['denied', 'rate_limited', 'limit_reached', 'credential_missing', 'unavailable'];
const AGAIN = 'call action_status and, once it is allowed, make exactly this call again';

const resultOf = ({ json, logs }: { json: string; logs: string[] }): CallResult => ({
  status: 'ok',
  data: parseJson(json),
  ...(logs.length > 0 && { logs }),
});

/** Runs a module for an agent: a tool's, or the one-off that `execute` brings. */
@Injectable()
export class ModuleCalls {
  private readonly grounds = perRevision(200, async (at, id) =>
    this.modules.groundOf(await this.connections.owned(at, id), await this.vendors.kept(at, id)),
  );

  constructor(
    private readonly authority: Authority,
    private readonly connections: Connections,
    private readonly vendors: Vendors,
    private readonly approvals: Approvals,
    private readonly modules: Modules,
    private readonly pausedRuns: PausedRuns,
  ) {}

  /** For `execute__<connection id>`, and for `execute` under the connection's vendor. */
  async connectionToExecute(agent: AgentActor, named: { vendor: string; name: string }): Promise<Connection> {
    if (named.vendor === EXECUTE) return this.connections.usable(agent, named.name);
    const inScope = await this.connections.inScope(agent);
    return (
      inScope.find(({ vendor }) => vendor === named.vendor) ??
      notFound('connection in your scope', 'find_tool lists yours.')
    );
  }

  async execute(agent: AgentActor, connection: Connection, given: JsonObject, dryRun?: boolean) {
    const { code, input = {} } = parseInput(executeInput, given);
    const action = await this.approvals.checkBuild(agent, connection, 'Run one-off code');
    if (action) return awaiting(action, AGAIN);
    const tool = executeName(connection);
    return this.run(agent, connection, { tool, source: code, effect: 'destructive', input, dryRun, onceOnly: true });
  }

  call(agent: AgentActor, connection: Connection, module: Module, call: Pick<Call, 'tool' | 'input' | 'dryRun'>) {
    return this.run(agent, connection, { ...module, ...call, input: inputFor(module, call.input) });
  }

  private async run(agent: AgentActor, { id }: Connection, call: Call): Promise<CallResult> {
    const ground = await this.grounds(agent, id);
    const code = { owner: agent.agentId, source: call.source };
    if (call.dryRun) {
      const trial = await this.modules.trial(ground, code, call.input, { holdReads: call.effect === 'read' });
      return trial.ended === 'held'
        ? { status: 'dry_run', effect: trial.effect, request: trial.request }
        : resultOf(trial);
    }
    const send = this.gate(agent, ground, call);
    if (call.effect === 'read') {
      return resultOf(await this.modules.run(ground, code, JSON.stringify(call.input), new Journal(), send));
    }

    const run = await this.pausedRuns.begin({ agentId: agent.agentId, connectionId: id }, call.source, call.input);
    try {
      const result = resultOf(await this.modules.run(ground, code, run.input, run.journal, send));
      await run.end();
      return result;
    } catch (error) {
      const sent = run.journal.writes;
      const resumable = error instanceof Waits || (sent.length > 0 && isRefusal(error, ...HELD_BACK));
      await (resumable ? run.pause(error instanceof Waits ? error.actionId : undefined) : run.end());
      const next = resumable ? 'The same call goes on after them.' : 'Calling again starts from the top.';
      const told = (message: string) => `${message} Its writes so far are under "sent". ${next}`;
      if (error instanceof Waits) {
        const waiting = awaiting({ id: error.actionId }, AGAIN);
        return sent.length > 0 ? { ...waiting, message: told(waiting.message), sent } : waiting;
      }
      if (sent.length === 0 || !isRefusal(error)) throw error;
      throw new Refusal(error.code, told(error.message), { ...error.details, sent });
    }
  }

  /** Judges each request as it leaves. */
  private gate(agent: AgentActor, { connection, vendor }: Ground, { tool, effect, onceOnly }: Call): Line['send'] {
    return async (request, classified) => {
      if (classified.effect !== 'read') {
        if (effect === 'read') {
          const next = 'To have it write, acquire it again with rebuild and an example that makes it write.';
          throw new Refusal('denied', `${tool} is read-only, so its ${classified.identity} was not sent. ${next}`);
        }
        await this.authority.admitChange(agent);
        const action = await this.approvals.checkWrite(agent, connection, { ...classified, request, tool, onceOnly });
        if (action) throw new Waits(action.id);
      }
      return vendor.send(request, classified.effect);
    };
  }
}

/** A misspelt input is refused rather than dropped, unless the module takes any field. */
export const inputFor = ({ inputSchema }: Pick<Module, 'inputSchema'>, given: JsonObject): JsonObject =>
  validate({ additionalProperties: false, ...inputSchema }, given);
