import { z } from 'zod';
import { capability, id, moment, pageOf, paging } from './capability.ts';

export const syncState = z.enum(['running', 'waiting', 'moved', 'stayed', 'current']);
export type SyncState = z.infer<typeof syncState>;

/** Who asked for a sync. `watch` is Graft itself. */
export const syncTrigger = z.enum(['person', 'agent', 'watch']);
export type SyncTrigger = z.infer<typeof syncTrigger>;

export const stayReason = z.enum([
  'tests_failed',
  'tests_unavailable',
  'no_tests',
  'no_model',
  'model_failed',
  'plan_spent',
  'denied',
  'cancelled',
  'paused',
  'no_base',
  'tag_moved',
  'bad_settings',
  'no_access',
  'unreachable',
  'failed',
]);
export type StayReason = z.infer<typeof stayReason>;

export const changeReport = z.object({
  commit: z.string(),
  subject: z.string(),
  outcome: z.enum(['kept', 'dropped', 'rewritten', 'stuck']),
  /** The proof of a drop, who rewrote it, or what it is stuck on. */
  note: z.string().optional(),
});
export type ChangeReport = z.infer<typeof changeReport>;

/** `replaced` is a pull request that Graft closed for a newer one. With a plain host it stands for the branch. */
export const deliveryState = z.enum(['open', 'merged', 'closed', 'replaced']);
export type DeliveryState = z.infer<typeof deliveryState>;

export const syncView = z.object({
  id: z.string(),
  copyId: z.string(),
  state: syncState,
  /** Where it stands, in plain words. */
  summary: z.string(),
  reason: stayReason.optional(),
  /** The release that the copy sat on. */
  from: z.string().nullable(),
  /** The release that it moves to; null until it is picked. */
  release: z.string().nullable(),
  branch: z.string().optional(),
  commit: z.string().optional(),
  pullRequestUrl: z.string().optional(),
  delivery: deliveryState.optional(),
  /** The pending action that it waits on, and its page. */
  actionId: z.string().optional(),
  url: z.string().optional(),
  changes: z.array(changeReport),
  createdAt: moment,
  endedAt: moment.optional(),
});
export type SyncView = z.infer<typeof syncView>;

/** What Graft found by running failing tests on other commits. */
export const trace = z.object({
  /** Whether they fail on the copy's branch as it is. */
  failedBefore: z.boolean(),
  /** The first change after which they fail. Absent when they fail on the release alone, or failed before. */
  change: z.object({ commit: z.string(), subject: z.string() }).optional(),
});
export type Trace = z.infer<typeof trace>;

export const testReport = z.object({
  verdict: z.enum(['passed', 'failed', 'untested']),
  command: z.string().optional(),
  durationMs: z.number().optional(),
  trace: trace.optional(),
});
export type TestReport = z.infer<typeof testReport>;

export const syncStep = z.object({ at: moment, text: z.string() });
export type SyncStep = z.infer<typeof syncStep>;

export const syncNow = capability({
  name: 'sync_now',
  description: 'Starts a sync, or returns the one under way. Counts against your monthly syncs. Follow it with status.',
  route: 'POST /copies/:copyId/syncs',
  access: { agent: 'sync', person: 'person' },
  effect: 'write',
  tool: 'listed',
  input: z.object({ copyId: id }),
  output: syncView.extend({ syncId: z.string() }),
});

export const nextAction = z.object({
  /** `person` is something that only the person can do. */
  action: z.enum(['resolve', 'ask', 'review', 'person', 'sync', 'wait', 'none']),
  text: z.string(),
  url: z.string().optional(),
});
export type NextAction = z.infer<typeof nextAction>;

export const explainStop = capability({
  name: 'explain_stop',
  description: "Why a copy's last sync waits or stayed, which changes are stuck, and the one next action.",
  route: 'GET /copies/:copyId/explanation',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  tool: 'listed',
  input: z.object({ copyId: id }),
  output: z.object({
    syncId: z.string().optional(),
    state: syncState.optional(),
    reason: stayReason.optional(),
    why: z.string(),
    stuck: z.array(changeReport),
    /** `output` is the failing part of the log. */
    tests: testReport.extend({ output: z.string() }).optional(),
    next: nextAction,
  }),
});

export const listSyncs = capability({
  name: 'list_syncs',
  description: "A copy's syncs, newest first.",
  route: 'GET /copies/:copyId/syncs',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  input: z.object({ copyId: id, ...paging }),
  output: pageOf(syncView),
});

export const getSync = capability({
  name: 'get_sync',
  description: 'One sync with its steps and its test log.',
  route: 'GET /syncs/:id',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: syncView.extend({
    trigger: syncTrigger,
    workflowId: z.string(),
    steps: z.array(syncStep),
    tests: testReport.extend({ log: z.string() }).optional(),
  }),
});

export const cancelSync = capability({
  name: 'cancel_sync',
  description: 'Stops a sync that has not begun to push. Its resolutions are kept for the next one.',
  route: 'POST /syncs/:id/cancel',
  access: { agent: 'sync', person: 'person' },
  effect: 'write',
  input: z.object({ id }),
  output: syncView,
});
