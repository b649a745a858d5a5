import { raw } from '@mikro-orm/core';
import { Injectable } from '@nestjs/common';
import type { Operation } from '../../core/specs/operation.ts';
import { isRefusal, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { storable } from '../database/columns.ts';
import { Database } from '../database/database.ts';
import { Outbox } from '../temporal/outbox.ts';
import { type DrivenRow, Workflows } from '../temporal/workflows.ts';
import { Repair, type Tool } from './entities.ts';

/** What an agent is told, once, of a tool that was repaired. */
export interface Repaired {
  version: number;
  changes: string[];
  inputSchema: object;
}

/** Tells an agent of a repair that it has not heard of. */
export type Herald = (agentId: string) => Promise<Repaired | undefined>;

/** Statuses by which a vendor says that it does not know a request, rather than that it is down or says no. */
const MISFITS: unknown[] = [301, 308, 400, 404, 405, 406, 410, 415, 422, 501];

const driven = ({ toolId, personId }: Pick<Repair, 'toolId' | 'personId'>): DrivenRow => ({
  type: 'repair',
  id: toolId,
  personId,
  summary: "Checking a tool against its vendor's spec",
});

/** The record of each tool's repair: opened by a failing call, closed by the workflow. */
@Injectable()
export class Repairs {
  constructor(
    private readonly db: Database,
    private readonly workflows: Workflows,
    outbox: Outbox,
  ) {
    outbox.add({
      list: async () => (await db.em.find(Repair, { open: true })).map((repair) => ({ ...driven(repair), due: false })),
      fail: (toolId, problem) => db.update(Repair, { toolId }, { open: false, input: null, problem }),
    });
  }

  /** Starts a repair if a call's failure may mean that the API changed. Gives the failure, with what is known of that. */
  async afterFailure(tool: Tool, { plan }: Operation, input: object, error: unknown): Promise<unknown> {
    if (!isRefusal(error, 'vendor_error')) return error;
    const { status } = error.details;
    if (!MISFITS.includes(status) && !(status === 200 && plan.kind === 'graphql')) return error;
    const text = JSON.stringify(input);
    const failure = { input: text.length <= limits.repairs.inputLength ? text : null, failedAt: new Date() };
    const { id: toolId, personId } = tool;
    const before = await this.db.exclusively(`repair:${toolId}`, async () => {
      const repair = await this.db.em.findOne(Repair, { toolId });
      if (repair) await this.db.update(Repair, { toolId }, { open: true, ...failure });
      else await this.db.create(Repair, { toolId, personId, open: true, ...failure });
      if (!repair?.open) this.workflows.drive(driven({ toolId, personId }));
      return repair;
    });
    const problem = before?.checkedVersion === tool.version && before.problem;
    const repair = problem || 'If the API has changed, Graft repairs this tool from its spec, usually within seconds.';
    return new Refusal(error.code, problem ? `${error.message} ${problem}` : error.message, {
      ...error.details,
      repair,
    });
  }

  /** How long until the next check, or null if none is asked for. Most failures are the input's, so checks thin out. */
  async dueIn(toolId: string): Promise<number | null> {
    const repair = await this.db.em.findOne(Repair, { toolId, open: true });
    if (!repair) return null;
    const gap = Math.min(limits.repairs.firstGapMs * 2 ** repair.idleChecks, limits.repairs.longestGapMs);
    return Math.max(0, Number(repair.checkedAt ?? 0) + gap - Date.now());
  }

  /** Ends one check. The repair stays open if the tool failed again meanwhile and still has the same version. */
  async close(
    repair: Repair,
    checkedVersion: number,
    outcome: { changes?: string[]; problem?: string },
  ): Promise<void> {
    const { toolId, failedAt, checkedAt, idleChecks } = repair;
    const { changes } = outcome;
    const recent = Date.now() - Number(checkedAt ?? 0) < 2 * limits.repairs.longestGapMs;
    const checked = {
      checkedAt: new Date(),
      checkedVersion,
      problem: storable(outcome.problem) ?? null,
      idleChecks: recent && !changes ? idleChecks + 1 : 0,
    };
    await this.db.update(
      Repair,
      { toolId },
      { ...checked, ...(changes && { repairedVersion: checkedVersion, changes, told: [] }) },
    );
    await this.db.update(Repair, { toolId, ...(!changes && { failedAt }) }, { open: false, input: null });
  }

  /** For the version in use, if a repair made it. An agent that was told costs its later calls no query. */
  async heraldOf({ id: toolId, version }: Tool, { inputSchema }: Operation): Promise<Herald | undefined> {
    const repair = await this.db.em.findOne(Repair, { toolId, repairedVersion: version });
    if (!repair) return undefined;
    const told = new Set(repair.told);
    return async (agentId) => {
      if (told.has(agentId)) return undefined;
      told.add(agentId);
      await this.db.update(
        Repair,
        { toolId, repairedVersion: version },
        { told: raw('array_append(told, ?)', [agentId]) },
      );
      return { version, changes: repair.changes ?? [], inputSchema };
    };
  }
}
