import { z } from 'zod';
import { limits, second } from './limits.ts';

export const permissions = ['tools', 'read', 'sync', 'resolve'] as const;
export const permission = z.enum(permissions);
export type Permission = z.infer<typeof permission>;

/** What a call does to the world. It sets the MCP hints, the rate that applies and when the use is logged. */
export const effect = z.enum(['read', 'write', 'destructive']);
export type Effect = z.infer<typeof effect>;

/** Who may call. A caller that no key admits is refused. */
export interface Access {
  /** An agent that holds one of these permissions. */
  agent?: Permission | readonly Permission[];
  /** A browser: `visitor` needs no sign-in. */
  person?: 'visitor' | 'person' | 'admin';
}

/** One thing that Graft can do: one schema, one rule of access, one service method, behind every door. */
export interface Capability {
  /** In snake case; the MCP tool's name, and the action in the use log. */
  name: string;
  description: string;
  /** Below `/api/v1`. Path and query parameters join the body as one input. */
  route: `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;
  access: Access;
  effect: Effect;
  /** It runs a vendor's tool, whose own effect decides the rate and the log; `effect` is then the worst case. */
  delegates?: true;
  /** Set when it is an MCP tool too. An unlisted tool answers but is not offered. */
  tool?: 'listed' | 'unlisted';
  input: z.ZodObject;
  /** Describes the result to the compiler and in `openapi.json`; results are not parsed. */
  output: z.ZodType;
}

export const capability = <const C extends Capability>(definition: C): C => definition;

/** The input as a service receives it, parsed. */
export type Input<C extends Capability> = z.output<C['input']>;
export type Output<C extends Capability> = z.output<C['output']>;

/** Ids are UUIDs, however they were cased or padded when pasted. */
export const id = z.string().trim().toLowerCase().pipe(z.guid('Not an id. Ids are UUIDs, as Graft returned them.'));

/** A moment, as ISO 8601 text. */
export const moment = z.iso.datetime();

export const name = z.string('Enter a name.').trim().min(1, 'Enter a name.').max(100);

/** An http(s) address; typed without a scheme, it is https. */
export const webAddress = z
  .string()
  .trim()
  .transform((typed, context) => {
    const url = typed.length > 4096 ? null : URL.parse(typed.includes('://') ? typed : `https://${typed}`);
    if (!url || !/^https?:$/.test(url.protocol)) context.addIssue('Enter an address such as https://api.example.com.');
    else if (url.username || url.password) context.addIssue('Take the user name and password out of the address.');
    return url?.href ?? z.NEVER;
  });

/** Any JSON object, passed on untouched. */
export const jsonObject = z
  .unknown()
  .refine((value) => typeof value === 'object' && value !== null && !Array.isArray(value), 'Expected a JSON object.')
  .meta({ type: 'object' }) as z.ZodType<Record<string, unknown>, Record<string, unknown>>;

/** How long a status call holds. Asking for more gives the most. */
export const waitSeconds = z.coerce.number().min(0).optional();
export const holdMs = (seconds = Number.POSITIVE_INFINITY): number => Math.min(seconds * second, limits.request.holdMs);

export const noInput = z.object({});
export const done = z.object({ ok: z.literal(true) });

/** For lists that grow without bound. `page` counts from 1. */
export const paging = {
  page: z.coerce.number().int().min(1).max(100_000).default(1),
};
export const listOf = <T extends z.ZodType>(item: T) => z.object({ items: z.array(item) });
export const pageOf = <T extends z.ZodType>(item: T) => listOf(item).extend({ total: z.number() });
