import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { isRefusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { isOwnHost } from '../calls/address.ts';
import { GRAPHQL_PATH } from '../calls/graphql.ts';
import { discover } from './discover.ts';
import { fetchUnlessBusy, isHtml, type Send, unreadable } from './document.ts';
import type { Compiling } from './drafts.ts';
import { compileOpenapi } from './openapi.ts';
import type { SpecContext } from './operation.ts';
import { References } from './references.ts';
import { hintsAtGraphql, introspect, type Source, sourceOf } from './source.ts';
import { brief, objectIn } from './text.ts';

export interface SpecRequest extends SpecContext {
  /** A spec that was pasted or uploaded. It comes before `specUrl`, which comes before a search of the base URL. */
  text?: string;
  /** Absolute, or relative to the base URL. */
  specUrl?: string;
  /** Where the last search found it, which is tried first. */
  foundAt?: string;
  /** Goes on without a file of its own that is busy, rather than fail. */
  evenInPart?: boolean;
}

export interface Spec extends Compiling {
  title: string;
  /** Where it was read. */
  url?: string;
  /** Changes with any of its files. */
  hash: string;
}

async function locate(request: SpecRequest, send: Send): Promise<Source> {
  const { text, specUrl, foundAt, baseUrl, hosts } = request;
  const url = specUrl ? (URL.parse(specUrl.trim(), baseUrl) ?? undefined) : undefined;
  if (specUrl && !url) throw unreadable(`"${specUrl}" is not an address. Give the spec's whole https address.`);
  if (text !== undefined) {
    if (text.length > limits.specs.bytes)
      throw unreadable(`The spec is over ${limits.specs.bytes} bytes. Give the part of it that you need.`);
    return sourceOf({ text, url, checksum: crc32(text) }, 'The spec');
  }
  if (!url) {
    if (!foundAt) return discover(baseUrl, send);
    return locate({ ...request, specUrl: foundAt }, send).catch((error: unknown) => {
      // While that address is only busy, a search could settle on another spec of the same vendor.
      if (!isRefusal(error) || error.code === 'unavailable') throw error;
      return discover(baseUrl, send);
    });
  }
  const owned = isOwnHost(url, new URL(baseUrl), hosts);
  if (owned && GRAPHQL_PATH.test(url.pathname)) return introspect(send, url);
  const fetched = await fetchUnlessBusy(send, url);
  const isEndpoint = fetched.status !== 200 || /^\s*\{\s*"errors"/.test(fetched.text);
  if (owned && isEndpoint && !isHtml(fetched.text) && hintsAtGraphql(fetched)) return introspect(send, url);
  if (fetched.status !== 200) {
    const { status } = fetched;
    const next =
      status === 401 || status === 403 ? "Check the connection's secret, or paste the spec." : 'Check its address.';
    throw unreadable(`The spec at ${url.href} answered ${status}. ${next}`, { status });
  }
  return sourceOf(fetched, `The spec at ${url.href}`);
}

async function compile(source: Source, context: SpecRequest, send: Send) {
  if (source.kind === 'graphql') {
    const { compileGraphql } = await import('./graphql.ts');
    const base = new URL(context.baseUrl);
    const endpoint = source.endpoint ?? (base.pathname === '/' ? new URL('/graphql', base) : base);
    return { title: 'GraphQL', files: [], ...compileGraphql(source.schema, endpoint, context) };
  }
  const references = new References(source.root);
  await references.load(source.text, source.url, send, context.evenInPart);
  return {
    title: brief(objectIn(source.root.info).title, limits.specs.summary),
    files: [...references.checksums].sort(),
    ...compileOpenapi(source.root, references, context, source.url),
  };
}

/** Finds and parses a connection's spec. Its parts are compiled as they are taken. */
export async function openSpec(request: SpecRequest, send: Send): Promise<Spec> {
  const source = await locate(request, send);
  const { files, ...compiling } = await compile(source, request, send);
  return { url: source.url?.href, hash: hash('sha256', [source.checksum, ...files].join()), ...compiling };
}
