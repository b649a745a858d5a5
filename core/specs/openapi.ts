import { isRefusal } from '../../proto/errors.ts';
import { limits } from '../../proto/limits.ts';
import { effectOfOperation } from '../calls/actions.ts';
import { isObject, type JsonObject } from '../calls/json.ts';
import { type Body, bodyOf, isJsonType, swaggerBody } from './bodies.ts';
import { type Compiling, collect, type Draft } from './drafts.ts';
import { searchBody, searchField, searchReply } from './entries.ts';
import { inputName } from './names.ts';
import type { HttpPlan, SpecContext } from './operation.ts';
import { type Parameter, parametersOf, type Supplied, standsForCredential, withPlainLocation } from './parameters.ts';
import { cannotCompile, type References } from './references.ts';
import { type Field, Schemas } from './schemas.ts';
import { type Server, serverOf } from './servers.ts';
import { Shapes } from './shapes.ts';
import { brief, listIn, objectIn, sentences, textIn } from './text.ts';

const METHODS = ['get', 'put', 'post', 'delete', 'patch', 'head', 'options', 'trace'];

const textsIn = (value: unknown) => listIn(value).filter((item) => typeof item === 'string');
const idOf = (operation: JsonObject) => textIn(operation.operationId).trim() || undefined;

/** For what only describes an operation, where a broken reference is no reason to lose it. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

/** One flat object of parameters and body fields. Where their names clash, the body goes under `body`. */
function flatten(parameters: Parameter[], body: Body | undefined, supplied: Supplied) {
  const names = new Set(parameters.map(({ field }) => field.name));
  const flat = body?.fields?.some(({ name }) => names.has(name)) ? undefined : body?.fields;
  const taken = new Set(body && !flat ? ['body'] : []);
  const renamed: Record<string, string> = {};
  const named = (field: Field, prefix: string) => {
    const name = inputName(field.name, taken, prefix);
    if (name !== field.name) renamed[name] = field.name;
    return { ...field, name };
  };
  const plans: HttpPlan['parameters'] = {};
  const fields = parameters.map(({ field, plan }) => {
    const input = named(field, plan.in);
    plans[input.name] = plan;
    return input;
  });
  for (const field of flat ?? []) {
    const needless = body?.plan.encoding !== 'json' && standsForCredential(field.name, supplied);
    fields.push(named(needless ? { ...field, required: false } : field, 'body'));
  }
  if (body && !flat) fields.push(body.whole);
  const plan = {
    parameters: plans,
    ...(body && { body: { ...body.plan, whole: !flat } }),
    ...(Object.keys(renamed).length > 0 && { renamed }),
  };
  return { fields, plan, open: Boolean(flat && body?.open) };
}

function suppliedOf(root: JsonObject, references: References, { supplied = [] }: SpecContext): Supplied {
  const names = supplied.map((name) => name.toLowerCase());
  const [headers, query] = [new Set(names), new Set(names)];
  for (const node of Object.values(objectIn(root.securityDefinitions ?? objectIn(root.components).securitySchemes))) {
    const scheme = ifReadable(() => references.follow(node));
    const name = textIn(scheme?.name).toLowerCase();
    // A second key in the query stays an input, as a connection has nowhere else to hold it.
    if (scheme?.type === 'apiKey' && scheme.in !== 'query')
      headers.add(scheme.in === 'cookie' ? `cookie ${name}` : name);
  }
  return { headers, query, hasCredential: headers.has('authorization') };
}

class Compiler {
  readonly #root: JsonObject;
  readonly #references: References;
  readonly #shapes: Shapes;
  readonly #schemas: Schemas;
  readonly #supplied: Supplied;
  readonly #swagger: boolean;
  readonly #serverOf: (servers: unknown[]) => Server;

  constructor(root: JsonObject, references: References, context: SpecContext, url: URL | undefined) {
    this.#root = root;
    this.#references = references;
    this.#shapes = new Shapes(references);
    this.#schemas = new Schemas(this.#shapes);
    this.#supplied = suppliedOf(root, references, context);
    this.#swagger = root.openapi === undefined;
    const usual = serverOf(
      this.#swagger ? [{ url: `//host/${textIn(root.basePath)}` }] : listIn(root.servers),
      context,
      url,
    );
    this.#serverOf = (servers) => (servers.length > 0 ? serverOf(servers, context, url, true) : usual);
  }

  draft(method: string, path: string, item: JsonObject, node: unknown): Draft {
    if (!isObject(node)) throw cannotCompile('It is not an operation object.');
    const operation = this.#references.follow(node);
    const declared = this.#declared(method, item, operation);
    const parameters = parametersOf(path, declared, this.#swagger, this.#shapes, this.#supplied);
    const consumes = textsIn(operation.consumes ?? this.#root.consumes);
    const requestBody = swaggerBody(declared, consumes) ?? this.#references.follow(operation.requestBody);
    const body = bodyOf(method, requestBody, this.#shapes);
    const { fields, plan, open } = flatten(parameters, body, this.#supplied);
    const reply = ifReadable(() => this.#reply(operation));
    const accept = this.#accept(declared, reply?.mediaTypes ?? []);

    const key = `${method} ${path}`;
    const operationId = idOf(operation);
    const prose = textIn(operation.description ?? item.description);
    const details = brief(prose, limits.specs.description);
    const title = brief(operation.summary ?? item.summary, limits.specs.summary);
    const summary = title || brief(details.split('. ', 1)[0], limits.specs.summary);
    const deprecated = operation.deprecated === true;
    const repeats = details.toLowerCase().startsWith(title.toLowerCase().replace(/[.…]$/, ''));
    const sharesPath = ['post', 'put', 'patch', 'delete'].some((other) => other in item);
    const server = this.#serverOf(listIn(operation.servers ?? item.servers));
    return {
      operation: {
        key,
        ...(operationId && { operationId }),
        summary,
        description: sentences(deprecated && 'Deprecated.', !repeats && title, details, body?.note) || key,
        effect: effectOfOperation({ method, path, operationId, summary, sharesPath }),
        inputSchema: this.#schemas.inputOf(fields, open),
        plan: { kind: 'http', method, ...server, path, ...plan, accept },
      },
      entry: {
        key,
        operationId,
        summary: title,
        description: prose,
        tags: textsIn(operation.tags),
        parameters: parameters
          .filter(({ plan }) => plan.in !== 'header')
          .map(({ field }) => searchField(this.#shapes, field)),
        body: ifReadable(() => body && searchBody(this.#shapes, body.whole.node)),
        ...ifReadable(() => searchReply(this.#shapes, reply?.schema)),
        deprecated,
      },
    };
  }

  /** The path item's parameters, overridden by the operation's own. */
  #declared(method: string, item: JsonObject, operation: JsonObject): JsonObject[] {
    // A read still works without a parameter that the spec fails to define. A write might do something else.
    const isLost = ({ $ref }: JsonObject) => typeof $ref === 'string' && this.#references.target($ref) === undefined;
    const all = [...listIn(item.parameters), ...listIn(operation.parameters)]
      .filter((node) => method !== 'GET' || !isLost(objectIn(node)))
      .map((node) => withPlainLocation(this.#references.follow(node)));
    const identity = ({ in: location, name }: JsonObject) =>
      location === 'body' ? 'body' : `${location} ${location === 'header' ? textIn(name).toLowerCase() : name}`;
    return [...new Map(all.map((parameter) => [identity(parameter), parameter])).values()];
  }

  #reply(operation: JsonObject): { mediaTypes: string[]; schema: unknown } {
    const responses = objectIn(operation.responses);
    const response = this.#references.follow(
      responses[Object.keys(responses).find((code) => code[0] === '2') ?? 'default'],
    );
    if (this.#swagger)
      return { mediaTypes: textsIn(operation.produces ?? this.#root.produces), schema: response.schema };
    const content = objectIn(response.content);
    const mediaTypes = Object.keys(content);
    return { mediaTypes, schema: objectIn(content[mediaTypes.find(isJsonType) ?? '']).schema };
  }

  /** JSON if the vendor offers it, unless the spec fixes the header, as some do to name a version. */
  #accept(declared: JsonObject[], mediaTypes: string[]): string {
    const header = declared.find((node) => node.in === 'header' && textIn(node.name).toLowerCase() === 'accept');
    const shape = this.#shapes.of(header?.schema ?? header);
    const fixed = textIn(shape.keywords.default ?? shape.enum?.[0]);
    const offered = mediaTypes.includes('application/json') ? 'application/json' : mediaTypes.find(isJsonType);
    const accept = fixed || offered || `${mediaTypes[0] ?? 'application/json'}, */*;q=0.5`;
    return accept.replace(/[^ -~]/g, '');
  }
}

/** Every operation of an OpenAPI 2.0, 3.0 or 3.1 document. One that is broken costs only itself. */
export function compileOpenapi(root: JsonObject, references: References, context: SpecContext, url?: URL): Compiling {
  const compiler = new Compiler(root, references, context, url);
  const paths = Object.entries(references.follow(root.paths)).filter(([path]) => !path.startsWith('x-'));
  const sources = paths.flatMap(([written, node]) => {
    const path = written.trim().replace(/^(?!\/)/, '/');
    const item = ifReadable(() => references.follow(node));
    if (!item) return { key: path, draft: () => compiler.draft('GET', path, {}, node) };
    return Object.keys(item)
      .filter((method) => METHODS.includes(method.toLowerCase()))
      .map((method) => ({
        key: `${method.toUpperCase()} ${path}`,
        operationId: idOf(ifReadable(() => references.follow(item[method])) ?? objectIn(item[method])),
        draft: () => compiler.draft(method.toUpperCase(), path, item, item[method]),
      }));
  });
  return collect(sources, context);
}
