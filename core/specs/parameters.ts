import { isObject, type JsonObject } from '../calls/json.ts';
import type { ParameterPlan, Serialization, Style } from './operation.ts';
import { cannotCompile } from './references.ts';
import type { Field } from './schemas.ts';
import type { Shapes } from './shapes.ts';
import { objectIn, textIn } from './text.ts';

export interface Parameter {
  field: Field;
  plan: ParameterPlan;
}

/** What the connection, rather than the agent, puts in a request. Names are in lower case. */
export interface Supplied {
  headers: ReadonlySet<string>;
  query: ReadonlySet<string>;
  hasCredential: boolean;
}

const LOCATIONS = ['path', 'query', 'header', 'cookie'] as const;
const STYLES: Record<ParameterPlan['in'], Style[]> = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form'],
};
const COLLECTIONS = new Map<unknown, Style>([
  ['ssv', 'spaceDelimited'],
  ['pipes', 'pipeDelimited'],
  ['tsv', 'tabDelimited'],
]);
const TRANSPORT_HEADER =
  /^(accept(-encoding)?|authorization|content-(type|length)|host|connection|transfer-encoding|expect|upgrade)$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Takes `Query` or `formdata`, as specs written by hand have them. */
export function withPlainLocation(node: JsonObject): JsonObject {
  const location = textIn(node.in).trim().toLowerCase().replace('formdata', 'formData');
  return location && location !== node.in ? { ...node, in: location } : node;
}

/** A parameter's or a form field's style, as OpenAPI 3 or Swagger 2 declares it. */
export function serializationOf(node: JsonObject, location: ParameterPlan['in'], swagger: boolean): Serialization {
  const [usual = 'form'] = STYLES[location];
  if (swagger)
    return { style: COLLECTIONS.get(node.collectionFormat) ?? usual, explode: node.collectionFormat === 'multi' };
  const style = STYLES[location].find((known) => known === node.style) ?? usual;
  return { style, explode: typeof node.explode === 'boolean' ? node.explode : style === 'form' };
}

function isSupplied(name: string, location: ParameterPlan['in'], supplied: Supplied): boolean {
  const lower = name.toLowerCase();
  if (location === 'query') return supplied.query.has(lower);
  if (location === 'cookie') return supplied.headers.has(`cookie ${lower}`);
  return (
    location === 'header' && (TRANSPORT_HEADER.test(lower) || supplied.headers.has(lower) || !HEADER_NAME.test(name))
  );
}

/** Slack's spec, for one, demands a `token` that the connection's credential makes needless. */
export const standsForCredential = (name: string, { hasCredential }: Supplied): boolean =>
  hasCredential && /^(token|access_token)$/i.test(name);

/** A spec that forgets to declare a path's parameter still needs it. */
function pathNode(name: string, declared: JsonObject[]): JsonObject {
  const node = declared.find((one) => one.in === 'path' && (one.name === name || one.name === `${name}+`));
  return node?.name === name ? node : { ...(node ?? { type: 'string' }), name, in: 'path' };
}

/** The inputs among an operation's parameters: those of its path in their order, then the others. */
export function parametersOf(
  path: string,
  declared: JsonObject[],
  swagger: boolean,
  shapes: Shapes,
  supplied: Supplied,
): Parameter[] {
  const template = path.replace(/[?#].*/s, '');
  if (/[{}]/.test(template.replace(/\{[^{}]+\}/g, ''))) throw cannotCompile('Its path has an unmatched brace.');
  const inPath = new Set([...template.matchAll(/\{\+?([^{}]+?)\+?\}/g)].map(([, name = '']) => name));
  const nodes = [
    ...[...inPath].map((name) => pathNode(name, declared)),
    ...declared.filter((node) => node.in !== 'path'),
  ];

  return nodes.flatMap((node) => {
    if (node.in === 'body' || node.in === 'formData') return [];
    const name = typeof node.name === 'number' ? String(node.name) : textIn(node.name);
    const location = LOCATIONS.find((known) => known === node.in);
    if (!name || !location) {
      if (Object.keys(node).length === 0) return [];
      throw cannotCompile(`Its parameter ${name || 'with no name'} is not in the path, query, a header or a cookie.`);
    }
    if (isSupplied(name, location, supplied)) return [];
    const [mediaType, content] = (isObject(node.content) && Object.entries(node.content)[0]) || [];
    const schema = node.schema ?? objectIn(content).schema ?? node;
    const how: Serialization = mediaType?.includes('json')
      ? { style: 'json', explode: false }
      : serializationOf(node, location, swagger);
    const needed = location === 'path' || (node.required === true && !standsForCredential(name, supplied));
    const { enum: values, keywords } = shapes.of(schema);
    const usual = values?.length === 1 ? values[0] : location === 'header' ? keywords.default : undefined;
    const fixed = needed && typeof usual !== 'object' ? usual : undefined;
    const note = node.deprecated === true ? 'Deprecated.' : undefined;
    return {
      field: { name, node: schema, required: needed && fixed === undefined, description: node.description, note },
      plan: { name, in: location, ...how, ...(fixed !== undefined && { fixed }) },
    };
  });
}
