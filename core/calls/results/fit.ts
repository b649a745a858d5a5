import { limits } from '../../../proto/limits.ts';
import type { Operation } from '../../specs/operation.ts';
import type { JsonObject } from '../json.ts';
import { type Answer, type Binary, readReply } from '../reply.ts';
import type { Exchange, pager } from './paging.ts';
import { fits, type Part, partOf, valueAt } from './parts.ts';
import { fieldsOf, select } from './select.ts';

const { wholeSize, previewSize, inlineBytes } = limits.results;

/** A whole answer, to be read in parts. JSON has no content type. */
export interface Whole {
  content: Buffer;
  contentType: string | null;
}

export interface Fitted {
  /** Of the call's result. A cut value is never under `data`, where a program would take it for the whole. */
  fields: JsonObject;
  keep?: Whole;
}

/** Which part of a kept result is wanted. */
export interface Place {
  path?: string;
  offset?: number;
  select?: string[];
}

function selected(data: unknown, paths: string[] | undefined): { data: unknown; warning?: string } {
  if (!paths?.length) return { data };
  const { data: kept, unmatched } = select(data, paths);
  if (unmatched.length === 0) return { data: kept };
  const fields = fieldsOf(data).join(', ') || 'no fields';
  return {
    data: kept,
    warning: `The result has no ${unmatched.join(', ')}. It has ${fields}. read_result can select again.`,
  };
}

function fitBytes(content: Buffer, { contentType, bytes, base64 }: Binary): Fitted {
  const keep = { content, contentType };
  if (bytes <= inlineBytes) return { fields: { data: { contentType, bytes, base64 } }, keep };
  const message = 'The reply is not text. read_result gives it as base64, in parts, for a day.';
  return {
    fields: { truncated: true, message, contentType, bytes, more: [{ path: '', offset: 0, total: bytes }] },
    keep,
  };
}

/** Fits an answer to an agent's context. */
export function fit(answer: Answer, paths?: string[]): Fitted {
  const { json, bytes } = answer;
  // Spares the usual reply a walk over its value.
  if (!paths && json !== undefined && json.length <= wholeSize) return { fields: { data: answer.data } };
  if (bytes) return fitBytes(bytes, answer.data as Binary);
  const { data, warning } = selected(answer.data, paths);
  const whole = fits(data, wholeSize);
  if (whole && !warning) return { fields: { data } };
  // All of it, since a write cannot be sent again for the fields that were left out.
  const keep = { content: Buffer.from(json ?? JSON.stringify(answer.data)), contentType: null };
  if (whole) return { fields: { data, warning }, keep };
  const { data: preview, more } = partOf(data, { path: '', offset: 0 }, previewSize);
  const message = `Too large to show whole: "preview" is its start. For a day, read_result reads on from "more"; ${paths ? 'give it the same select' : 'its select keeps only the fields you name'}.`;
  return { fields: { truncated: true, message, warning, bytes: keep.content.length, more, preview }, keep };
}

export interface Answered extends Omit<Exchange, 'data'> {
  operation: Operation;
  select?: string[];
  /** Absent for a write, which has no next page. */
  nextPageOf?: ReturnType<typeof pager>;
}

/** A compiled tool's reply, as its result. */
export function fitReply({ input, request, reply, operation, select: paths, nextPageOf }: Answered): Fitted {
  const answer = readReply(reply, operation);
  const fitted = fit(answer, paths);
  fitted.fields.errors = answer.errors;
  fitted.fields.nextPage = nextPageOf?.({ input, request, reply, data: answer.data });
  return fitted;
}

export function partOfBytes({ content, contentType }: Whole, { offset = 0 }: Place): Part {
  // A multiple of three, so that the parts' base64 can be joined.
  const end = offset + Math.floor(wholeSize / 4) * 3;
  const data = { contentType, bytes: content.length, base64: content.subarray(offset, end).toString('base64') };
  return { data, more: end < content.length ? [{ path: '', offset: end, total: content.length }] : [] };
}

export function partOfValue(
  value: unknown,
  { path = '', offset = 0, select: paths }: Place,
): Part & { warning?: string } {
  const { data, warning } = selected(value, paths);
  const pointer = path.replace(/^\/$/, '').replace(/^(?=[^/])/, '/');
  return { warning, ...partOf(valueAt(data, pointer), { path: pointer, offset }, wholeSize) };
}
