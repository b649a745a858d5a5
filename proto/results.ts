import { z } from 'zod';
import { capability, id } from './capability.ts';
import { limits } from './limits.ts';

const fieldPath = z
  .string()
  .refine(
    (path) => path.length <= limits.results.pathLength,
    `A path has at most ${limits.results.pathLength} characters.`,
  );

/** Field paths, as a list or as text with commas, which is how a query gives them. */
export const selection = z
  .preprocess(
    (given) => (typeof given === 'string' ? given.split(',', limits.results.paths + 1) : given),
    z
      .array(fieldPath.trim())
      .refine((paths) => paths.length <= limits.results.paths, `Name at most ${limits.results.paths} fields.`),
  )
  .optional();

/** Where to read on from. */
export const cut = z.object({ path: z.string(), offset: z.number(), total: z.number() });

export const readResult = capability({
  name: 'read_result',
  description: 'Reads a part of a large result, from a path and offset in its "more".',
  route: 'GET /results/:resultId',
  access: { agent: 'tools' },
  effect: 'read',
  tool: 'listed',
  input: z.object({
    resultId: id,
    path: fieldPath.optional(),
    offset: z.coerce.number().int().min(0).optional(),
    select: selection,
  }),
  output: z.object({
    resultId: z.string(),
    /** For bytes: `{contentType, bytes, base64}`, with this part's base64. */
    data: z.unknown(),
    truncated: z.boolean(),
    more: z.array(cut),
    warning: z.string().optional(),
  }),
});
