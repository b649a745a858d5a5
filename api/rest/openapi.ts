import type { Capability } from '../../proto/capability.ts';
import { errorStatus } from '../../proto/errors.ts';
import { sessionCookie } from '../persons/browsers.ts';
import { environment } from '../platform/environment.ts';
import { jsonSchemaOf } from '../platform/schemas.ts';
import { version } from '../platform/version.ts';
import { REST_ROOT, routeOf } from './routes.ts';

const json = (schema: object) => ({ 'application/json': { schema } });

const refusal = {
  description: 'A refusal: a stable code, and a sentence that names the next step.',
  content: json({
    type: 'object',
    required: ['error', 'message'],
    properties: { error: { enum: Object.keys(errorStatus) }, message: { type: 'string' } },
  }),
};

function securityOf({ access: { agent = [], person } }: Capability): object[] {
  if (person === 'visitor') return [];
  const session = person ? [{ session: person === 'admin' ? ['admin'] : [] }] : [];
  return [...[agent].flat().map((permission) => ({ token: [permission] })), ...session];
}

function operationOf(capability: Capability): object {
  const { method, parameters: inPath } = routeOf(capability);
  const { properties = {}, required = [], ...schema } = jsonSchemaOf(capability.input, 'input');
  const hasBody = !['GET', 'DELETE'].includes(method);
  const inBody = (name: string) => hasBody && !inPath.includes(name);
  const fields = Object.entries(properties);
  const body = {
    ...schema,
    properties: Object.fromEntries(fields.filter(([name]) => inBody(name))),
    required: required.filter(inBody),
  };
  return {
    operationId: capability.name,
    summary: capability.description,
    security: securityOf(capability),
    'x-mcp-tool': capability.tool,
    parameters: fields
      .filter(([name]) => !inBody(name))
      .map(([name, field]) => ({
        name,
        in: inPath.includes(name) ? 'path' : 'query',
        schema: field,
        required: inPath.includes(name) || required.includes(name),
      })),
    requestBody: fields.some(([name]) => inBody(name))
      ? { required: body.required.length > 0, content: json(body) }
      : undefined,
    responses: {
      200: { description: 'The result.', content: json(jsonSchemaOf(capability.output, 'output')) },
      default: { $ref: '#/components/responses/Refusal' },
    },
  };
}

export function describeApi(capabilities: Capability[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const capability of capabilities) {
    const { method, path } = routeOf(capability);
    const template = path.replace(/:(\w+)/g, '{$1}');
    paths[template] = { ...paths[template], [method.toLowerCase()]: operationOf(capability) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Graft', version },
    servers: [{ url: environment.GRAFT_URL + REST_ROOT }],
    paths,
    components: {
      responses: { Refusal: refusal },
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: "An agent's token, with the permission named." },
        session: { type: 'apiKey', in: 'cookie', name: sessionCookie, description: 'Set by `POST /session`.' },
      },
    },
  };
}
