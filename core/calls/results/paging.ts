import type { Reply } from '../../egress/exchange.ts';
import type { HttpPlan, Operation } from '../../specs/operation.ts';
import { isObject, type JsonObject } from '../json.ts';
import { MASK } from '../mask.ts';
import type { VendorRequest } from '../request.ts';
import { validate } from '../validate.ts';

/** The input that gets the next page; or its address, when this tool's input cannot say it. */
export type NextPage = { input: JsonObject } | { url: string };

export interface Exchange {
  input: JsonObject;
  request: Pick<VendorRequest, 'url'>;
  reply: Reply;
  data: unknown;
}

const HOLDERS = ['meta', 'paging', 'pagination', 'links', '_links', 'response_metadata', 'metadata', 'pageInfo'];
const NEXT = /^(@odata\.)?next_?(page_?)?(cursor|token|marker|offset|link|ur[li])?$/i;
/** Inputs that take what a reply calls `next`, the most telling first. */
const TAKERS = [/cursor$/i, /^(next|page|pagination|continuation)_?token$/i, /^(next|after|marker)$/i, /^from$/i];

function linkedNext({ headers }: Reply): string | undefined {
  return headers.link && /<([^<>]*)>[^<]*?;\s*rel="?(?:[^"<]* )?next\b/i.exec(String(headers.link))?.[1];
}

/** The field that names the next page, at the top of a reply or in one of the usual holders. */
function namedNext(data: JsonObject): { key: string; value: string | number } | undefined {
  for (const holder of [data, ...HOLDERS.map((name) => data[name])]) {
    if (!isObject(holder)) continue;
    for (const key in holder) {
      if (!NEXT.test(key)) continue;
      const field = holder[key];
      const value = isObject(field) ? (field.href ?? field.uri ?? field.link) : field;
      if (typeof value === 'number' || (typeof value === 'string' && value !== '')) return { key, value };
    }
  }
}

function inputFor(url: URL, { parameters }: HttpPlan, { input, request }: Exchange): JsonObject | undefined {
  const changes: JsonObject = {};
  for (const [name, value] of url.searchParams) {
    if (value === MASK || request.url.searchParams.getAll(name).includes(value)) continue;
    const taker = Object.entries(parameters).find(([, plan]) => plan.in === 'query' && plan.name === name);
    if (!taker) return undefined;
    changes[taker[0]] = value;
  }
  return Object.keys(changes).length > 0 ? { ...input, ...changes } : undefined;
}

/** Finds the next page in a read's reply, where the vendor names one. It never counts pages itself. */
export function pager({ plan, inputSchema }: Operation): (exchange: Exchange) => NextPage | undefined {
  const inputs = Object.keys(inputSchema.properties);
  const named = (pattern: RegExp) => inputs.find((name) => pattern.test(name));
  const cursor = TAKERS.map(named).find(Boolean);
  const [page, offset, startingAfter] = [/^page(_?number)?$/i, /^offset$/i, /^starting_after$/].map(named);

  // An address spells every value as text, and validation gives each its type back.
  const checked = (input: JsonObject | undefined) => {
    try {
      return input && { input: validate(inputSchema, input) };
    } catch {
      return undefined;
    }
  };
  const withInput = ({ input }: Exchange, name: string | undefined, value: unknown) =>
    name && value !== undefined && value !== input[name] ? checked({ ...input, [name]: value }) : undefined;

  return (exchange) => {
    const { reply, request } = exchange;
    const data = isObject(exchange.data) ? exchange.data : undefined;
    if (plan.kind === 'graphql') {
      const root = data?.[plan.field];
      const info = isObject(root) ? root.pageInfo : undefined;
      return isObject(info) && info.hasNextPage === true ? withInput(exchange, cursor, info.endCursor) : undefined;
    }
    const next = data && namedNext(data);
    const address =
      linkedNext(reply) ??
      (typeof next?.value === 'string' && /^(https?:\/)?\/.*\?/.test(next.value) ? next.value : undefined);
    const url = address && URL.parse(address, request.url.href);
    if (url) return checked(inputFor(url, plan, exchange)) ?? { url: url.href };
    if (data?.has_more === false) return undefined;
    if (next) {
      const taker = /offset/i.test(next.key) ? offset : /page$/i.test(next.key) ? (page ?? cursor) : cursor;
      return withInput(exchange, taker, next.value);
    }
    const last = data?.has_more === true && Array.isArray(data.data) ? data.data.at(-1) : undefined;
    return isObject(last) ? withInput(exchange, startingAfter, last.id) : undefined;
  };
}
