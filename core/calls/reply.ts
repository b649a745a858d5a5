import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import { Refusal } from '../../proto/errors.ts';
import { limits, second } from '../../proto/limits.ts';
import type { Reply } from '../egress/exchange.ts';
import { extentOf, isObject, type JsonObject, tryJson } from './json.ts';

export interface Answer {
  /** JSON as its value, text as a string, bytes as a `Binary`, and no body as `null`. */
  data: unknown;
  /** The JSON text of `data`, when the vendor sent just that. */
  json?: string;
  /** The body, when `data` is a `Binary`. */
  bytes?: Buffer;
  /** A GraphQL reply's errors, when it has data too. */
  errors?: string[];
}

export interface Binary {
  contentType: string;
  bytes: number;
  base64: string;
}

const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip|x-tar|wasm))/i;
const MESSAGE_KEYS = ['message', 'error_description', 'error', 'detail', 'description', 'errorMessage', 'msg', 'title'];

const utf8 = new TextDecoder();

export const contentTypeOf = (reply: Reply): string => String(reply.headers['content-type'] ?? '');

/** Text in another charset becomes UTF-8 as it arrives, so that the mask reads what the agent will. */
export function inUtf8(reply: Reply): Reply {
  const type = contentTypeOf(reply);
  const charset = /charset="?(?!utf-?8|binary)([\w-]+)"?/i.exec(type);
  if (!charset || BINARY_TYPE.test(type) || /octet-stream/i.test(type)) return reply;
  try {
    const body = Buffer.from(new TextDecoder(charset[1]).decode(reply.body));
    return { ...reply, body, headers: { ...reply.headers, 'content-type': type.replace(charset[0], 'charset=utf-8') } };
  } catch {
    return reply;
  }
}

function decode(reply: Reply): Answer {
  const { body } = reply;
  if (body.length === 0) return { data: null };
  const contentType = contentTypeOf(reply);
  const saysJson = contentType.includes('json');
  if (!saysJson && (BINARY_TYPE.test(contentType) || !isUtf8(body) || body.includes(0))) {
    const binary: Binary = {
      contentType: contentType || 'application/octet-stream',
      bytes: body.length,
      base64: body.toString('base64'),
    };
    return { data: binary, bytes: body };
  }
  const text = utf8.decode(body);
  // Many servers send JSON under another type, but the text "42" stays text.
  if (!saysJson && !/^\s*[[{]/.test(text)) return { data: text };
  const { replyValues } = limits.calls;
  if (body.length > replyValues && extentOf(body).values > replyValues) {
    throw new Refusal('too_large', `The reply has over ${replyValues} values. Ask for less of it.`);
  }
  const data = tryJson(text);
  return data === undefined ? { data: text } : { data, json: text };
}

const clip = (text: string) =>
  text.length > limits.calls.vendorMessage ? `${text.slice(0, limits.calls.vendorMessage).toWellFormed()}…` : text;

/** The vendor's own words, from the places where error bodies keep them. */
function wordsIn(data: unknown, depth = 0): string {
  if (typeof data === 'string') {
    const start = data.slice(0, 8 * limits.calls.vendorMessage);
    const isPage = /^\s*<(!doctype html|html)/i.test(start);
    const text = isPage ? (/<title[^<>]*>([^<]*)/i.exec(start)?.[1] ?? 'an HTML page') : start;
    return text.replace(/\s+/g, ' ').trim();
  }
  if (depth > 3) return '';
  if (Array.isArray(data)) {
    const each = data.slice(0, 10).map((item) => wordsIn(item, depth + 1));
    return each.filter(Boolean).join('; ');
  }
  if (!isObject(data)) return '';
  const main = MESSAGE_KEYS.map((key) => wordsIn(data[key], depth + 1)).find(Boolean);
  return [...new Set([main, wordsIn(data.errors, depth + 1)])].filter(Boolean).join(': ');
}

export function retryAfterOf({ headers }: Pick<Reply, 'headers'>): number | undefined {
  const given = String(headers['retry-after'] ?? '').trim();
  const seconds = /^[\d.]+$/.test(given) ? Number(given) : (Date.parse(given) - Date.now()) / second;
  return Number.isFinite(seconds) ? Math.max(0, Math.ceil(seconds)) : undefined;
}

function nextStep({ status, headers }: Reply, retryAfter: number | undefined): string {
  if (retryAfter !== undefined) return `Try again in ${retryAfter} s.`;
  if (status === 401) return 'If the secret is wrong or has expired, ask for a new one with request_credential.';
  if (status === 403) return "The connection's credential may not be allowed to do this.";
  if (status === 429 || status >= 500) return 'Try again later.';
  if (status >= 300 && status < 400 && headers.location) {
    return `It points to ${headers.location}, and a write is never sent twice. Check whether it took effect.`;
  }
  return 'Check the input.';
}

function vendorError(reply: Reply, { data, json }: Answer): Refusal {
  const { status } = reply;
  const retryAfter = retryAfterOf(reply);
  const words = clip(wordsIn(data) || json?.trim() || '').replace(/\.$/, '');
  const answered = status < 300 ? `${status} with a failure` : `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  return new Refusal(
    'vendor_error',
    `The vendor answered ${answered}${words && `: ${words}`}. ${nextStep(reply, retryAfter)}`,
    {
      status,
      ...(retryAfter !== undefined && { retryAfter }),
      ...(json && json.length <= limits.calls.vendorMessage && { body: data }),
    },
  );
}

const isEnvelope = (data: JsonObject) => Object.keys(data).every((key) => /^(data|errors|extensions)$/.test(key));
const isEmpty = (data: unknown) =>
  data === undefined || data === null || (isObject(data) && Object.values(data).every((value) => value === null));

/** A reply as a tool's result. A failure is a refusal, also when it comes under a 200. */
export function readReply(reply: Reply, operation?: { plan: { kind: string } }): Answer {
  const answer = decode(reply);
  const { status, headers } = reply;
  // "See other" is how a write says that it is done.
  if (status === 303 && headers.location) return { data: { location: headers.location } };
  if (status === 304) return { data: null };
  if (status >= 300) throw vendorError(reply, answer);
  const { data } = answer;
  const graphql = operation?.plan.kind === 'graphql';
  if (!isObject(data)) {
    if (graphql) throw vendorError(reply, answer);
    return answer;
  }
  const errors = Array.isArray(data.errors) && (graphql || isEnvelope(data)) ? data.errors : [];
  if (data.ok === false || (errors.length > 0 && isEmpty(data.data))) throw vendorError(reply, answer);
  if (!graphql) return answer;
  return { data: data.data ?? null, ...(errors.length > 0 && { errors: errors.map((error) => clip(wordsIn(error))) }) };
}
