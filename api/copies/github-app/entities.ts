import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import { nowColumn, ownedBy, sealedColumn, table } from '../../database/columns.ts';
import { GitHost } from '../entities.ts';

/** This Graft's one app. Its owner could act on every installation, so it is an admin's. */
export const GithubApp = table(
  defineEntity({
    name: 'GithubApp',
    properties: {
      id: p.text().primary(),
      baseUrl: p.text(),
      /** All that GitHub handed over, as JSON. */
      keys: sealedColumn(),
      createdAt: nowColumn(),
    },
  }),
);

/** The GitHub account that a person proved to be theirs. It goes with their git host. */
export const GithubAccount = table(
  defineEntity({
    name: 'GithubAccount',
    properties: {
      gitHostId: () => ownedBy(GitHost, 'git_host_id').primary(),
      appId: () => ownedBy(GithubApp, 'app_id'),
      userId: p.bigint('number'),
      login: p.text(),
      /** Where it could see the app installed when it last signed in. They are shown, and decide nothing. */
      installedOn: p.json<string[]>(),
    },
  }),
);
export type GithubAccount = InferEntity<typeof GithubAccount>;
