import { z } from 'zod';
import { awaitingApproval, shownRequest } from './actions.ts';
import { capability, done, effect, id, jsonObject, listOf, moment, pageOf, paging } from './capability.ts';
import { candidate } from './connections.ts';
import { limits } from './limits.ts';
import { cut, selection } from './results.ts';

export const proof = z.enum(['called', 'dry_run', 'none']);
export type Proof = z.infer<typeof proof>;

export const author = z.enum(['compiler', 'model', 'agent']);
export type Author = z.infer<typeof author>;

/** Why a tool entered or left a working set. */
export const cause = z.enum(['acquire', 'agent', 'person', 'cap', 'idle', 'retired']);
export type Cause = z.infer<typeof cause>;

const word = z
  .string()
  .trim()
  .toLowerCase()
  .refine(
    (text) => text.length <= limits.calls.toolNameLength,
    `A name has at most ${limits.calls.toolNameLength} characters.`,
  );
const toolName = { vendor: word, name: word };

const toolSummary = z.object({
  /** `<vendor>__<name>` */
  tool: z.string(),
  vendor: z.string(),
  name: z.string(),
  description: z.string(),
  effect,
});

export const toolView = toolSummary.extend({
  id: z.string(),
  connectionId: z.string(),
  operation: z.string().nullable(),
  version: z.number(),
  author,
  proof,
  retiredAt: moment.nullable(),
});
export type ToolView = z.infer<typeof toolView>;

export const callResult = z.union([
  z.looseObject({
    status: z.literal('ok'),
    /** Always whole. A result that is too large has `truncated`, a `preview` and a `resultId` instead. */
    data: z.unknown().optional(),
    truncated: z.literal(true).optional(),
    preview: z.unknown().optional(),
    resultId: z.string().optional(),
    more: z.array(cut).optional(),
    nextPage: z.union([z.object({ input: jsonObject }), z.object({ url: z.string() })]).optional(),
    /** Once for each agent, after a repair. */
    repaired: z
      .object({ version: z.number(), changes: z.array(z.string()), inputSchema: z.looseObject({}) })
      .optional(),
  }),
  z.looseObject({ status: z.literal('dry_run'), request: shownRequest }),
  awaitingApproval,
]);
export type CallResult = z.infer<typeof callResult>;

/** What `execute__<connection id>` takes. */
export const executeInput = z.object({ code: z.string().min(1), input: jsonObject.optional() });

export const findTool = capability({
  name: 'find_tool',
  description: 'Start here. Searches your tools and the operations that acquire could build, and lists connections.',
  route: 'GET /tools/search',
  access: { agent: 'tools' },
  effect: 'read',
  tool: 'listed',
  input: z.object({ query: z.string().trim().max(limits.jobs.goalLength).optional() }),
  output: z.object({
    tools: z.array(toolSummary.extend({ promoted: z.boolean(), inputSchema: jsonObject.optional() })),
    operations: z.array(candidate.extend({ connectionId: z.string(), vendor: z.string() })),
    connections: z.array(z.object({ id: z.string(), vendor: z.string(), baseUrl: z.string() })),
  }),
});

export const runTool = capability({
  name: 'run_tool',
  description:
    'Runs any tool in the toolbox, listed or not. select keeps only those fields of the result, such as user.login. dryRun shows the request without sending it.',
  route: 'POST /tools/:vendor/:name/run',
  access: { agent: 'tools' },
  effect: 'destructive',
  delegates: true,
  tool: 'listed',
  input: z.object({ ...toolName, input: jsonObject.optional(), select: selection, dryRun: z.boolean().optional() }),
  output: callResult,
});

export const promote = capability({
  name: 'promote',
  description: 'Adds a toolbox tool to your tool list.',
  route: 'POST /tools/:vendor/:name/promote',
  access: { agent: 'tools' },
  effect: 'write',
  tool: 'listed',
  input: z.object(toolName),
  output: z.object({ status: z.literal('ok'), tool: z.string(), demoted: z.array(z.string()) }),
});

export const demote = capability({
  name: 'demote',
  description: 'Takes a tool off your list. run_tool still runs it.',
  route: 'POST /tools/:vendor/:name/demote',
  access: { agent: 'tools' },
  effect: 'write',
  tool: 'listed',
  input: z.object(toolName),
  output: z.object({ status: z.literal('ok'), tool: z.string() }),
});

export const listTools = capability({
  name: 'list_toolbox',
  description: "Your toolbox, or one connection's part of it.",
  route: 'GET /toolbox',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ ...paging, connectionId: id.optional() }),
  output: pageOf(toolView),
});

export const getTool = capability({
  name: 'get_tool',
  description: 'A tool with every version, newest first.',
  route: 'GET /toolbox/:id',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: toolView.extend({
    /** Why the version in use, which has been failing, could not be repaired. */
    problem: z.string().nullable(),
    versions: z.array(
      z.object({
        version: z.number(),
        author,
        proof,
        /** Why it was made: the goal, or what a repair changed. */
        reason: z.string(),
        /** The module, or the compiled operation as JSON. */
        source: z.string(),
        createdAt: moment,
      }),
    ),
  }),
});

export const updateTool = capability({
  name: 'update_tool',
  description: 'Retires a tool or brings it back, or rolls it to another of its versions.',
  route: 'PATCH /toolbox/:id',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id, retired: z.boolean().optional(), version: z.coerce.number().int().min(1).max(1e6).optional() }),
  output: toolView,
});

export const listWorkingSet = capability({
  name: 'list_working_set',
  description: "The tools in an agent's list, the last used first.",
  route: 'GET /agents/:id/working-set',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: listOf(toolView.extend({ promotedBy: cause, promotedAt: moment, lastUsedAt: moment.nullable() })),
});

export const setPromoted = capability({
  name: 'set_promoted',
  description: 'Promotes a tool for an agent, or demotes it.',
  route: 'PUT /agents/:id/working-set/:toolId',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id, toolId: id, promoted: z.boolean() }),
  output: done,
});

export const listHistory = capability({
  name: 'list_history',
  description: "An agent's promotions and demotions with their causes, newest first.",
  route: 'GET /agents/:id/history',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id, ...paging }),
  output: pageOf(z.object({ tool: z.string(), event: z.enum(['promoted', 'demoted']), cause, at: moment })),
});

export const listApprovals = capability({
  name: 'list_approvals',
  description: 'Your standing answers for an agent.',
  route: 'GET /agents/:id/approvals',
  access: { person: 'person' },
  effect: 'read',
  input: z.object({ id }),
  output: listOf(
    z.object({
      id: z.string(),
      vendor: z.string(),
      /** `build`, or the write: `METHOD /path` or a mutation. */
      subject: z.string(),
      /** The tool that asked; null for the build approval. */
      tool: z.string().nullable(),
      choice: z.enum(['allow', 'once', 'deny']),
      createdAt: moment,
    }),
  ),
});

export const withdrawApproval = capability({
  name: 'withdraw_approval',
  description: 'Withdraws a standing answer, so that the agent has to ask again.',
  route: 'DELETE /approvals/:id',
  access: { person: 'person' },
  effect: 'write',
  input: z.object({ id }),
  output: done,
});
