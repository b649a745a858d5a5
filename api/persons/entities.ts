import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type { SessionData } from 'express-session';
import { idColumn, nowColumn, ownedBy, table } from '../database/columns.ts';

export const Person = table(
  defineEntity({
    name: 'Person',
    properties: {
      id: idColumn(),
      name: p.text(),
      email: p.text().unique(),
      passwordHash: p.text(),
      admin: p.boolean().default(false),
      disabled: p.boolean().default(false),
      revision: p.integer().default(0),
      createdAt: nowColumn(),
    },
  }),
);
export type Person = InferEntity<typeof Person>;

export const personColumn = () => ownedBy(Person, 'person_id');

export const Session = table(
  defineEntity({
    name: 'Session',
    properties: {
      /** The SHA-256 of the cookie's id. */
      id: p.text().primary(),
      personId: () => personColumn().index(),
      data: p.json<SessionData>(),
      createdAt: nowColumn(),
    },
  }),
);

/** What the admin set. It has one row. */
export const InstallSettings = table(
  defineEntity({
    name: 'InstallSettings',
    properties: {
      id: p.integer().primary().autoincrement(false),
      /** Null until the admin chooses. */
      signUpOpen: p.boolean().nullable(),
      allowedHosts: p.json<string[]>(),
      ca: p.text().default(''),
    },
  }),
);
