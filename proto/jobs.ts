import { z } from 'zod';
import { shownRequest } from './actions.ts';
import { capability, effect, id, jsonObject, moment, pageOf, paging, waitSeconds } from './capability.ts';
import { candidate } from './connections.ts';
import { limits } from './limits.ts';
import { proof } from './toolbox.ts';

export const jobStatus = z.enum(['awaiting_approval', 'running', 'needs_input', 'succeeded', 'failed']);
export type JobStatus = z.infer<typeof jobStatus>;

export const jobResult = z.object({
  tool: z.string(),
  vendor: z.string(),
  name: z.string(),
  operation: z.string().optional(),
  effect,
  inputSchema: jsonObject,
  proof,
  /** What the dry run built. */
  request: shownRequest.optional(),
  next: z.string(),
});
export type JobResult = z.infer<typeof jobResult>;

/** Why a module failed its check or its proof. */
export const moduleFailure = z.object({
  message: z.string(),
  diagnostics: z.array(z.object({ message: z.string(), line: z.number().optional(), text: z.string().optional() })),
  logs: z.array(z.string()).optional(),
  /** The start of the last reply that it got. */
  lastReply: z.string().optional(),
});
export type ModuleFailure = z.infer<typeof moduleFailure>;

/** What a job tells its agent about where it stands, beside its status. */
export const jobReport = z.object({
  /** What to do next, or why it failed. */
  message: z.string().optional(),
  error: z.string().optional(),
  actionId: z.string().optional(),
  url: z.string().optional(),
  candidates: z.array(candidate).optional(),
  outline: z.string().optional(),
  inputSchema: jsonObject.optional(),
  /** For the author of a module: how to write one, the vendor's docs, and what was wrong with the last. */
  contract: z.string().optional(),
  docs: z.string().optional(),
  module: z.string().optional(),
  diagnostics: moduleFailure.shape.diagnostics.optional(),
  logs: moduleFailure.shape.logs,
  lastReply: moduleFailure.shape.lastReply,
  result: jobResult.optional(),
});
export type JobReport = z.infer<typeof jobReport>;

export const job = jobReport.extend({ jobId: z.string(), status: jobStatus, progress: z.array(z.string()) });
export type Job = z.infer<typeof job>;

const goal = z
  .string()
  .trim()
  .refine((text) => text.length > 0, 'Say what the tool should do.')
  .refine((text) => text.length <= limits.jobs.goalLength, `Keep it under ${limits.jobs.goalLength} characters.`);
const operation = z.string().trim().max(limits.jobs.goalLength);
const module = z.string().max(limits.request.textLength);

/** What the agent has said of the tool that it wants. */
export const jobRequest = z.object({
  goal,
  operation: operation.optional().describe('An id or "METHOD /path"'),
  module: module.optional().describe('TypeScript, when a job asks for it'),
  example: jsonObject.optional().describe('Input to prove the tool with'),
  rebuild: z.boolean().optional(),
});
export type JobRequest = z.infer<typeof jobRequest>;

export const acquire = capability({
  name: 'acquire',
  description: 'Builds and proves a tool for a goal that no tool covers. Returns a job; follow its message.',
  route: 'POST /jobs',
  access: { agent: 'tools' },
  effect: 'write',
  tool: 'listed',
  input: z.object({ connectionId: id, ...jobRequest.shape }),
  output: job,
});

export const acquireStatus = capability({
  name: 'acquire_status',
  description: 'Waits for a job to move on.',
  route: 'GET /jobs/:jobId',
  access: { agent: 'tools' },
  effect: 'read',
  tool: 'listed',
  input: z.object({ jobId: id, waitSeconds }),
  output: job,
});

export const acquireContinue = capability({
  name: 'acquire_continue',
  description: 'Answers a job that needs_input.',
  route: 'POST /jobs/:jobId/continue',
  access: { agent: 'tools' },
  effect: 'write',
  tool: 'listed',
  input: z.object({ jobId: id, operation, goal, module, example: jsonObject }).partial().required({ jobId: true }),
  output: job,
});

export const jobView = job.extend({
  agentId: z.string().nullable(),
  connectionId: z.string(),
  goal: z.string(),
  workflowId: z.string(),
  createdAt: moment,
});
export type JobView = z.infer<typeof jobView>;

export const addTool = capability({
  name: 'add_tool',
  description: 'Builds and proves a tool for one operation by hand, into the toolbox.',
  route: 'POST /connections/:connectionId/tools',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ connectionId: id, operation: operation.min(1), example: jsonObject.optional() }),
  output: jobView,
});

export const listJobs = capability({
  name: 'list_jobs',
  description: "Your jobs, or one agent's or connection's, newest first.",
  route: 'GET /job-records',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ ...paging, agentId: id.optional(), connectionId: id.optional() }),
  output: pageOf(jobView),
});

export const getJob = capability({
  name: 'get_job',
  description: 'One job with its steps.',
  route: 'GET /job-records/:id',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: jobView,
});

export const cancelJob = capability({
  name: 'cancel_job',
  description: 'Stops a job that has not ended. An agent can stop its own.',
  route: 'POST /jobs/:jobId/cancel',
  access: { person: 'person', agent: 'tools' },
  effect: 'write',
  input: z.object({ jobId: id }),
  output: job,
});
