import { Injectable } from '@nestjs/common';
import { parseJson } from '../../core/calls/json.ts';
import { changesBetween, successorOf } from '../../core/specs/changes.ts';
import type { Operation } from '../../core/specs/operation.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import type { Proof } from '../../proto/toolbox.ts';
import { Connection, SpecOperation } from '../connections/entities.ts';
import { Operations } from '../connections/operations.ts';
import { SpecReadings } from '../connections/spec-readings.ts';
import { Database } from '../database/database.ts';
import { Revisions } from '../persons/revisions.ts';
import { Repair, Tool, ToolVersion } from '../toolbox/entities.ts';
import { Repairs } from '../toolbox/repairs.ts';
import { Toolbox } from '../toolbox/toolbox.ts';
import { Proving } from './proving.ts';

const stuck = (why: string) => new Refusal('cannot_compile', why);

/** Rebuilds a failing tool from its vendor's spec as it is now, where the spec leaves no doubt. */
@Injectable()
export class Repairing {
  constructor(
    private readonly db: Database,
    private readonly revisions: Revisions,
    private readonly readings: SpecReadings,
    private readonly operations: Operations,
    private readonly toolbox: Toolbox,
    private readonly repairs: Repairs,
    private readonly proving: Proving,
  ) {}

  /** Tools of one connection that fail together share a reading. */
  async readSpecAgain(toolId: string): Promise<void> {
    const open = await this.open(toolId);
    if (!open) return;
    const { state, readAt } = await this.readings.settled(open.connection.id);
    if (state === 'ready' && Number(readAt) > Number(open.repair.failedAt)) return;
    await this.readings.ask(open.connection);
    await this.readings.settled(open.connection.id);
  }

  async rebuild(toolId: string, signal: AbortSignal): Promise<'repaired' | 'unchanged'> {
    const open = await this.open(toolId);
    if (!open) return 'unchanged';
    const { repair, tool, connection } = open;
    const found = tool.retiredAt ? undefined : await this.changed(tool, connection);
    if (!found) {
      // A failure after the reading may come from a change that the reading missed.
      const { readAt } = await this.readings.of(connection.id);
      const seen = Number(readAt) >= Number(repair.failedAt) ? repair : { ...repair, failedAt: new Date(0) };
      await this.repairs.close(seen, tool.version, {});
      return 'unchanged';
    }
    const { operation, changes } = found;
    const proof = await this.prove(connection, operation, repair, signal);
    await this.revisions.revise(tool.personId, async () => {
      // The person or a rebuild may have changed it meanwhile.
      if (!(await this.db.em.count(Tool, { id: toolId, version: tool.version }))) return;
      const release = {
        definition: { kind: 'compiled', operation },
        author: 'compiler',
        proof,
        reason: `Repaired. ${changes.join(' ')}`,
      } as const;
      const { version } = await this.toolbox.publish(connection, release, tool);
      await this.repairs.close(repair, version, { changes });
    });
    return 'repaired';
  }

  async giveUp(toolId: string, why: string): Promise<void> {
    const open = await this.open(toolId);
    if (open) await this.repairs.close(open.repair, open.tool.version, { problem: `It was not repaired: ${why}` });
  }

  private async open(toolId: string) {
    const repair = await this.db.em.findOne(Repair, { toolId, open: true });
    if (!repair) return undefined;
    const tool = await this.db.em.findOneOrFail(Tool, toolId);
    return { repair, tool, connection: await this.db.em.findOneOrFail(Connection, tool.connectionId) };
  }

  /** The tool's operation as the spec has it now, if that differs. */
  private async changed(tool: Tool, connection: Connection) {
    const versions = await this.db.em.find(
      ToolVersion,
      { toolId: tool.id, version: { $gte: tool.version } },
      { orderBy: { version: 'asc' } },
    );
    const [before, ...rolledBack] = versions.flatMap(({ definition }) =>
      definition.kind === 'compiled' ? definition.operation : [],
    );
    if (!before || !tool.operation) return undefined;
    const spec = await this.readings.of(connection.id);
    if (spec.state === 'failed') throw stuck(`its spec could not be read again. ${spec.problem}`);
    const successor = successorOf(
      before,
      await this.db.em.find(SpecOperation, { connectionId: connection.id, edition: spec.edition }),
    );
    const operation = successor && (await this.operations.named(spec, successor.key));
    if (!operation) throw stuck(`the spec no longer has ${before.key}. Use acquire to find what replaces it.`);

    const changes = changesBetween(before, operation);
    if (changes.length === 0) return undefined;
    if (rolledBack.some((later) => changesBetween(later, operation).length === 0)) {
      throw stuck('the person rolled it back from the version that the spec describes. They can roll it forward.');
    }
    // The person's word was about the old operation: a write by GET must not turn into a read.
    const [was, is] = [before, operation].map(({ key, effect }) => connection.reclassified[key] ?? effect);
    if (was !== is)
      throw stuck(`it was a ${was}, and ${operation.key} would be a ${is}. Use acquire for that operation.`);
    return { operation, changes };
  }

  /** With the input of the call that failed. If the new version needs other input, that is the agent's to give. */
  private async prove(
    connection: Connection,
    operation: Operation,
    { input }: Repair,
    signal: AbortSignal,
  ): Promise<Proof> {
    try {
      return (await this.proving.tryOperation(connection, operation, input ? parseJson(input) : undefined, signal))
        .proof;
    } catch (error) {
      if (isRefusal(error, 'invalid_input')) return 'none';
      throw isRefusal(error, 'vendor_error')
        ? stuck(`${operation.key}, as the spec has it now, fails too. ${error.message}`)
        : error;
    }
  }
}
