import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type { Operation, Skipped } from '../../core/specs/operation.ts';
import type { Effect } from '../../proto/capability.ts';
import type { ConnectionFields } from '../../proto/connections.ts';
import { idColumn, nowColumn, ownedBy, sealedColumn, table, verbatimJson } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';

export type ConnectionSettings = Omit<ConnectionFields, 'vendor'>;

export const Connection = table(
  defineEntity({
    name: 'Connection',
    properties: {
      id: idColumn(),
      personId: personColumn,
      vendor: p.text(),
      settings: p.json<ConnectionSettings>(),
      secret: sealedColumn().nullable(),
      /** What the person says that operations really do, by `METHOD /path`. */
      reclassified: p.json<Record<string, Effect>>(),
      createdAt: nowColumn(),
    },
    uniques: [{ properties: ['personId', 'vendor'] }],
  }),
);
export type Connection = InferEntity<typeof Connection>;

export const connectionColumn = () => ownedBy(Connection, 'connection_id');

/** A connection's spec. A reading that fails leaves the last good edition in use. */
export const Spec = table(
  defineEntity({
    name: 'Spec',
    properties: {
      id: idColumn(),
      connectionId: () => connectionColumn().unique(),
      personId: personColumn,
      state: p.text().$type<'reading' | 'ready' | 'failed'>(),
      /** Counts the readings that were asked for. */
      reading: p.integer().default(1),
      /** Names the operations that are in use; 0 before the first. */
      edition: p.integer().default(0),
      /** What the person pasted or uploaded. */
      text: p.text().nullable().lazy(),
      url: p.text().nullable(),
      /** Of what the edition was compiled for, and after a colon, of the spec's files. */
      digest: p.text().nullable(),
      title: p.text().nullable(),
      operations: p.integer().default(0),
      skipped: verbatimJson<Skipped[]>().nullable().lazy(),
      searchIndex: p.text().nullable().lazy(),
      problem: p.text().nullable(),
      readAt: p.datetime().nullable(),
    },
  }),
);
export type Spec = InferEntity<typeof Spec>;

export const SpecOperation = table(
  defineEntity({
    name: 'SpecOperation',
    properties: {
      connectionId: () => connectionColumn().primary(),
      edition: p.integer().primary().autoincrement(false),
      key: p.text().primary(),
      operationId: p.text().nullable(),
      summary: p.text(),
      effect: p.text().$type<Effect>(),
      /** The path that the spec puts before the key's. */
      base: p.text(),
      operation: verbatimJson<Operation>().lazy(),
    },
  }),
);
