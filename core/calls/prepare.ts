import type { GraphqlPlan, HttpPlan, Operation, ParameterPlan } from '../specs/operation.ts';
import { prefixFor } from './address.ts';
import { encodeBody } from './body.ts';
import { graphqlBody } from './graphql.ts';
import { type Accepted, acceptor } from './input.ts';
import { isObject, type JsonObject, own } from './json.ts';
import type { VendorRequest } from './request.ts';
import { addPairs, inlineOf } from './styles.ts';
import { invalidInput } from './validate.ts';

/** Turns a tool's input into its request, or refuses it. */
export type Build = (input: unknown, baseUrl: string) => VendorRequest;

type Slot = ParameterPlan & { input: string; keepsSlashes?: boolean };

const DOT_SEGMENT = /(^|\/)(\.|%2e){1,2}(\/|$)/i;

/** Works out something of a base URL once, as a tool is nearly always called on the same one. */
function perBaseUrl<T>(derive: (base: URL) => T): (baseUrl: string) => T {
  let last: { baseUrl: string; value: T } | undefined;
  return (baseUrl) => {
    if (last?.baseUrl !== baseUrl) last = { baseUrl, value: derive(new URL(baseUrl)) };
    return last.value;
  };
}

/** Literal text and parameters in turn. `{+name}` and `{name+}` are the two ways that specs let a value hold slashes. */
function piecesOf(template: string, slots: Slot[]): (string | Slot)[] {
  return template.split(/\{([^{}]*)\}/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const name = piece.replace(/^\+|\+$/, '');
    const slot = slots.find((candidate) => candidate.in === 'path' && candidate.name === name);
    return slot ? { ...slot, keepsSlashes: name !== piece } : piece;
  });
}

function fill(pieces: (string | Slot)[], input: JsonObject): string {
  let path = '';
  for (const piece of pieces) {
    if (typeof piece === 'string') {
      path += piece;
      continue;
    }
    const encoded = inlineOf(piece.name, own(input, piece.input) ?? piece.fixed, piece, encodeURIComponent);
    const text = piece.keepsSlashes ? encoded.replaceAll('%2F', '/') : encoded;
    if (text === '' || (text.includes('.') && DOT_SEGMENT.test(text))) {
      throw invalidInput(`${piece.input} cannot be empty, "." or "..", which would reach another endpoint`);
    }
    path += text;
  }
  return path;
}

function headerValue(slot: Slot, value: unknown): string {
  const text = inlineOf(slot.name, value, slot, String);
  if (/[^\t -~\x80-\xff]/.test(text)) {
    throw invalidInput(`${slot.input} goes in a header, which cannot hold a line break or a character past Latin-1`);
  }
  return text;
}

function bodyOf({ body, parameters, renamed }: HttpPlan, { input, unnamed }: Accepted): unknown {
  if (!body) return undefined;
  if (body.whole) return own(input, 'body');
  const fields = unnamed ? Object.entries(unnamed) : [];
  for (const name in input) {
    if (input[name] !== undefined && !own(parameters, name)) fields.push([own(renamed, name) ?? name, input[name]]);
  }
  return fields.length > 0 || body.required ? Object.fromEntries(fields) : undefined;
}

function prepareHttp(plan: HttpPlan): (accepted: Accepted, baseUrl: string) => VendorRequest {
  const slots: Slot[] = Object.entries(plan.parameters).map(([input, parameter]) => ({ ...parameter, input }));
  // Specs tell operations on one path apart with a fragment, or write a constant query into the path.
  const [template = '', constants = ''] = plan.path.replace(/#.*/s, '').split('?');
  const pieces = piecesOf(template, slots);
  const others = slots.filter((slot) => slot.in !== 'path');
  const startOf = perBaseUrl((base) => ({
    prefix: plan.origin ? plan.origin + plan.base : base.origin + prefixFor(base, plan.base, template),
    query: `${base.search.slice(1)}&${constants}`.split('&').filter((pair) => {
      const name = pair.split('=')[0];
      return pair && !pair.includes('{') && !others.some((slot) => slot.in === 'query' && slot.name === name);
    }),
  }));

  return (accepted, baseUrl) => {
    const { input } = accepted;
    const start = startOf(baseUrl);
    const query = [...start.query];
    const headers: Record<string, string> = plan.accept ? { accept: plan.accept } : {};
    for (const slot of others) {
      const given = own(input, slot.input);
      const value = given === undefined ? slot.fixed : given;
      if (value === undefined) continue;
      if (slot.in === 'query') addPairs(query, slot.name, value, slot);
      else if (slot.in === 'header') headers[slot.name.toLowerCase()] = headerValue(slot, value);
      else {
        const cookies = headers.cookie ? [headers.cookie] : [];
        addPairs(cookies, slot.name, value, slot);
        headers.cookie = cookies.join('; ');
      }
    }
    const url = new URL(start.prefix + fill(pieces, input) + (query.length > 0 ? `?${query.join('&')}` : ''));
    const content = bodyOf(plan, accepted);
    if (!plan.body || content === undefined) return { method: plan.method, url, headers };
    const { contentType, body } = encodeBody(plan.body, content);
    headers['content-type'] = contentType;
    return { method: plan.method, url, headers, body };
  };
}

function prepareGraphql(plan: GraphqlPlan): (accepted: Accepted, baseUrl: string) => VendorRequest {
  const endpointOf = perBaseUrl((base) => (plan.origin ?? base.origin) + plan.base + base.search);
  return ({ input }, baseUrl) => ({
    method: 'POST',
    url: new URL(endpointOf(baseUrl)),
    headers: { accept: 'application/json', 'content-type': 'application/json' },
    body: graphqlBody(plan, input),
  });
}

/** Does once, for a version of a tool, all that does not depend on the input. */
export function prepare({ plan, inputSchema }: Pick<Operation, 'plan' | 'inputSchema'>): Build {
  const build = plan.kind === 'http' ? prepareHttp(plan) : prepareGraphql(plan);
  const accept = acceptor({ plan, inputSchema });
  return (given, baseUrl) => {
    const input = given ?? {};
    if (!isObject(input)) throw invalidInput('The input must be an object of named fields');
    try {
      return build(accept(input), baseUrl);
    } catch (error) {
      throw error instanceof URIError ? invalidInput('The input holds half of a Unicode character') : error;
    }
  };
}
