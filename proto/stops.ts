import { z } from 'zod';
import { capability, id, noInput } from './capability.ts';
import { limits } from './limits.ts';

const stop = z.object({
  id: z.string(),
  copyId: z.string(),
  /** The copy's `owner/name`. */
  copy: z.string(),
  /** The change that is stuck. */
  commit: z.string(),
  subject: z.string(),
});

export const pendingConflict = stop.extend({
  path: z.string(),
  /** How the two sides collide. `tests` is a file of the change that breaks the tests. */
  kind: z.string(),
});
export type PendingConflict = z.infer<typeof pendingConflict>;

export const pendingQuestion = stop.extend({
  question: z.string(),
  path: z.string().optional(),
  options: z.array(z.object({ id: z.string(), label: z.string() })),
});
export type PendingQuestion = z.infer<typeof pendingQuestion>;

export const listPendingConflicts = capability({
  name: 'list_pending_conflicts',
  description: 'Conflicting files that wait for a resolution, and questions that wait for a decision.',
  route: 'GET /conflicts',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  tool: 'listed',
  input: z.object({ copyId: id.optional() }),
  output: z.object({ conflicts: z.array(pendingConflict), questions: z.array(pendingQuestion) }),
});

export const countConflicts = capability({
  name: 'count_conflicts',
  description: 'How many conflicts and questions wait.',
  route: 'GET /conflict-count',
  access: { person: 'person' },
  effect: 'read',
  input: noInput,
  output: z.object({ open: z.number() }),
});

/** `merged` is the file as git left it, with conflict markers. */
export const version = z.enum(['before', 'changed', 'release', 'merged']);
export type Version = z.infer<typeof version>;

/** Null where the file does not exist on that side; absent when it is too large to come whole. */
const content = z.string().nullable().optional();

/** Where the two sides differ, with the lines around it. */
const hunk = z.object({
  line: z.number(),
  above: z.string(),
  before: z.string(),
  changed: z.string(),
  release: z.string(),
  below: z.string(),
});

const detail = {
  /** The change's reason: its commit's subject and body. */
  reason: z.string(),
  /** Whether it still waits. */
  open: z.boolean(),
  next: z.string(),
};

export const conflictView = pendingConflict.extend({
  ...detail,
  /** What happened, and what an answer can be. */
  text: z.string(),
  /** How every version here is written. Text is handed back as text, whatever its encoding. */
  encoding: z.enum(['utf8', 'latin1', 'base64']),
  before: content,
  changed: content,
  release: content,
  merged: content,
  hunks: z.array(hunk).optional(),
  /** For a large file: how many parts each version has. */
  parts: z.partialRecord(version, z.number()).optional(),
  /** Why the last resolution was not taken: the failing tests' output, or the person's no. */
  failure: z.string().optional(),
});
export type ConflictView = z.infer<typeof conflictView>;

const questionView = pendingQuestion.extend(detail);

export const getConflict = capability({
  name: 'get_conflict',
  description:
    "One conflicting file before the change, with it and in the release, and the change's reason; or a question. A large file comes as hunks: read it whole by `version` and `part`.",
  route: 'GET /conflicts/:id',
  access: { agent: 'read', person: 'person' },
  effect: 'read',
  tool: 'listed',
  input: z.object({ id, version: version.optional(), part: z.coerce.number().int().min(1).optional() }),
  output: z.union([conflictView, questionView]),
});

const answered = z.object({
  status: z.literal('accepted'),
  copyId: z.string(),
  syncId: z.string().optional(),
  /** How many conflicts and questions still wait. */
  remaining: z.number(),
  message: z.string(),
});
export type Answered = z.infer<typeof answered>;

export const submitResolution = capability({
  name: 'submit_resolution',
  description:
    'Hands in the whole resolved file. After the last one the sync runs again, and moves the copy only if the tests pass.',
  route: 'POST /conflicts/:id/resolution',
  access: { agent: 'resolve', person: 'person' },
  effect: 'write',
  tool: 'listed',
  input: z.object({
    id,
    content: z.string().optional(),
    hunks: z.array(z.string()).optional().describe('In place of content: the text of each hunk, in order'),
    encoding: z.enum(['utf8', 'base64']).optional(),
    path: z.string().max(limits.copies.settingLength).optional().describe('To put the file elsewhere'),
    delete: z.boolean().optional(),
  }),
  output: answered,
});

export const answerQuestion = capability({
  name: 'answer_question',
  description: "Answers a sync's question with an option's id. Ask the person first.",
  route: 'POST /questions/:id/answer',
  access: { agent: 'resolve', person: 'person' },
  effect: 'write',
  tool: 'listed',
  input: z.object({ id, option: z.string().trim().toLowerCase().max(100) }),
  output: answered,
});

export const dropChange = capability({
  name: 'drop_change',
  description: 'Settles a conflict by leaving its whole change out, with the files of it that do not conflict.',
  route: 'POST /conflicts/:id/drop',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id }),
  output: answered,
});
