import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import type * as git from '../../core/git/types.ts';
import type { Resolver } from '../../proto/copies.ts';
import type { ErrorCode } from '../../proto/errors.ts';
import type { ForgeKind } from '../../proto/git-hosts.ts';
import type { DeliveryState, StayReason, SyncState, SyncStep, SyncTrigger, TestReport } from '../../proto/syncs.ts';
import { idColumn, nowColumn, ownedBy, sealedColumn, table } from '../database/columns.ts';
import { personColumn } from '../persons/entities.ts';
import type { ReasonQuestion } from './drop-conditions.ts';

export const GitHost = table(
  defineEntity({
    name: 'GitHost',
    properties: {
      id: idColumn(),
      personId: personColumn,
      forge: p.text().$type<ForgeKind>(),
      /** With no trailing slash. */
      baseUrl: p.text(),
      username: p.text().nullable(),
      secret: sealedColumn().nullable(),
      createdAt: nowColumn(),
    },
    uniques: [{ properties: ['personId', 'baseUrl'] }],
  }),
);
export type GitHost = InferEntity<typeof GitHost>;

/** The upstream commit that a copy sits on. */
export interface Base {
  commit: string;
  tag?: string;
}

export const Copy = table(
  defineEntity({
    name: 'Copy',
    properties: {
      id: idColumn(),
      personId: personColumn,
      repo: p.text(),
      /** Equal however the repository was typed. */
      repoKey: p.text().index(),
      name: p.text(),
      branch: p.text(),
      upstream: p.text().nullable(),
      /** It is the forge's parent or the manifest's, or the person said yes to it. */
      upstreamTrusted: p.boolean().default(false),
      /** The person has chosen what it follows, which no agent may then change. */
      setByPerson: p.boolean().default(false),
      typedBase: p.text().nullable(),
      /** Null until the first sync finds it. From then on the copy is tracked, and only the person changes it. */
      base: p.json<Base>().nullable(),
      /** The latest carry that reached the branch. After a squash, only it can tell the changes apart. */
      landing: p.json<git.Landing & { syncId: string; release: string }>().nullable(),
      /** The branch when `base` and `landing` were last checked against it. */
      tip: p.text().nullable(),
      tagPattern: p.text().nullable(),
      range: p.text().nullable(),
      resolver: p.text().$type<Resolver>(),
      testCommand: p.text().nullable(),
      installCommand: p.text().nullable(),
      testEnv: sealedColumn().nullable(),
      acceptUntested: p.boolean().default(false),
      /** The keys of the edits to tests that the person approved. */
      approved: p.json<string[]>(),
      paused: p.boolean().default(false),
      /** Counts what makes a carry out of date: a setting, an answer, a push or a release. */
      revision: p.integer().default(0),
      changes: p.json<git.Change[]>().nullable().lazy(),
      webhookSecret: sealedColumn().nullable(),
      watchedAt: p.datetime().nullable(),
      watchProblem: p.text().nullable(),
      createdAt: nowColumn(),
    },
    uniques: [{ properties: ['personId', 'repoKey', 'branch'] }],
  }),
);
export type Copy = InferEntity<typeof Copy>;

/** `note` is the proof of a drop, who rewrote the change, or what it is stuck on. */
export type NotedChange = git.ChangeReport & { note?: string };

export interface TestRun extends TestReport {
  fault?: 'failed' | 'install_failed' | 'limit_hit';
  /** Why they did not pass, and the part of the log that shows it. */
  message?: string;
  failing?: string;
}

export const Sync = table(
  defineEntity({
    name: 'Sync',
    properties: {
      id: idColumn(),
      copyId: () => ownedBy(Copy, 'copy_id'),
      personId: personColumn,
      trigger: p.text().$type<SyncTrigger>(),
      agent: p.json<{ id: string; name: string }>().nullable(),
      state: p.text().$type<SyncState>().default('running'),
      summary: p.text(),
      reason: p.text().$type<StayReason>().nullable(),
      /** The refusal that ended it, if one did. */
      error: p.text().$type<ErrorCode>().nullable(),
      steps: p.json<SyncStep[]>(),
      /** It counts against the month's syncs. */
      counted: p.boolean().default(false),
      /** The copy's revision that the carry below was made from. */
      revision: p.integer().default(0),
      base: p.json<Base>().nullable(),
      tip: p.text().nullable(),
      release: p.json<git.Tag>().nullable(),
      changes: p.json<NotedChange[]>(),
      commit: p.text().nullable(),
      tree: p.text().nullable(),
      /** The commit below the first carried change. */
      start: p.text().nullable(),
      approvals: p.json<git.Approval[]>(),
      /** The carry's own commits, from which any worker can rebuild its cache. */
      bundle: p.blob().$type<Buffer>().nullable().lazy(),
      tests: p.json<TestRun>().nullable(),
      testedTree: p.text().nullable(),
      /** A hash of the tree, the release, the commands and the variables that the verdict is about. */
      testKey: p.text().nullable(),
      log: p.text().nullable().lazy(),
      /** How often the model's resolutions were refused or failed the tests. */
      modelFailures: p.integer().default(0),
      actionId: p.uuid().nullable(),
      /** Recorded when the gate opens, before the push. */
      branch: p.text().nullable(),
      pullRequest: p.json<{ number: number; url: string }>().nullable(),
      delivery: p.text().$type<DeliveryState>().nullable(),
      createdAt: nowColumn(),
      endedAt: p.datetime().nullable(),
    },
    indexes: [
      { properties: ['copyId', 'createdAt'] },
      {
        name: 'sync_one_at_a_time',
        expression: 'create unique index "sync_one_at_a_time" on "sync" ("copy_id") where "ended_at" is null',
      },
    ],
    checks: [{ name: 'sync_pushes_what_was_tested', expression: 'branch is null or (tested_tree = tree) is true' }],
  }),
);
export type Sync = InferEntity<typeof Sync>;

/** Counted apart from the syncs themselves, which go when their copy is removed. */
export const MonthlySyncs = table(
  defineEntity({
    name: 'MonthlySyncs',
    properties: { id: idColumn(), personId: personColumn, month: p.datetime(), used: p.integer() },
    uniques: [{ properties: ['personId', 'month'] }],
  }),
);

export type StopDetail = git.Stop | ReasonQuestion;

export interface Decider {
  kind: 'agent' | 'person' | 'model' | 'graft';
  /** As a pull request names them. */
  name: string;
}

/** A conflict or a question. It belongs to the copy, so its id and its decision outlast the sync that met it. */
export const Stop = table(
  defineEntity({
    name: 'Stop',
    properties: {
      id: idColumn(),
      copyId: () => ownedBy(Copy, 'copy_id'),
      personId: () => personColumn().index(),
      /** The last sync that met it, and when. */
      syncId: p.uuid(),
      metAt: nowColumn(),
      fingerprint: p.text(),
      /** `held` is a lock file that Graft regenerates itself; `stale` is one that no carry waits on. */
      state: p.text().$type<'open' | 'held' | 'decided' | 'stale'>(),
      type: p.text().$type<StopDetail['type']>(),
      kind: p.text(),
      path: p.text().nullable(),
      text: p.text(),
      options: p.json<git.Question['options']>(),
      change: p.json<git.Change>(),
      /** Its place in the carry. */
      position: p.integer(),
      detail: p.json<StopDetail>(),
      /** In force only while the state is `decided`. */
      decision: p.json<git.Decision>().nullable(),
      decidedBy: p.json<Decider>().nullable(),
      decidedAt: p.datetime().nullable(),
      /** Why the last decision was not taken. */
      failure: p.text().nullable(),
    },
    uniques: [{ properties: ['copyId', 'fingerprint'] }],
  }),
);
export type Stop = InferEntity<typeof Stop>;
