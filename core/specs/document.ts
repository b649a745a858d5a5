import { crc32 } from 'node:zlib';
import { messageOf, Refusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import type { Outgoing, Reply } from '../egress/exchange.ts';

/** Passes the guard, follows redirects, and adds the credential on the connection's hosts. `url` is where it ended. */
export type Send = (request: Outgoing) => Promise<Reply & { url?: URL }>;

export interface SpecText {
  url?: URL;
  text: string;
  /** Of its bytes, to see that it changed. A hash of megabytes would take as long as parsing them. */
  checksum: number;
}

export interface Fetched extends SpecText {
  url: URL;
  status: number;
}

export const unreadable = (message: string, details?: Record<string, unknown>): Refusal =>
  new Refusal('spec_unreadable', message, details);

/** A rate limit, or a gateway whose server is away. Such a reply says nothing of what is at the address. */
export const isBusy = (status: number): boolean => [429, 502, 503, 504].includes(status);

export const tooBusy = ({ href }: URL, status: number): Refusal =>
  new Refusal('unavailable', `${href} answered ${status}, so the spec could not be read. Try again later.`, { status });

export const isHtml = (text: string): boolean => /^\s*<(!doctype html|html|head|body|!--)/i.test(text);

export async function fetchText(send: Send, url: URL, request?: Partial<Outgoing>): Promise<Fetched> {
  const headers = { accept: 'application/json, application/yaml, */*;q=0.5' };
  const reply = await send({ method: 'GET', url, headers, maxBytes: limits.specs.bytes, ...request });
  const { status, body } = reply;
  return { url: reply.url ?? url, status, text: new TextDecoder().decode(body), checksum: crc32(body) };
}

export async function fetchUnlessBusy(send: Send, url: URL, request?: Partial<Outgoing>): Promise<Fetched> {
  const fetched = await fetchText(send, url, request);
  if (isBusy(fetched.status)) throw tooBusy(url, fetched.status);
  return fetched;
}

/** How many nodes a document has with its anchors written out. A few lines of them can stand for billions. */
function nodesIn(node: unknown, counted = new Map<object, number>()): number {
  if (typeof node !== 'object' || node === null) return 1;
  let count = counted.get(node);
  if (count !== undefined) return count;
  counted.set(node, 1);
  count = Object.values(node).reduce<number>((sum, child) => sum + nodesIn(child, counted), 1);
  counted.set(node, count);
  return count;
}

/** JSON or YAML, whatever its content type said. `what` names it in a refusal. */
export async function parseDocument(source: string, what: string): Promise<unknown> {
  const text = source.replace(/^\uFEFF/, '');
  let jsonFault: unknown;
  if (/^\s*[{[]/.test(text)) {
    try {
      return JSON.parse(text);
    } catch (error) {
      // YAML reads JSON with a trailing comma or a comment.
      jsonFault = error;
    }
  }
  if (isHtml(text)) {
    throw unreadable(
      `${what} is an HTML page, not a spec. Give the address of the JSON or YAML file, or set the page as the connection's docs.`,
    );
  }
  if (text.includes('\0')) throw unreadable(`${what} is not UTF-8 text. Save it as UTF-8 JSON or YAML.`);
  if (!text.trim()) throw unreadable(`${what} is empty. Give an OpenAPI or GraphQL spec.`);
  const { load, CORE_SCHEMA, mergeTag } = await import('js-yaml');
  try {
    // Text copied from a web page has no-break spaces where YAML needs plain ones.
    const spaced = text.replace(/^[ \xa0-]+|:\xa0/gm, (gap) => gap.replaceAll('\xa0', ' '));
    // The core schema leaves an unquoted date as text.
    const document = load(spaced, {
      schema: CORE_SCHEMA.withTags(mergeTag),
      json: true,
      maxTotalMergeKeys: text.length + 10_000,
    });
    if (nodesIn(document) <= limits.specs.yamlNodes) return document;
  } catch (error) {
    const fault = messageOf(jsonFault ?? error).split('\n')[0];
    throw unreadable(
      `${what} is not valid ${jsonFault ? 'JSON' : 'JSON or YAML'}: ${fault}. Correct it and try again.`,
    );
  }
  throw unreadable(`${what} grows past ${limits.specs.yamlNodes} nodes through its anchors. Use $ref instead.`);
}
