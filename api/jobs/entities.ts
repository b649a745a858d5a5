import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type { ShownRequest } from '../../proto/actions.ts';
import type { JobReport, JobStatus, ModuleFailure } from '../../proto/jobs.ts';
import type { Author, Proof } from '../../proto/toolbox.ts';
import { agentColumn } from '../agents/entities.ts';
import { connectionColumn } from '../connections/entities.ts';
import { idColumn, nowColumn, table, verbatimJson } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';
import type { Definition } from '../toolbox/entities.ts';

/** The tool that a job has built, and how far it is proven. */
export interface Draft {
  definition: Definition;
  author: Author;
  proof?: Proof;
  request?: ShownRequest;
}

/** How far the model and the agent have come with what the compiler could not do. */
export interface Notes {
  /** The model has had its turn to choose an operation. */
  chose?: boolean;
  needsModule?: boolean;
  /** Modules that the model has written. */
  attempts?: number;
  /** Whether the job's module is the model's. */
  byModel?: boolean;
  /** Set while the job's module is one that failed. */
  failure?: ModuleFailure;
  docs?: { goal: string; text: string; line: string; handed?: boolean };
}

export const Job = table(
  defineEntity({
    name: 'Job',
    properties: {
      id: idColumn(),
      personId: personColumn,
      /** Null when the person adds a tool by hand. */
      agentId: () => agentColumn().nullable(),
      connectionId: connectionColumn,
      goal: p.text(),
      operation: p.text().nullable(),
      module: p.text().nullable(),
      /** JSON text, so that large integers stay exact. */
      example: p.text().nullable(),
      rebuild: p.boolean().default(false),
      status: p.text().$type<JobStatus>(),
      progress: p.json<string[]>(),
      report: verbatimJson<JobReport>(),
      draft: verbatimJson<Draft>().nullable(),
      notes: verbatimJson<Notes>().defaultRaw("'{}'"),
      createdAt: nowColumn(),
      changedAt: nowColumn(),
    },
    indexes: [
      { properties: ['personId', 'createdAt'] },
      { properties: ['agentId', 'status'] },
      { properties: ['status'] },
    ],
  }),
);
export type Job = InferEntity<typeof Job>;
