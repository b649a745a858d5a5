import type { Effect } from '../../proto/capability.ts';
import type { Operation } from '../specs/operation.ts';
import { effectOfMethod, isAction, isActionPath } from './actions.ts';
import { GRAPHQL_PATH, rootFieldsOf } from './graphql.ts';
import { isObject, own, tryJson } from './json.ts';
import type { Classified, VendorRequest } from './request.ts';
import { decoded, type Route, Routes } from './routes.ts';

/** What is known beside the request. */
export interface Known {
  /** The compiled operation that built it. */
  operation?: Pick<Operation, 'key' | 'effect'>;
  /** The connection's spec; for a compiled operation, those of it that its path could spell are enough. */
  routes?: Routes;
  /** The person's own word on operations, by identity. */
  reclassified?: Readonly<Record<string, Effect>>;
  /** The same as routes, for requests that no spec describes. */
  marked?: Routes;
}

/** What is known of a module's requests. The person's word covers a template, however a request spells its path. */
export function knownOf(baseUrl: string, operations: Route[], reclassified: Record<string, Effect>) {
  const inSpec = new Set(operations.map(({ key }) => key));
  const marks = Object.entries(reclassified).filter(([key]) => /^[A-Z]+ \/[^\s?#]*$/.test(key) && !inSpec.has(key));
  const marked = marks.map(([key, effect]) => ({ key, effect, base: '' }));
  return { routes: new Routes(baseUrl, operations), marked: new Routes(baseUrl, marked), reclassified };
}

export const OVERRIDE_HEADERS = ['x-http-method-override', 'x-http-method', 'x-method-override'];
const OVERRIDE_PARAMETER = /^(_method|_?http[-_]?method|x-(http-)?method(-override)?)$/i;
const ACTION_PARAMETER = /^(action|method|cmd|command|op|operation|do)$/i;
const MAY_STEER = /method|action|cmd|command|op|do|%[4-7]/i;
const HTTP_METHOD = /^(POST|PUT|PATCH|DELETE)$/i;
const GRAPHQL_KEYS = new Set(['query', 'variables', 'operationName']);

const textOfBody = ({ body = '' }: VendorRequest) => (typeof body === 'string' ? body : Buffer.from(body).toString());

/** Methods that the request asks the vendor to take it as, and actions that its query names. */
function steeringOf(request: VendorRequest): { methods: string[]; actions: string[] } | undefined {
  const { headers, url } = request;
  const methods = OVERRIDE_HEADERS.flatMap((name) => headers[name] ?? []);
  const actions: string[] = [];
  if (MAY_STEER.test(url.search)) {
    for (const [name, value] of url.searchParams) {
      const steers = ACTION_PARAMETER.test(name);
      if (OVERRIDE_PARAMETER.test(name) || (steers && /^method$/i.test(name) && HTTP_METHOD.test(value))) {
        methods.push(value);
      } else if (steers && isAction(value)) actions.push(`${name}=${value}`);
    }
  }
  if (request.body !== undefined) {
    const inBody = /(?:^|[&"])_method(?:=|"\s*:\s*"|"\r\n\r\n)(\w+)/.exec(textOfBody(request));
    if (inBody?.[1]) methods.push(inBody[1]);
  }
  const others = methods.map((method) => method.trim().toUpperCase()).filter((method) => method !== request.method);
  return others.length + actions.length > 0 ? { methods: others, actions } : undefined;
}

/** The GraphQL documents of a request. One that cannot be seen, such as a persisted query, stands as empty text. */
function documentsOf(request: VendorRequest): string[] {
  const documents = request.url.searchParams.getAll('query');
  if ([...request.url.searchParams.keys()].some((name) => /^(extensions|id|documentId)$/.test(name)))
    documents.push('');
  if (request.body === undefined) return documents;
  const text = textOfBody(request);
  if (/^application\/graphql\s*(;|$)/i.test(request.headers['content-type'] ?? '')) return [...documents, text];
  if (!/json/i.test(request.headers['content-type'] ?? 'json')) return [''];
  for (const call of [tryJson(text)].flat()) {
    const plain = isObject(call) && Object.keys(call).every((key) => GRAPHQL_KEYS.has(key));
    documents.push(plain && typeof call.query === 'string' ? call.query : '');
  }
  return documents;
}

function classifyGraphql(request: VendorRequest, { reclassified }: Known): Classified | undefined {
  const documents = documentsOf(request);
  if (documents.length === 0) return undefined;
  const parsed = documents.map(rootFieldsOf);
  if (parsed.includes(undefined)) return { effect: 'write', identity: `${request.method} ${request.url.pathname}` };
  const fields = [...new Set(parsed.flatMap((some) => some ?? []))].sort();
  const effectOf = (field: string) => own(reclassified, field) ?? (field.startsWith('query ') ? 'read' : 'write');
  const writes = fields.filter((field) => effectOf(field) !== 'read');
  if (writes.length === 0) return { effect: 'read', identity: fields.join(', ') };
  const destroys = writes.some((field) => effectOf(field) === 'destructive');
  return { effect: destroys ? 'destructive' : 'write', identity: writes.join(', ') };
}

/** With no spec to give a path's template, segments that can only be ids stand for any id. */
const templateOf = (path: string) =>
  path.replace(/(?<=\/)(\d+|[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12,})(?=\/|$)/gi, '{id}');

function routeFor(method: string, named: (method: string) => Route[]): Route | undefined {
  const matching = [...named(method), ...(method === 'HEAD' ? named('GET') : [])];
  return matching.find(({ effect }) => effect !== 'read') ?? matching[0];
}

function classifyRaw({ method, url }: VendorRequest, { routes, marked }: Known): Classified {
  const onPath = routes?.at(url.pathname) ?? [];
  const route =
    routeFor(method, (name) => onPath.filter(({ key }) => key.startsWith(`${name} `))) ??
    routeFor(method, (name) => marked?.at(url.pathname, name) ?? []);
  if (route) return { effect: route.effect, identity: route.key };
  const template = onPath[0]?.key.replace(/^\S+ /, '');
  const effect = effectOfMethod(method);
  const acts = effect === 'read' && (template !== undefined || isActionPath(decoded(url.pathname)));
  return { effect: acts ? 'write' : effect, identity: `${method} ${template ?? templateOf(url.pathname)}` };
}

/** A path's value can spell another operation, as `logout` does in `GET /users/{id}`. The request is then that one. */
function classifyCompiled(
  request: VendorRequest,
  { key, effect }: Pick<Operation, 'key' | 'effect'>,
  known: Known,
): Classified {
  const { method, url } = request;
  const onPath = known.routes?.at(url.pathname).filter((route) => route.key.startsWith(`${method} `));
  const rival = onPath?.some((route) => route.key === key) ? undefined : onPath?.[0];
  if (rival && (own(known.reclassified, rival.key) ?? rival.effect) !== 'read')
    return { effect: rival.effect, identity: rival.key };
  const open = key.endsWith('}') && effect === 'read' ? key.lastIndexOf('/{') : -1;
  if (open > 0 && ACTION_PARAMETER.test(key.slice(open + 2, -1))) {
    const action = url.pathname.slice(url.pathname.lastIndexOf('/') + 1);
    if (isAction(decoded(action))) return { effect: 'write', identity: `${key.slice(0, open)}/${action}` };
  }
  return { effect, identity: key };
}

/** The one classifier: what a request would do, and the write that an approval of it stands for. */
export function classify(request: VendorRequest, known: Known = {}): Classified {
  const { operation, routes, reclassified } = known;
  const { method, url } = request;
  let { effect, identity } = operation ? classifyCompiled(request, operation, known) : classifyRaw(request, known);
  const compiledGraphql = operation && !identity.includes('/');
  const steering = compiledGraphql ? undefined : steeringOf(request);
  if (steering) {
    // Another identity, so that neither an approval nor a reclassification of the plain request covers it.
    identity += ` (${[...steering.methods.map((other) => `as ${other}`), ...steering.actions].join(', ')})`;
    effect = effect === 'destructive' || steering.methods.includes('DELETE') ? 'destructive' : 'write';
  } else if (
    (method === 'GET' || method === 'POST') &&
    (GRAPHQL_PATH.test(identity) || routes?.isGraphql(url.pathname))
  ) {
    const graphql = classifyGraphql(request, known);
    if (graphql) return graphql;
  }
  return { effect: own(reclassified, identity) ?? effect, identity };
}
