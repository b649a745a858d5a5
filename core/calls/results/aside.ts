import { limits } from '../../../proto/limits.ts';
import type { Reply } from '../../egress/exchange.ts';
import type { Operation } from '../../specs/operation.ts';
import { answer, asBuffer, movable } from '../../threads/asking.ts';
import { KeptThread } from '../../threads/kept.ts';
import { type JsonObject, parseJson } from '../json.ts';
import { type Answered, type Fitted, fitReply, type Place, type Whole } from './fit.ts';
import type { Part } from './parts.ts';

/** Values cross between threads as JSON, which alone keeps a large integer whole. */
export type ToResults =
  | { type: 'fit'; reply: Reply; operation: Operation; input: string; url: string; select?: string[]; paged: boolean }
  | { type: 'part'; id: string; place: Place };

export interface FittedText {
  fields: string;
  keep?: Whole;
}

/** Parsing megabytes would hold up every other call to the process. */
export const resultsThread = new KeptThread('results', import.meta.url, limits.results.openMs);

async function fitAside({ reply, operation, input, request, select, nextPageOf }: Answered): Promise<Fitted> {
  const asked = { input: JSON.stringify(input), url: request.url.href, select, paged: Boolean(nextPageOf) };
  const question: ToResults = { type: 'fit', reply, operation, ...asked };
  const { fields, keep } = await resultsThread.ask<FittedText>(question, { transfer: movable(reply.body) });
  return { fields: parseJson(fields) as JsonObject, keep: keep && { ...keep, content: asBuffer(keep.content) } };
}

/** `fitReply`, in the results' thread if the reply is large. Its body is then gone from here. */
export const fitAnyReply = (answered: Answered): Fitted | Promise<Fitted> =>
  answered.reply.body.length > limits.results.asideBytes ? fitAside(answered) : fitReply(answered);

/** A part of a kept result. `load` is called unless the thread has it open. */
export async function partOfKept(id: string, place: Place, load: () => Promise<Whole>): Promise<Part> {
  const question: ToResults = { type: 'part', id, place };
  const part = await resultsThread.ask<string>(question, {
    meanwhile: (port) =>
      answer(port, async (_load, { transfer }) => {
        const whole = await load();
        transfer.push(...movable(whole.content));
        return whole;
      }),
  });
  return parseJson(part) as Part;
}
