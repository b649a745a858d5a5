import { isRefusal } from '../../proto/errors.ts';
import { isObject, type JsonObject, tryJson } from '../calls/json.ts';
import { type Fetched, fetchUnlessBusy, parseDocument, type Send, type SpecText, unreadable } from './document.ts';
import { brief, listIn, objectIn } from './text.ts';

/** A spec that was found and parsed. */
export type Source = SpecText &
  ({ kind: 'openapi'; root: JsonObject } | { kind: 'graphql'; schema: string | JsonObject; endpoint?: URL });

const SDL = /^[ \t]*(extend +)?(type +(Query|Mutation)\b[^:\n]*|schema\s*)\{/m;
const OPENAPI_KEY = /^["']?(openapi|swagger)["']?\s*:/m;

/** Tells which kind of spec a text is, or refuses it by saying what it is instead. `what` names it. */
export async function sourceOf({ text: given, url, checksum }: SpecText, what: string): Promise<Source> {
  // As it is pasted from a chat or a README.
  const text = /^\s*```/.test(given)
    ? given
        .trim()
        .replace(/^```.*/, '')
        .replace(/```$/, '')
    : given;
  const isJson = /^\s*\{/.test(text);
  if (!isJson && !OPENAPI_KEY.test(text) && !/^\s*</.test(text) && SDL.test(text))
    return { kind: 'graphql', schema: text, text, url, checksum };
  const root = objectIn(await parseDocument(text, what));
  const introspected = isObject(root.data) ? root.data : root;
  if (isObject(introspected.__schema)) return { kind: 'graphql', schema: introspected, text, url, checksum };
  if (/^[23]/.test(String(root.openapi ?? root.swagger))) return { kind: 'openapi', root, text, url, checksum };
  const other = root.swaggerVersion
    ? 'Swagger 1'
    : root.asyncapi
      ? 'AsyncAPI'
      : root.item && root.info
        ? 'a Postman collection'
        : undefined;
  const is = other ? `is ${other}` : 'has no "openapi" or "swagger" version';
  throw unreadable(
    `${what} ${is}. Give an OpenAPI 2.0, 3.0 or 3.1 spec or a GraphQL schema, or set it as the connection's docs.`,
  );
}

/** Whether the reply to a GET sounds like a GraphQL server's. */
export const hintsAtGraphql = ({ text }: Fetched): boolean =>
  text.length < 100_000 && /__typename"|graphi?ql|must provide (a )?query|query (string )?(is )?missing/i.test(text);

export async function introspect(send: Send, url: URL, signal?: AbortSignal): Promise<Source> {
  const { introspectionQuery: query } = await import('./graphql.ts');
  const headers = { accept: 'application/json', 'content-type': 'application/json' };
  const { status, text, checksum } = await fetchUnlessBusy(send, url, {
    method: 'POST',
    headers,
    body: JSON.stringify({ query }),
    signal,
  });
  const { data, errors } = objectIn(tryJson(text));
  if (isObject(data) && isObject(data.__schema))
    return { kind: 'graphql', schema: data, text, url, checksum, endpoint: url };
  const said = brief(objectIn(listIn(errors)[0]).message, 200);
  throw unreadable(
    `${url.href} refused GraphQL introspection (${said || status}). Check the connection's secret, or paste the schema in the console.`,
    { isGraphql: /introspect|__schema/i.test(said) },
  );
}

/** Gives `undefined` for a refusal, when one wrong guess among many is no failure. */
export const unlessRefused = <T>(attempt: Promise<T>, note?: (refusal: Error) => void): Promise<T | undefined> =>
  attempt.catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    note?.(error);
    return undefined;
  });
