import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type { Module } from '../../core/specs/module.ts';
import type { Operation } from '../../core/specs/operation.ts';
import type { Choice } from '../../proto/actions.ts';
import type { Effect } from '../../proto/capability.ts';
import type { Author, Cause, Proof } from '../../proto/toolbox.ts';
import { agentColumn } from '../agents/entities.ts';
import { connectionColumn } from '../connections/entities.ts';
import { idColumn, nowColumn, ownedBy, table, verbatimJson } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';

/** One version of a tool: all that it takes to run it. */
export type Definition = { kind: 'compiled'; operation: Operation } | { kind: 'module'; module: Module };

/** A tool, with what lists show of the version in use. */
export const Tool = table(
  defineEntity({
    name: 'Tool',
    properties: {
      id: idColumn(),
      personId: personColumn,
      connectionId: () => connectionColumn().index(),
      vendor: p.text(),
      name: p.text(),
      version: p.integer(),
      /** The key of its operation, when it is compiled. */
      operation: p.text().nullable(),
      description: p.text(),
      /** Before any reclassification by the person. */
      effect: p.text().$type<Effect>(),
      inputSchema: verbatimJson<Record<string, unknown>>().lazy(),
      author: p.text().$type<Author>(),
      proof: p.text().$type<Proof>(),
      retiredAt: p.datetime().nullable(),
    },
    uniques: [{ properties: ['personId', 'vendor', 'name'] }],
  }),
);
export type Tool = InferEntity<typeof Tool>;

const toolColumn = () => ownedBy(Tool, 'tool_id');

export const ToolVersion = table(
  defineEntity({
    name: 'ToolVersion',
    properties: {
      id: idColumn(),
      toolId: toolColumn,
      version: p.integer(),
      definition: verbatimJson<Definition>(),
      author: p.text().$type<Author>(),
      proof: p.text().$type<Proof>(),
      reason: p.text(),
      createdAt: nowColumn(),
    },
    uniques: [{ properties: ['toolId', 'version'] }],
  }),
);
export type ToolVersion = InferEntity<typeof ToolVersion>;

/** What is known of a tool's failures. While it is open, a workflow checks the tool against its spec. */
export const Repair = table(
  defineEntity({
    name: 'Repair',
    properties: {
      id: idColumn(),
      toolId: () => toolColumn().unique(),
      personId: personColumn,
      open: p.boolean(),
      failedAt: p.datetime(),
      /** The JSON input of the call that failed, kept only while the repair is open. */
      input: p.text().nullable(),
      checkedAt: p.datetime().nullable(),
      checkedVersion: p.integer().nullable(),
      /** Checks in a row that led to no new version. */
      idleChecks: p.integer().default(0),
      /** Why the checked version was not repaired. */
      problem: p.text().nullable(),
      /** The last version that a repair made, what it changed, and the agents that have heard. */
      repairedVersion: p.integer().nullable(),
      changes: verbatimJson<string[]>().nullable(),
      told: p.array().nullable(),
    },
  }),
);
export type Repair = InferEntity<typeof Repair>;

/** A large or binary reply, with its secrets already masked. */
export const KeptResult = table(
  defineEntity({
    name: 'KeptResult',
    properties: {
      id: idColumn(),
      agentId: () => agentColumn().index(),
      connectionId: () => connectionColumn().index(),
      /** Null when the content is a JSON value. */
      contentType: p.text().nullable(),
      bytes: p.integer(),
      content: p.blob().lazy(),
      createdAt: nowColumn(),
    },
  }),
);
export type KeptResult = InferEntity<typeof KeptResult>;

/** A tool in an agent's working set. */
export const Promotion = table(
  defineEntity({
    name: 'Promotion',
    properties: {
      id: idColumn(),
      agentId: agentColumn,
      toolId: () => toolColumn().index(),
      cause: p.text().$type<Cause>(),
      promotedAt: nowColumn(),
      lastUsedAt: p.datetime().nullable(),
    },
    uniques: [{ properties: ['agentId', 'toolId'] }],
  }),
);
export type Promotion = InferEntity<typeof Promotion>;

export const HistoryEntry = table(
  defineEntity({
    name: 'HistoryEntry',
    properties: {
      id: p.bigint('number').primary(),
      agentId: () => agentColumn().index(),
      tool: p.text(),
      event: p.text().$type<'promoted' | 'demoted'>(),
      cause: p.text().$type<Cause>(),
      at: nowColumn(),
    },
  }),
);

export const Approval = table(
  defineEntity({
    name: 'Approval',
    properties: {
      id: idColumn(),
      personId: personColumn,
      agentId: agentColumn,
      connectionId: connectionColumn,
      /** `build`, or the identity of a write. */
      subject: p.text(),
      tool: p.text().nullable(),
      choice: p.text().$type<Choice>(),
      /** For `once`: the one request that may leave. */
      requestHash: p.text().nullable(),
      createdAt: nowColumn(),
    },
    indexes: [{ properties: ['agentId', 'connectionId'] }],
  }),
);
export type Approval = InferEntity<typeof Approval>;
